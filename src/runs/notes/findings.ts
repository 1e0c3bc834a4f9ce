import { isWorkspaceRun, type TaskHistory } from '../../attempts/task-state.ts';
import { isReadOnly, isReportTask, type TaskType } from '../../contract/contract.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { type ReviewFinding, SEVERITIES } from '../../workers/answer/answer.ts';
import { runsSinceAccepted } from '../run-of-task.ts';
import { observationsOf } from '../stored-run.ts';

/**
 * What reviews have found, the most severe first, without `low` and `info` remarks. Only a usable review of newer work closes
 * a finding, by leaving it out. In a task that only reviews, the work is done elsewhere, so each review counts as of newer work.
 */
export function openFindingsOf(history: TaskHistory): ReviewFinding[] {
  let open: ReviewFinding[] = [];
  let hasNewerWork = false;

  const runs = runsSinceAccepted(history);
  const onlyReviews = !runs.some(isWorkspaceRun);
  const firstReview = runs.findIndex(({ taskType }) => taskType === 'review');
  for (const run of firstReview === -1 ? [] : runs.slice(firstReview)) {
    if (run.taskType !== 'review') {
      hasNewerWork ||= hasSeenNewWork(run);
      continue;
    }

    const found = observationsOf(run.id).answer?.answer.findings ?? [];
    open = run.deliverable && (hasNewerWork || onlyReviews) ? found : [...open, ...found];
    if (run.deliverable) hasNewerWork = false;
  }

  const distinct = new Map(open.map((finding) => [JSON.stringify([finding.file, finding.message]), finding]));
  const rank = ({ severity }: ReviewFinding) => SEVERITIES.indexOf(severity);
  return [...distinct.values()]
    .filter(({ severity }) => severity !== 'low' && severity !== 'info')
    .sort((one, other) => rank(one) - rank(other));
}

/** A validation must not learn the goal, and a task that only reads, such as a plan's critic, has no work to mend. */
export function openFindingsForRun(taskType: TaskType, history: TaskHistory): ReviewFinding[] {
  const hasWork = !isReportTask(taskType) || history.runs.some(isWorkspaceRun);
  return hasWork && taskType !== 'validation' ? openFindingsOf(history) : [];
}

/** A person's own edits arrive with a run of the checks alone. */
function hasSeenNewWork(run: RunRecord): boolean {
  if (!isWorkspaceRun(run)) return false;
  return run.purpose === 'recheck' || isReadOnly(run.taskType) || observationsOf(run.id).changes.length > 0;
}
