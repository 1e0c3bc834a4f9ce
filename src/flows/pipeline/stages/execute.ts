import { transaction } from '../../../ledger/database.ts';
import { shellWord } from '../../../system/text.ts';
import { summarizeFailure } from '../../../tasks/follow-up.ts';
import { ALREADY_FULFILLED, describeFulfilled } from '../../runtime/decisions.ts';
import { attemptStage } from '../attempts.ts';
import { changeOf, commitWork, uncommitTaskWorkers } from '../commit.ts';
import { writeExecution } from '../contracts.ts';
import { emit } from '../events.ts';
import type { StageWork } from '../stage-work.ts';
import { stepsOf } from '../views/task.ts';
import { uncommittedIn } from '../worktree/files.ts';
import { runSetupIfNeeded } from '../worktree/prepare.ts';
import { finishOpenMerge, mergePlanBranch, startResolvingConflict } from './merge-plan-branch.ts';

export async function runExecutionStage(job: StageWork): Promise<void> {
  const { taskType } = job.task.spec;
  const since = job.progress.roundFrom;

  // The task may have stopped before a worker's own commit was undone, and a refresh would put a merge on top of it.
  await uncommitTaskWorkers(job);

  // Under unfinished work the branch stays where it is, until the review.
  if (job.runsSince(since, taskType).every(({ attemptCounted }) => !attemptCounted)) {
    const isClean = async () => (await uncommittedIn(job.task)).edits.length === 0;
    const clash = (await finishOpenMerge(job)) ?? ((await isClean()) ? await mergePlanBranch(job) : null);
    if (clash !== null) return startResolvingConflict(job, clash, 'ready');
  }
  await runSetupIfNeeded(job);

  const { ending, run, result } = await attemptStage(job, { taskType, since, write: () => writeExecution(job) });
  await uncommitTaskWorkers(job);
  if (ending === 'question') return job.move('blocked', { blocker: 'question', reason: result.summary });
  if (ending === 'fulfilled')
    return job.move('blocked', { blocker: 'question', isFulfilled: true, reason: whyFulfilled(job, run.id) });
  if (ending === 'spent') return job.move('failed', { reason: `Its attempts are spent. ${summarizeFailure(result)}` });

  await commitWork(job, run);
  const noChange = "NO_CHANGE: There is nothing to merge: it leaves the plan's branch as it is.";
  if ((await changeOf(job)).files.length === 0) return job.move('failed', { reason: noChange });

  transaction(() => {
    const { task } = job;
    for (const { step_id, step_title } of task.progress.revisions === 0 ? stepsOf(task) : [])
      emit('task:step_completed', { task }, { step_id, step_title });

    emit('task:execution_completed', { task }, { run_id: run.id });
    job.move(job.config.pipeline.qa === false ? 'pending_review' : 'qa_refining', { feedback: null });
  });
}

function whyFulfilled({ task }: StageWork, runId: string): string {
  const name = shellWord(task.taskId);
  const commands = {
    countAsDone: `agentctl pipeline approve ${name}`,
    goOn: `agentctl pipeline answer ${name} "<what is missing>"`,
  };
  return `${ALREADY_FULFILLED}: ${describeFulfilled(runId, commands)}`;
}
