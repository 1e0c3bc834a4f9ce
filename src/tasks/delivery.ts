import { isPersonsCheck, type TaskHistory, taskStatusOf } from '../attempts/task-state.ts';
import { commitsOf } from '../ledger/events.ts';
import type { RunRecord } from '../ledger/runs.ts';
import type { SealedResult } from '../runs/sealed.ts';
import { allowancesOf, loadPlan, observationsOf } from '../runs/stored-run.ts';
import { appliedChangeOf } from '../runs/worktree/applied.ts';
import { countLines } from '../snapshot/patch.ts';
import { type Change, pathsOf } from '../snapshot/snapshot.ts';
import { pick, unique } from '../system/collections.ts';
import type { Warning } from '../system/errors.ts';
import { workLeftBy } from './current-work.ts';
import { type DeliveredFile, type DeliveryFacts, deliveryMarkdown } from './delivery-markdown.ts';
import { describeAttempt } from './describe.ts';
import { installNeeded } from './merge-warnings.ts';
import { checksBeforeAccepting, filesThatCaused } from './recheck-before-accept.ts';
import { readTestEdits } from './test-edits.ts';
import { spendingOf } from './usage.ts';

export interface Delivery extends DeliveryFacts {
  /** Markdown, fit for a pull request. */
  report: string;
  warnings: Warning[];
}

export async function deliveryOf(
  run: RunRecord,
  result: SealedResult,
  history: TaskHistory,
  concerns: Warning[],
): Promise<Delivery> {
  const acceptance = history.decisions.findLast(({ kind, runId }) => kind === 'accepted' && runId === run.id) ?? null;
  const end = acceptance?.afterSequence ?? Number.POSITIVE_INFINITY;
  const runs = history.runs.filter(({ sequence }) => sequence <= end);
  const work = workLeftBy(run, history);
  const lines = work?.changes.length ? await countLines(work.changes, work.snapshot) : undefined;
  const files = work?.changes.map((change) => describeFile(change, lines?.get(change.path) ?? null));

  const observed = runs.map((other) => ({ ...other, ...observationsOf(other.id) }));
  const upToRun = observed.filter(({ sequence }) => sequence <= run.sequence);
  const lastEdit = upToRun.findLast(
    ({ taskType, changes, leadEdits }) => leadEdits.length > 0 || (taskType === 'implementation' && changes.length > 0),
  );
  // What an earlier worker said of its work no longer holds once the lead has been at it.
  const authorsAnswer = lastEdit?.leadEdits.length === 0 ? lastEdit.answer?.answer : undefined;
  const reviews = observed.filter(
    ({ taskType, deliverable, sequence }) =>
      taskType === 'review' && deliverable && sequence > (lastEdit?.sequence ?? 0),
  );

  const applied = appliedChangeOf(run.id);
  const again = checksBeforeAccepting(run, history).at(-1);

  const facts: DeliveryFacts = {
    runId: run.id,
    ...pick(run, 'phaseId', 'taskId'),
    ...pick(result, 'title', 'proof'),
    state: taskStatusOf(history).state,
    acceptance,
    checkedAgain: again ? { runId: again.id, passed: again.deliverable, changedFiles: filesThatCaused(again) } : null,
    files: files ?? null,
    applied: applied ? { workspace: applied.workspace, files: pathsOf(applied.files) } : null,
    ...commitFactsOf(run),
    attempts: runs.map(describeAttempt),
    concerns,
    allowances: runs.flatMap(allowancesOf),
    summary: lastEdit === undefined ? result.summary : (authorsAnswer?.summary ?? null),
    leadEdits: unique(pathsOf(upToRun.flatMap((one) => (isPersonsCheck(one) ? [] : one.leadEdits)))),
    editsByHand: editsByHandIn(upToRun.filter(isPersonsCheck)),
    findings: reviews.length > 0 ? reviews.flatMap(({ answer }) => answer?.answer.findings ?? []) : result.findings,
    limitations: unique([...(authorsAnswer?.limitations ?? []), ...result.limitations]),
    spending: spendingOf(runs),
  };
  const warnings = installNeeded(run, history);
  return { ...facts, warnings, report: deliveryMarkdown(facts, result, await readTestEdits(result)) };
}

export function commitFactsOf(run: RunRecord): Pick<DeliveryFacts, 'commit' | 'branch' | 'leftOut' | 'pullRequest'> {
  const placed = commitsOf(run).filter(({ isPlaced }) => isPlaced);
  const { commit = null, branch = null, leftOut = [] } = placed.at(-1) ?? {};
  return {
    commit,
    branch,
    leftOut,
    pullRequest: placed.findLast(({ pullRequest }) => pullRequest)?.pullRequest ?? null,
  };
}

function editsByHandIn(checks: (RunRecord & { leadEdits: Change[] })[]): DeliveryFacts['editsByHand'] {
  const edits = checks.flatMap(({ id, leadEdits }) =>
    pathsOf(leadEdits).map((file) => ({ by: loadPlan(id).recheck?.editedBy ?? '', file })),
  );
  return unique(edits.map(({ by }) => by)).map((by) => ({
    by,
    files: unique(edits.filter((edit) => edit.by === by).map(({ file }) => file)),
  }));
}

function describeFile({ path, before, after }: Change, lines: DeliveredFile['lines']): DeliveredFile {
  if (before === null) return { path, change: 'added', lines };
  return { path, change: after === null ? 'deleted' : 'modified', lines };
}
