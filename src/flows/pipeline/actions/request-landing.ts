import { isAncestor } from '../../../git/history.ts';
import { transaction } from '../../../ledger/database.ts';
import { branchesOf, getBranch, getPlan, type Plan, updateBranch } from '../../../ledger/pipeline/plans.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import { tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { refuseIfNested } from '../../../runs/nesting.ts';
import { type AgentctlError, refusal } from '../../../system/errors.ts';
import { listSome, shellWord } from '../../../system/text.ts';
import { emit } from '../events.ts';
import { markDeliveredIfLanded } from '../landing/delivery.ts';
import { leftOutOf, markLeftOut } from '../landing/left-out.ts';
import type { LandingFlags } from '../landing/options.ts';
import { chooseLanding } from '../landing/pull-request.ts';
import { labelOf, planLabelOf } from '../names.ts';
import { mergedTasksOf, planTip } from '../plan-branch.ts';
import { isScheduled } from '../scheduler-lock.ts';
import { hasEnded, hasEndedUnmerged, isMerged, isMergedOrLeftOut } from '../states.ts';
import { strandedTasks } from '../views/status.ts';
import { recordNote, wakeAfterAction } from './intervene.ts';
import type { Actor } from './rules.ts';

/**
 * What `requestLanding` would do for a plan that needs it: land it without its unmerged tasks, or try again after a landing
 * that was refused or cut off. Null if the plan cannot land, or needs no request.
 */
export function landingOfferOf(plan: Plan): 'partial' | 'again' | null {
  if (plan.state === 'delivered' || whyNotLandable(plan) !== null) return null;
  if (!tasksOfPlan(plan.id).every(isMergedOrLeftOut)) return 'partial';

  const branches = branchesOf(plan.id);
  if (branches.some(({ problem }) => problem !== null)) return 'again';
  return branches.some(({ pullRequest }) => pullRequest !== null) || isScheduled(plan.projectId) ? null : 'again';
}

/**
 * Records that a plan is to land with what it has merged, and wakes the scheduler, which lands it. On the command line,
 * `landPlan` does that. A plan that has landed already is left as it is.
 */
export async function requestLanding(seen: Plan, actor: Actor, flags: LandingFlags = {}): Promise<Plan> {
  refuseIfNested('land a plan');
  const { id } = seen;
  if (actor.via === 'mcp')
    throw refusal(
      'NEEDS_PERSON',
      `${planLabelOf(seen)} needs a person.`,
      `Hand it to one: agentctl pipeline land ${id}`,
    );

  await markDeliveredIfLanded(seen);
  if (getPlan(id).state === 'delivered') return getPlan(id);

  requireLandable(id);
  await refuseIfUnmergedWorkWouldLand(id);
  const withWork = branchesOf(id).filter((branch) => mergedTasksOf(branch).length > 0);
  await chooseLanding(withWork, flags);
  const landsDifferently = flags.pr !== undefined || flags.squash !== undefined;

  transaction(() => {
    const plan = requireLandable(id);
    const reason = actor.reason?.trim() || null;
    for (const task of tasksOfPlan(id).filter((one) => !isMergedOrLeftOut(one))) {
      markLeftOut(task, true);
      recordNote(task, 'leave-out', actor, reason);
    }
    for (const branch of branchesOf(id))
      updateBranch(branch, { problem: null, ...(landsDifferently && { pullRequest: null }) });
    emit('plan:landing_requested', { plan }, { by: actor.by, reason, left_out: leftOutOf(id).map((task) => task.id) });
  });
  await wakeAfterAction(seen, actor);
  return getPlan(id);
}

/** A task can be cancelled or stopped after the plan's branch has moved, and before its merge is recorded. */
async function refuseIfUnmergedWorkWouldLand(planId: string): Promise<void> {
  for (const task of tasksOfPlan(planId).filter(hasEndedUnmerged)) {
    const { mergeCommit } = task.progress;
    const branch = getBranch(task);
    if (
      mergeCommit === null ||
      !(await isAncestor(getProject(task.projectId).root, mergeCommit, await planTip(branch)))
    )
      continue;

    const message = `${labelOf(task)} was ${task.status} when its work had reached ${branch.name}, so it cannot be left out.`;
    const hint = `To land it too: agentctl pipeline retry ${task.id}. To give the plan up: agentctl pipeline close ${planId}`;
    throw refusal('WRONG_STATE', message, hint);
  }
}

function requireLandable(planId: string): Plan {
  const plan = getPlan(planId);
  const error = whyNotLandable(plan);
  if (error !== null) throw error;
  return plan;
}

function whyNotLandable(plan: Plan): AgentctlError | null {
  const { id, state } = plan;
  const label = planLabelOf(plan);
  if (state === 'draft')
    return refusal('PLAN_NOT_ACCEPTED', `${label} is still a draft.`, `Read it with: agentctl pipeline plan ${id}`);

  const tasks = tasksOfPlan(id);
  if (state === 'closed') {
    const names = branchesOf(id).flatMap((branch) => (mergedTasksOf(branch).length > 0 ? shellWord(branch.name) : []));
    const hint = names.length > 0 ? `What it merged is on ${listSome(names)}. Merge that yourself, or add` : 'Add';
    return refusal('PLAN_CLOSED', `${label} is closed.`, `${hint} its contracts again.`);
  }

  const stranded = strandedTasks(tasks);
  const unfinished = tasks.filter((task) => !hasEnded(task) && !stranded.has(task.id));
  if (unfinished.length > 0) {
    const names = listSome(unfinished.map(({ taskId, status }) => `${taskId} (${status})`));
    const hint = 'Finish them with `agentctl pipeline run`, or give them up with `agentctl pipeline cancel <task>`.';
    return refusal('WRONG_STATE', `${label} has tasks that can still be merged: ${names}.`, hint);
  }

  if (tasks.some(isMerged)) return null;
  const hint = `Retry a task with \`agentctl pipeline retry <task>\`, or give the plan up: agentctl pipeline close ${id}`;
  return refusal('NOTHING_TO_LAND', `${label} has no merged task.`, hint);
}
