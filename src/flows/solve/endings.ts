import { isWorkspaceRun, type TaskHistory } from '../../attempts/task-state.ts';
import { describeFindingsToFix } from '../../evidence/describe-review.ts';
import { exitCodeOf } from '../../evidence/status.ts';
import { getRun, type RunRecord } from '../../ledger/runs.ts';
import { getTask } from '../../ledger/tasks.ts';
import { acceptedRun } from '../../runs/run-of-task.ts';
import { readSealedResult, type SealedResult } from '../../runs/sealed.ts';
import { observationsOf } from '../../runs/stored-run.ts';
import { AgentctlError, EXIT } from '../../system/errors.ts';
import { shellWord } from '../../system/text.ts';
import { type AcceptOptions, acceptRun } from '../../tasks/accept.ts';
import { concernsAbout } from '../../tasks/concerns.ts';
import type { Delivery } from '../../tasks/delivery.ts';
import { describeTask } from '../../tasks/describe.ts';
import { describeUnread, notesUnreadBy } from '../../tasks/notes.ts';
import { type AcceptWaitOptions, checkAgainIfChanged } from '../../tasks/recheck-before-accept.ts';
import { describeRelease, releaseOf } from '../../tasks/release-hold.ts';
import { briefTakeover } from '../../tasks/takeover.ts';
import { ALREADY_FULFILLED, describeConcerns, describeFulfilled } from '../runtime/decisions.ts';
import { type FlowObserver, reportWarnings } from '../runtime/driver.ts';
import type { FlowEnding } from '../runtime/ending-notification.ts';

export interface SolveEnding extends FlowEnding, Partial<Pick<Delivery, 'commit' | 'branch' | 'pullRequest'>> {
  outcome:
    | 'deliverable'
    | 'accepted'
    | 'needs-decision'
    | 'takeover'
    | 'halted'
    | 'closed'
    | 'exhausted'
    | 'failed'
    | 'limit';
  /** The run that decided it. */
  result: SealedResult | null;
  /** Markdown: the delivery report, or the takeover brief. */
  report?: string;
  brief?: string;
  drafts?: string[];
}

interface FinishOptions extends AcceptWaitOptions, FlowObserver {
  hasJustEnded: boolean;
  accept: AcceptOptions | false | undefined;
}

/** Accepts work that a review has passed. Without a reviewer, that is left to the lead, unless `accept` asks for it. */
export async function finishTask(
  run: RunRecord,
  review: RunRecord | undefined,
  history: TaskHistory,
  { hasJustEnded, accept = review !== undefined && {}, ...waiting }: FinishOptions,
): Promise<SolveEnding> {
  const result = readSealedResult(run);
  const concerns = describeConcerns(concernsAbout(run, result, history));
  if (concerns !== null && acceptedRun(history) === undefined)
    return ending('needs-decision', concerns, `agentctl accept ${run.id} --note "<why>"`, result);

  const unread = notesUnreadBy(run, history).filter(({ kind }) => kind === 'follow-up');
  if (accept !== false && unread.length > 0 && acceptedRun(history) === undefined) {
    const message = `NOTE_UNREAD: ${describeUnread(unread)} To take it as it is: \`agentctl accept ${run.id}\`.`;
    return ending('needs-decision', message, `agentctl continue ${shellWord(history.name)} "<note>"`, result);
  }

  try {
    if (accept === false) {
      if (!hasJustEnded) await checkAgainIfChanged(run, waiting);
      const toFix = describeFindingsToFix(result);
      const message =
        toFix === null
          ? `Run ${run.id} is deliverable. Review it with \`agentctl diff ${run.id} --task\`.`
          : `The review ${run.id} was carried out, and has ${toFix} to fix.`;
      return ending('deliverable', message, result.next.command, readSealedResult(getRun(run.id)));
    }

    const by = review === undefined ? 'solve, on the proof' : `solve, on the review ${review.id} by ${review.worker}`;
    const { report, warnings, commit, branch, pullRequest } = await acceptRun(
      run.id,
      { ...accept, by, isUnattended: true },
      waiting,
    );
    reportWarnings(waiting, warnings);
    const release = describeRelease(releaseOf(run, result, history));
    const message = [`Run ${run.id} was ${review === undefined ? '' : 'reviewed and '}accepted.`, release]
      .filter(Boolean)
      .join(' ');
    return {
      ...ending('accepted', message, null, readSealedResult(getRun(run.id))),
      report,
      commit,
      branch,
      pullRequest,
    };
  } catch (error) {
    if (error instanceof AgentctlError && error.exitCode === EXIT.decision)
      return ending('needs-decision', `${error.code}: ${error.message}`, error.hint, result);
    throw error;
  }
}

