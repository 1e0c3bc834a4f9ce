import { type Check, isMirrored, type TaskType } from '../contract/contract.ts';
import type { Job } from '../execution/job.ts';
import { mirrorPath } from '../execution/observations.ts';
import { buildPrompt } from '../execution/prompt.ts';
import { redactorFor } from '../execution/redactor.ts';
import { assignmentFor } from '../execution/work.ts';
import { AgentctlError, type Notice } from '../system/errors.ts';
import { historyOf } from '../tasks/history.ts';
import { describeCommand } from '../workers/run-worker.ts';
import { applyRules } from './admit.ts';
import { backgroundOf } from './background.ts';
import { type RunPlan, runPath, taskNameOf } from './plan.ts';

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
export function preview(asked: RunPlan): Preview {
  const { plan, refusals } = tryRules(asked);
  const { contract, workspace } = plan;
  const background = backgroundOf(historyOf(taskNameOf(plan)), workspace);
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
    warnings: [...refusals, ...plan.warnings],
  });
}

/** A contract is worth a look even when its task would refuse it. */
function tryRules(plan: RunPlan): { plan: RunPlan; refusals: Notice[] } {
  try {
    return { plan: applyRules(plan, historyOf(taskNameOf(plan))), refusals: [] };
  } catch (error) {
    if (!(error instanceof AgentctlError)) throw error;
    return { plan, refusals: [{ code: error.code, message: `A new run would be refused. ${error.message}` }] };
  }
}
