import { type Check, isMirrored, type TaskType } from '../contract/contract.ts';
import { findTask } from '../ledger/tasks.ts';
import type { Notice } from '../system/errors.ts';
import { describeCommand } from '../workers/run-worker.ts';
import { backgroundOf } from './background.ts';
import { type Job, NO_BACKGROUND } from './execution/job.ts';
import { mirrorPath } from './execution/observations.ts';
import { buildPrompt } from './execution/prompt.ts';
import { redactorFor } from './execution/redactor.ts';
import { assignmentFor } from './execution/work.ts';
import { type RunPlan, runPath } from './plan.ts';

export interface Preview {
  dryRun: true;
  contract: string;
  title: string;
  taskType: TaskType;
  workerType: string;
  workspace: string;
  timeoutSeconds: number;
  command: string[];
  scope: string[];
  outOfScope: string[];
  checks: Check[];
  prompt: string;
  warnings: Notice[];
}

const DIFF_TO_COME = '[The diff under review is taken when the run starts.]';

/** What a dispatch would do. Starts nothing and writes nothing. */
export function preview(plan: RunPlan): Preview {
  const { contract, workspace, project } = plan;
  const task = findTask({ projectKey: project.key, phaseId: contract.phaseId, taskId: contract.taskId });
  const background = task === undefined ? NO_BACKGROUND : backgroundOf(task.ref, workspace);
  const job: Job = {
    plan,
    attempt: 1,
    folder: runPath('RUN'),
    background,
    sessionUsage: null,
    hashesSealedAt: () => [],
  };

  const root = isMirrored(contract.taskType) ? mirrorPath('RUN') : workspace;
  const prompt = buildPrompt(job, root, contract.taskType === 'review' ? DIFF_TO_COME : null);

  return redactorFor(plan, []).data({
    dryRun: true,
    contract: contract.path,
    title: contract.title,
    taskType: contract.taskType,
    workerType: plan.worker.name,
    workspace,
    timeoutSeconds: plan.timeoutSeconds,
    command: describeCommand(assignmentFor(job, root, prompt)),
    scope: contract.scope,
    outOfScope: contract.outOfScope,
    checks: contract.checks,
    prompt,
    warnings: plan.warnings,
  });
}
