import { refuseFlawedChecks } from '../../../contract/command-flaws.ts';
import { slugify } from '../../../contract/draft.ts';
import { respellScope } from '../../../contract/respell-paths.ts';
import { getPlan, type Plan } from '../../../ledger/pipeline/plans.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import { getPlanTask, type PlanTask, tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { refuseIfNested } from '../../../runs/nesting.ts';
import { refusal, usageError } from '../../../system/errors.ts';
import { oneLine } from '../../../system/text.ts';
import { recordNote, wakeAfterAction } from '../actions/intervene.ts';
import type { Actor } from '../actions/rules.ts';
import { combinedChecks, sandboxOfPlan } from '../contracts.ts';
import { markDeliveredIfLanded } from '../landing/delivery.ts';
import { planLabelOf } from '../names.ts';
import { mergedTasksOf } from '../plan-branch.ts';
import { configOf } from '../projects.ts';
import { refuseUnlessOpen } from '../states.ts';
import { currentPlans } from '../views/status.ts';
import { schedule } from './schedule.ts';
import { specFrom, type TaskFields } from './spec.ts';

interface AppendedTask extends TaskFields {
  dependsOn: string[];
  /** By default the plan's own. */
  projectId?: string | undefined;
}

/**
 * Adds a task to an open plan. With no checks of its own, it must pass those of what is merged already. It has no contract
 * that could ask for the sandbox, so it is confined if another task of the plan is.
 */
export async function appendTask(seen: Plan, appended: AppendedTask, actor: Actor) {
  const plan = await requireOpen(seen);
  const projectId = appended.projectId ?? plan.projectId;
  refuseFlawedChecks(appended.checks);
  const sandbox = sandboxOfPlan(plan.id);
  const spec = { ...specFrom(plan, appended), ...(sandbox && { sandbox }) };
  spec.scope = respellScope(spec.scope, getProject(projectId).root);
  if (spec.checks.length === 0)
    spec.checks = combinedChecks(mergedTasksOf({ planId: plan.id, projectId }), [], configOf(getProject(projectId)));

  const existing = tasksOfPlan(plan.id);
  const taskId =
    existing.find((task) => task.spec.source === spec.source)?.taskId ?? unusedTaskId(appended.title, existing);
  const inTransaction = (tasks: PlanTask[]) => {
    for (const task of tasks)
      if (!existing.some(({ id }) => id === task.id)) recordNote(task, 'append', actor, actor.reason ?? null);
  };

  const dependsOn = appended.dependsOn.map((name) => name.replace(/^task-(?=[0-9a-f]{12}$)/, ''));
  const task = { projectId, taskId, title: oneLine(appended.title), dependsOn, spec };
  const scheduled = await schedule(plan, [task], { inTransaction });
  await wakeAfterAction({ projectId }, actor);
  return { ...scheduled, task: getPlanTask(scheduled.tasks[0]?.id ?? '') };
}

/** Refuses a plan that takes no new tasks. It first checks whether the plan's pull request has been merged. */
export async function requireOpen(seen: Plan): Promise<Plan> {
  refuseIfNested('add a task');
  await markDeliveredIfLanded(seen);
  const plan = getPlan(seen.id);
  refuseUnlessOpen(plan);
  if (plan.state === 'open') return plan;

  const hint = `Ask its planner for the task: agentctl pipeline ideate --plan ${plan.id} "<message>"`;
  throw refusal('PLAN_NOT_ACCEPTED', `${planLabelOf(plan)} is still a draft.`, hint);
}

export function latestPlan(projectId: string): Plan {
  const plan = currentPlans(projectId).at(-1);
  if (plan !== undefined) return plan;
  const hint = 'Start one: agentctl pipeline add <contract>';
  throw usageError('PLAN_NOT_FOUND', 'This project has no plan to add to.', hint);
}

function unusedTaskId(title: string, existing: PlanTask[]): string {
  const taken = new Set(existing.map(({ taskId }) => taskId));
  let name = slugify(title);
  for (let number = 2; taken.has(name); number++) name = `${slugify(title)}-${number}`;
  return name;
}
