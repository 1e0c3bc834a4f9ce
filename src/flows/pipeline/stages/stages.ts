import type { Status } from '../../../ledger/pipeline/tasks.ts';
import { toAgentctlError } from '../../../system/errors.ts';
import { BudgetReached } from '../../runtime/budget.ts';
import { TASK_MOVED } from '../move.ts';
import type { StageWork } from '../stage-work.ts';
import { ensureWorktree, publishBranch } from '../worktree/prepare.ts';
import { runExecutionStage } from './execute.ts';
import { merge } from './merge.ts';
import { giveUpConflict, requireNoForeignOperation } from './merge-plan-branch.ts';
import { refine, validate } from './qa.ts';
import { concludeReview, review } from './review.ts';

interface Stage {
  /** Ends by moving the task on. */
  work(job: StageWork): Promise<void>;
  /** Where the task waits when something that is not the work's fault is in the way. */
  onObstacle(job: StageWork, reason: string): void | Promise<void>;
}

const EXECUTION: Stage = {
  work: runExecutionStage,
  onObstacle: (job, reason) => job.move('blocked', { blocker: 'obstacle', reason }),
};

const STAGES: Partial<Record<Status, Stage>> = {
  executing: EXECUTION,
  re_executing: EXECUTION,
  qa_refining: { work: refine, onObstacle: (job, testingFailure) => job.move('qa_testing', { testingFailure }) },
  qa_testing: { work: validate, onObstacle: (job, reason) => job.move('qa_failed', { reason }) },
  reviewing: { work: review, onObstacle: (job, reason) => concludeReview(job, [`No review was made. ${reason}`]) },
  merging: {
    work: merge,
    onObstacle: (job, reason) =>
      job.progress.conflict === null
        ? job.move('merge_incomplete', { reason })
        : giveUpConflict(job, job.progress.conflict, reason),
  },
};

/** Takes an active task to its next state, unless it is interrupted or somebody else moves it first. */
export async function runStage(job: StageWork): Promise<void> {
  const { status, version } = job.task;
  const stage = STAGES[status];
  if (stage === undefined) return;

  try {
    await job.adoptRuns();
    await ensureWorktree(job);
    await requireNoForeignOperation(job);
    await stage.work(job);
  } catch (cause) {
    // The task keeps its state, as it does when the scheduler is interrupted.
    if (cause instanceof BudgetReached) throw cause;

    const { code, message, hint } = toAgentctlError(cause);
    if (code === TASK_MOVED || job.observer.signal?.aborted) return;
    if (job.task.version !== version) return job.observer.onWarning?.({ code, message });

    if (code === 'CANCELLED') job.move('stopped', { reason: 'Its run was cancelled.' });
    else await stage.onObstacle(job, `${code}: ${message} ${code === 'COMMIT_FAILED' ? '' : hint}`.trim());
  } finally {
    await publishBranch(job);
  }
}
