import { slugify } from '../../contract/draft.ts';
import { getBranch, type Plan } from '../../ledger/pipeline/plans.ts';
import { getProject } from '../../ledger/pipeline/projects.ts';
import type { PlanTask } from '../../ledger/pipeline/tasks.ts';
import type { TaskName } from '../../ledger/tasks.ts';
import { FLOW_NAMES } from '../../runs/notes/notes.ts';
import { oneLine, plural } from '../../system/text.ts';

/** The name under which the scheduler's decisions are recorded. */
export const SCHEDULER = FLOW_NAMES.pipeline;

/** An id is always shown with its title. */
export function labelOf({ id, title }: Pick<PlanTask, 'id' | 'title'>): string {
  return `task-${id} (${oneLine(title, 100)})`;
}

/** What the message of every commit made for the task contains. */
export function commitMarkOf({ id }: Pick<PlanTask, 'id'>): string {
  return `task-${id} (`;
}

/** How the message begins of the commit that combines a plan with its base, which is its first parent. */
export const LANDING_SUBJECT = 'Merge plan: ';

export function planLabelOf({ id, title }: Pick<Plan, 'id' | 'title'>): string {
  return `plan-${id} (${oneLine(title, 100)})`;
}

/** For a commit or a pull request. A plan that nobody named is called after its phases, such as "main", which says nothing. */
export function titleOfChange(plan: Pick<Plan, 'title'>, tasks: Pick<PlanTask, 'title' | 'spec'>[]): string {
  const phases = new Set(tasks.map(({ spec }) => spec.phaseId));
  const [first, ...others] = tasks;
  if (first === undefined || !plan.title.split(', ').every((name) => phases.has(name))) return plan.title;
  return others.length === 0 ? first.title : `${first.title}, and ${plural(others.length, 'more task')}`;
}

export function planBranchName({ id, title }: Pick<Plan, 'id' | 'title'>): string {
  return `agentctl/${slugify(title)}-${id.slice(0, 6)}/plan`;
}

export function taskBranchOf(task: PlanTask): string {
  return getBranch(task).name.replace(/plan$/, `${slugify(task.taskId)}-${task.id.slice(0, 6)}`);
}

/** What the task's runs are counted on. Its side tasks have names of their own, and so use none of its attempts. */
export function runTaskOf({ projectId, spec, taskId }: PlanTask, sideTask?: SideTask): TaskName {
  const name = sideTask === undefined ? taskId : `${taskId}.${sideTask}`;
  return { projectKey: getProject(projectId).key, phaseId: spec.phaseId, taskId: name };
}

/** The work that a task needs besides its own: setting its worktree up, and merging it. */
export const SIDE_TASKS = ['setup', 'merge'] as const;
export type SideTask = (typeof SIDE_TASKS)[number];
