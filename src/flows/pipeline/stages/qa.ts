import { unique } from '../../../system/collections.ts';
import { summarizeFailure } from '../../../tasks/follow-up.ts';
import { attemptStage } from '../attempts.ts';
import { changeOf, commitWork, headOf, uncommitTaskWorkers } from '../commit.ts';
import { writeQaValidation, writeTesting } from '../contracts.ts';
import type { StageWork } from '../stage-work.ts';
import { resetWorktree, uncommittedIn } from '../worktree/files.ts';
import { runSetupIfNeeded } from '../worktree/prepare.ts';

/* QA gets one try of each kind. Its tests are committed only once they pass. */

export async function refine(job: StageWork): Promise<void> {
  await runSetupIfNeeded(job);
  const { ending, result } = await attemptStage(job, { taskType: 'testing', most: 1, write: () => writeTesting(job) });
  await uncommitTaskWorkers(job);

  // Tests that fail are a finding, for the validation to confirm. A run that went wrong in another way leaves nothing.
  if (ending === 'passed' || result.workerError?.code === 'CHECK_FAILED')
    return job.move('qa_testing', { testingFailure: null });
  if (result.violations.length > 0) await resetWorktree(job, await headOf(job));
  job.move('qa_testing', { testingFailure: `The testing run ${result.runId} failed. ${summarizeFailure(result)}` });
}

export async function validate(job: StageWork): Promise<void> {
  const { testingFailure } = job.progress;
  if (testingFailure !== null) return job.move('qa_failed', { reason: testingFailure });
  if (job.task.spec.checks.length === 0)
    return job.move('qa_failed', { reason: 'The task has no checks, so there is nothing to validate it by.' });

  await runSetupIfNeeded(job);
  const files = unique([...(await changeOf(job)).files, ...(await uncommittedIn(job.task)).edits]);
  const write = () => writeQaValidation(job, files);
  const { ending, run, result } = await attemptStage(job, { taskType: 'validation', most: 1, write });
  await uncommitTaskWorkers(job);

  if (ending !== 'passed') {
    if (result.violations.length > 0) await resetWorktree(job, await headOf(job));
    return job.move('qa_failed', { reason: `The validation ${run.id} failed. ${summarizeFailure(result)}` });
  }
  await commitWork(job, run);
  job.move('qa_passed');
}
