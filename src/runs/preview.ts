import { historyOf } from '../attempts/history.ts';
import type { Contract } from '../contract/contract.ts';
import { describeJob } from '../execution/index.ts';
import type { RunPlan } from '../job/plan.ts';
import { pick } from '../system/collections.ts';
import { AgentctlError, type Warning } from '../system/errors.ts';
import { applyRules } from './admit.ts';
import { jobFor, localHost } from './job.ts';
import { localRedactor } from './secrets.ts';
import { taskNameOf } from './stored-run.ts';

export interface Preview extends Pick<Contract, 'title' | 'taskType' | 'scope' | 'outOfScope' | 'checks'> {
  dryRun: true;
  contract: string;
  workerType: string;
  workspace: string;
  timeoutSeconds: number;
  command: string[];
  prompt: string;
  warnings: Warning[];
}

/** What a dispatch would do. Starts nothing and writes nothing. */
export function preview(asked: RunPlan): Preview {
  const { plan, refusals } = tryRules(asked);
  const { contract } = plan;
  const { prompt, command } = describeJob(jobFor(plan), localHost(plan));

  return localRedactor(plan, []).data({
    dryRun: true,
    contract: contract.path,
    ...pick(contract, 'title', 'taskType'),
    workerType: plan.worker.name,
    ...pick(plan, 'workspace', 'timeoutSeconds'),
    command,
    ...pick(contract, 'scope', 'outOfScope', 'checks'),
    prompt,
    warnings: [...refusals, ...plan.warnings],
  });
}

/** A contract is worth a look even when its task would refuse it. */
function tryRules(plan: RunPlan): { plan: RunPlan; refusals: Warning[] } {
  try {
    return { plan: applyRules(plan, historyOf(taskNameOf(plan))), refusals: [] };
  } catch (error) {
    if (!(error instanceof AgentctlError)) throw error;
    return { plan, refusals: [{ code: error.code, message: `A new run would be refused. ${error.message}` }] };
  }
}
