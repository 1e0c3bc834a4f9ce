import { accountOf } from '../../../tasks/follow-up.ts';
import { attempt } from '../attempts.ts';
import { writeQaValidation, writeTesting } from '../contracts.ts';
import type { Job } from '../job.ts';
import { changeOf, commitWork, headOf, uncommitTaskWorkers } from '../worktree/commit.ts';
import { uncommittedIn } from '../worktree/edits.ts';
import { setUp } from '../worktree/prepare.ts';
import { rewind } from '../worktree/set-aside.ts';

/* QA gets one try of each kind. Its tests are committed only once they pass. */

export async function refine(job: Job): Promise<void> {
  await setUp(job);
  const since = job.progress.stageFrom;
  const { ending, result } = await attempt(job, {
    taskType: 'testing',
    since,
    most: 1,
    write: () => writeTesting(job),
  });
  await uncommitTaskWorkers(job);

  // Tests that fail are a finding, for the validation to confirm. A run that went wrong in another way leaves nothing.
  if (ending === 'passed' || result.workerError?.code === 'CHECK_FAILED')
    return job.move('qa_testing', { testingFailure: null });
  if (result.violations.length > 0) await rewind(job, await headOf(job));
  job.move('qa_testing', { testingFailure: `The testing run ${result.runId} failed. ${accountOf(result)}` });
}

export async function validate(job: Job): Promise<void> {
  const { testingFailure } = job.progress;
  if (testingFailure !== null) return job.move('qa_failed', { reason: testingFailure });
  if (job.task.spec.checks.length === 0)
    return job.move('qa_failed', { reason: 'The task has no checks, so there is nothing to validate it by.' });

  await setUp(job);
  const files = [...new Set([...(await changeOf(job)).files, ...(await uncommittedIn(job.task)).edits])];
  const { ending, run, result } = await attempt(job, {
    taskType: 'validation',
    since: job.progress.stageFrom,
    most: 1,
    write: () => writeQaValidation(job, files),
  });
  await uncommitTaskWorkers(job);

  if (ending !== 'passed') {
    if (result.violations.length > 0) await rewind(job, await headOf(job));
    return job.move('qa_failed', { reason: `The validation ${run.id} failed. ${accountOf(result)}` });
  }
  await commitWork(job, run);
  job.move('qa_passed');
}
