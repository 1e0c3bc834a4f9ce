import { type TaskHistory, taskStatusOf } from '../attempts/task-state.ts';
import type { RunPlan } from '../job/plan.ts';
import { mergeRules, withFlag } from '../sandbox/settings.ts';
import { unique } from '../system/collections.ts';
import { warningsFrom } from '../system/errors.ts';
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
  const { cycle } = taskStatusOf(history);
  const last = history.runs.findLast((run) => run.cycle === cycle && run.errorCode !== 'SANDBOX_UNAVAILABLE');
  const earlier = last && ifPresent(() => loadPlan(last.id));
  if (earlier?.sandbox === undefined) return plan;

  const wasTasksOwn = Boolean(askedIn(earlier)) || !earlier.config.sandbox;
  const isKept = plan.sandbox === undefined && askedIn(plan) === undefined && wasTasksOwn;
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
