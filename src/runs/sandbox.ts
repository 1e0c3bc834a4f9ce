import type { TaskHistory } from '../attempts/task-state.ts';
import type { Config } from '../config/config.ts';
import type { RunPlan } from '../job/plan.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { mergeRules, withFlag } from '../sandbox/settings.ts';
import { unique } from '../system/collections.ts';
import { type Warning, warningsFrom } from '../system/errors.ts';
import { ifPresent } from '../system/files.ts';
import { listSome } from '../system/text.ts';
import { loadPlan } from './stored-run.ts';

/* Decides whether a run is sandboxed: the flag, else the contract, else the configuration. */

const askedIn = ({ contract, overrides }: RunPlan) => withFlag(contract.sandbox, overrides.sandbox);

export function inSandboxIfAsked(plan: RunPlan): RunPlan {
  const { config, contract } = plan;
  const isOn = askedIn(plan) ?? config.sandbox;
  return isOn ? { ...plan, sandbox: mergeRules(config.sandboxRules, contract.sandbox) } : plan;
}

/** A task that was put in the sandbox stays there until somebody says otherwise, and that goes on the record. */
export function keepSandbox(plan: RunPlan, history: TaskHistory): RunPlan {
  const earlier = lastPlanAmong(history.runs);
  if (earlier?.sandbox === undefined) return plan;

  const wasTasksOwn = Boolean(askedIn(earlier)) || earlier.config.sandbox === false;
  const isTurnedOff = askedIn(plan) === false || (plan.config.sandbox === false && !wasTasksOwn);
  const isKept = plan.sandbox === undefined && !isTurnedOff;
  const sandbox = isKept ? mergeRules(plan.config.sandboxRules, earlier.sandbox) : plan.sandbox;
  const uncovered = earlier.sandbox.hide.filter((file) => !sandbox?.hide.includes(file));
  const loss =
    (sandbox === undefined && 'has no sandbox') ||
    (uncovered.length > 0 && `does not hide ${listSome(uncovered)}`) ||
    (sandbox?.network && !earlier.sandbox.network && 'lets its checks reach the network');

  const warnings = warningsFrom({
    SANDBOX_KEPT: isKept && 'The task began in the sandbox, and goes on there. To leave it, say `sandbox: false`.',
    SANDBOX_DROPPED: loss && `Unlike the task's run ${earlier.runId}, this one ${loss}.`,
  });
  return { ...plan, ...(sandbox && { sandbox }), warnings: [...plan.warnings, ...warnings] };
}

/** For a flow of many tasks, whose configuration may be gone because the user has switched branches. */
export function keepSandboxOfFlow(config: Config, runs: RunRecord[]): { config: Config; warnings: Warning[] } {
  const earlier = lastPlanAmong(runs)?.config;
  if (config.sandbox !== undefined || !earlier?.sandbox) return { config, warnings: [] };

  const message = 'This work began in the sandbox, and goes on there. To leave it, configure `sandbox: false`.';
  return {
    config: { ...config, sandbox: true, sandboxRules: mergeRules(earlier.sandboxRules) },
    warnings: [{ code: 'SANDBOX_KEPT', message }],
  };
}

function lastPlanAmong(runs: RunRecord[]): RunPlan | undefined {
  const last = runs.findLast(({ errorCode }) => errorCode !== 'SANDBOX_UNAVAILABLE');
  return last && ifPresent(() => loadPlan(last.id));
}

/** The held-out folders of all the task's contracts, and the files that name them. A review's own contract names none. */
export function heldOutPathsOf(plan: RunPlan, history: TaskHistory): string[] {
  if (plan.sandbox === undefined) return [];

  const earlier = history.runs.flatMap(({ id }) => ifPresent(() => loadPlan(id).contract) ?? []);
  return unique(
    [...earlier, plan.contract].flatMap(({ checks, path }) =>
      checks.flatMap(({ holdout }) => (holdout === undefined ? [] : [holdout, path])),
    ),
  );
}