export async function stoppedEnding(
  why: 'accepted' | 'closed' | 'halted' | 'takeover' | 'exhausted' | 'run',
  run: RunRecord | undefined,
  history: TaskHistory,
  draftFolder: string,
): Promise<SolveEnding> {
  const result = run === undefined ? null : readSealedResult(run);
  const task = getTask(history.runs[0]?.taskRef ?? 0);
  const name = shellWord(history.name);
  const show = `agentctl task show ${name}`;

  switch (why) {
    case 'accepted':
      return ending(why, `The task ${name} has already been accepted.`, null, result);
    case 'closed':
      return ending(why, `TASK_CLOSED: The task ${name} has been given up.`, show, result);
    case 'halted':
      return ending(why, `TASK_HALTED: ${describeTask(task).blockers.join(' ')}`, show, result);
    case 'exhausted':
      return ending(why, `ATTEMPTS_EXHAUSTED: The task ${name} has used its ${run?.taskType} attempts.`, show, result);
    case 'takeover': {
      const { brief, drafts } = await briefTakeover(task, draftFolder);
      const message = `TAKEOVER_REQUIRED: The attempts of ${name} are spent, and the lead takes over. If you mend the code by hand, \`agentctl takeover ${name} --check\` checks it.`;
      return { ...ending(why, message, `agentctl takeover ${name}`, result), brief, drafts };
    }
    case 'run': {
      const exitCode = result === null ? EXIT.machine : exitCodeOf(result);
      const message = `${result?.workerError?.code}: ${result?.workerError?.message}`;
      const outcome = exitCode === EXIT.decision ? 'needs-decision' : 'failed';
      return { outcome, exitCode, message, next: result?.next.command ?? null, result };
    }
  }
}

/** Either answer may be right, so no single command is next. */
export function fulfilledEnding(run: RunRecord, { name, runs }: TaskHistory): SolveEnding {
  if (observationsOf(run.id).hasIgnoredFollowUp) {
    const result = readSealedResult(run);
    const passed = runs.findLast((other) => other.deliverable && isWorkspaceRun(other));
    const choices = `To take the earlier work: \`agentctl accept ${passed?.id}\`. To go on: \`agentctl continue ${shellWord(name)} "<what is missing>"\`.`;
    return ending('needs-decision', `NO_CHANGE: The follow-up has changed nothing. ${choices}`, null, result);
  }

  const message = describeFulfilled(run.id, {
    countAsDone: `agentctl task close ${shellWord(name)} --reason "It was done already."`,
    goOn: `agentctl retry ${run.id} --note "<what is missing>"`,
  });
  const rest = 'Then solve the contract that this writes.';
  return ending('needs-decision', `${ALREADY_FULFILLED}: ${message} ${rest}`, null, readSealedResult(run));
}

/** Either answer may be right, so no single command is next. */
export function questionEnding({ code, message, hint, exitCode }: AgentctlError, history: TaskHistory): SolveEnding {
  const run = history.runs.findLast(({ finishedAt }) => finishedAt !== null);
  const result = run === undefined ? null : readSealedResult(run);
  return { outcome: 'needs-decision', exitCode, message: `${code}: ${message} ${hint}`, next: null, result };
}

function ending(outcome: SolveEnding['outcome'], message: string, next: string | null, result: SealedResult | null) {
  const exitCode = outcome === 'deliverable' || outcome === 'accepted' ? EXIT.ok : EXIT.decision;
  return { outcome, exitCode, message, next, result };
}
