import { branchesOf, getPlan, type Plan } from '../../ledger/pipeline/plans.ts';
import { getProject } from '../../ledger/pipeline/projects.ts';
import { tasksOfPlan } from '../../ledger/pipeline/tasks.ts';
import { sleep } from '../../system/clock.ts';
import { type FlowObserver, flowInterrupted } from '../runtime/driver.ts';
import { requestLanding } from './actions/request-landing.ts';
import type { Actor } from './actions/rules.ts';
import type { LandingFlags } from './landing/options.ts';
import { planLabelOf } from './names.ts';
import { outcomeOf, type PipelineRun, runPipeline } from './run.ts';
import { isScheduled } from './scheduler-lock.ts';
import { isMergedOrLeftOut, kindOf } from './states.ts';

const POLL_MS = 200;

/** Lands what a plan has merged, and returns once it has landed or waits for a person. */
export async function landPlan(
  seen: Plan,
  actor: Actor,
  flags: LandingFlags,
  observer: FlowObserver,
): Promise<PipelineRun> {
  const plan = await requestLanding(seen, actor, flags);
  const { id, projectId } = plan;
  if (plan.state === 'delivered') return outcomeOf(projectId, [plan]);

  if (isScheduled(projectId)) observer.onMessage?.(`${planLabelOf(plan)}: The running scheduler lands it.`);
  while (isScheduled(projectId)) {
    await sleep(POLL_MS);
    if (observer.signal?.aborted) throw flowInterrupted();
    if (!isLandingUnderWay(id)) return outcomeOf(projectId, [getPlan(id)]);
  }
  return runPipeline(getProject(projectId).root, { isWoken: true, planToLand: id }, observer);
}

/** A conflict with the base is one more task, which is part of the landing. */
function isLandingUnderWay(planId: string): boolean {
  const { state } = getPlan(planId);
  if (state !== 'open') return state === 'landing';
  if (branchesOf(planId).some(({ problem, pullRequest }) => problem !== null || pullRequest !== null)) return false;

  const tasks = tasksOfPlan(planId);
  return tasks.every(isMergedOrLeftOut) || tasks.some((task) => ['active', 'transient'].includes(kindOf(task)));
}
