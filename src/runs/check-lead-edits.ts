import { afterMendingByHand } from '../attempts/admission.ts';
import { definingRun, isWorkspaceRun, type TaskHistory } from '../attempts/task-state.ts';
import type { RunPlan } from '../job/plan.ts';
import { isLive, liveRuns } from '../ledger/runs.ts';
import { changedOnlyInLineEndings } from '../snapshot/line-endings.ts';
import { loadSnapshot } from '../snapshot/manifests.ts';
import { pathsOf } from '../snapshot/snapshot.ts';
import { retakeSnapshot } from '../snapshot/take.ts';
import { refusal } from '../system/errors.ts';
import { lineEndingsNote } from '../system/line-endings.ts';
import { listSome, shellWord } from '../system/text.ts';
import { leadEditsIn } from '../verdict/violations.ts';
import { earlierWorkOf, ruleContextOf } from './earlier-work.ts';
import { observationsOf } from './stored-run.ts';

/**
 * Refuses a dispatch in a takeover if the lead's edits break its rule. The comparison is repeated when the run
 * leaves the queue. Whatever is edited in between, or cannot be told from a live worker's edits now, becomes a violation then.
 */
export async function checkLeadEdits(plan: RunPlan, history: TaskHistory): Promise<void> {
  const name = shellWord(history.name);
  const workspace = definingRun(history)?.workspace;
  if (workspace !== plan.workspace) {
    const message = `The work of the task ${name} is in ${workspace}, not in ${plan.workspace}.`;
    throw refusal('TAKEOVER_VIOLATION', message, `Dispatch it with --workspace ${shellWord(workspace ?? '')}`);
  }

  const working = liveRuns().find((run) => run.workspace === plan.workspace && isWorkspaceRun(run));
  const earlierWork = earlierWorkOf(history, plan.workspace, working?.sequence);
  const isTaskAtWork = history.runs.some((run) => isLive(run) && isWorkspaceRun(run));
  if (earlierWork.lastSeen === null || isTaskAtWork) return;

  const beforeWorker = working && observationsOf(working.id).snapshots.before;
  const known = loadSnapshot(beforeWorker ?? earlierWork.lastSeen.snapshot);
  const now = beforeWorker === undefined ? await retakeSnapshot(known) : known;
  const { edits, violations } = leadEditsIn(now, { ...ruleContextOf(plan), earlierWork });

  if (violations.length > 0) {
    const named = violations.map(({ path, rule }) => `${path} (${rule})`);
    const forbidden = edits.filter((edit) => pathsOf(violations).includes(edit.path));
    throw refusal(
      'TAKEOVER_VIOLATION',
      `In a takeover the lead may edit only business source within the original scope. These break that: ${listSome(named, 30)}.${lineEndingsNote(changedOnlyInLineEndings(forbidden, now))}`,
      `Put them back and dispatch again; tests are changed by the testing contract of \`agentctl takeover ${name}\`. ` +
        `If they must stay, a person can reopen the task.\n${afterMendingByHand(history)}`,
    );
  }
  if (plan.purpose === 'recheck' && edits.length > 0) {
    throw refusal(
      'TAKEOVER_REQUIRED',
      `The lead's edits (${listSome(pathsOf(edits))}) are checked on the takeover's budget, which a recheck would get around.`,
      `Dispatch the validation contract that this drafts: agentctl takeover ${name}\n${afterMendingByHand(history)}`,
    );
  }
}
