import { locate } from '../../git/locate.ts';
import { allPlans, type Plan } from '../../ledger/pipeline/plans.ts';
import { findPlanTask, type PlanTask, tasksNamed, tasksWithPrefix } from '../../ledger/pipeline/tasks.ts';
import { runsWithPrefix } from '../../ledger/runs.ts';
import { unique } from '../../system/collections.ts';
import { usageError } from '../../system/errors.ts';
import { oneLine } from '../../system/text.ts';
import { labelOf, planLabelOf } from './names.ts';
import { projectAt } from './projects.ts';
import { hasEnded } from './states.ts';
import { worktreeIdAround } from './worktree/folder.ts';

const SHORTEST_PREFIX = 4;

/** By its id or a run's, or within a project by its `task_id`. Of several with one `task_id`, the one that has not ended, else the latest. */
export function taskNamed(name: string, projectId?: string): PlanTask {
  const named = projectId === undefined ? [] : tasksNamed(projectId, name);
  const unended = named.filter((task) => !hasEnded(task));
  const id = name.replace(/^task-/, '');

  const byName = unended.length > 0 ? unended : named.slice(-1);
  const matches = byName.length > 0 || id.length < SHORTEST_PREFIX ? byName : tasksWithPrefix(id);
  return theOne(matches.length > 0 ? matches : tasksOfRuns(name), 'task', name, labelOf);
}

/** A task's runs are made in its worktree, which is named after it. */
function tasksOfRuns(prefix: string): PlanTask[] {
  const runs = prefix.length < SHORTEST_PREFIX ? [] : runsWithPrefix(prefix);
  return unique(runs.flatMap(({ workspace }) => worktreeIdAround(workspace) ?? [])).flatMap(
    (id) => findPlanTask(id) ?? [],
  );
}

/** As typed in a folder, which need not be in any project if the name is an id. */
export function taskFrom(folder: string, name: string): PlanTask {
  return taskNamed(name, locate(folder).git === null ? undefined : projectAt(folder).id);
}

/** Runs are counted by project, phase and `task_id`, so only one task of that name may be under way. */
export function unendedTaskOfSameName({ projectId, taskId, spec }: Pick<PlanTask, 'projectId' | 'taskId' | 'spec'>) {
  return tasksNamed(projectId, taskId).find(
    (task) => task.projectId === projectId && task.spec.phaseId === spec.phaseId && !hasEnded(task),
  );
}

export function planNamed(name: string): Plan {
  const id = name.replace(/^plan-/, '');
  const hasPrefix = (plan: Plan) => id.length >= SHORTEST_PREFIX && plan.id.startsWith(id);
  const matches = allPlans().filter((plan) => hasPrefix(plan) || plan.title === name);
  return theOne(matches, 'plan', name, planLabelOf);
}

function theOne<Item>(matches: Item[], kind: 'task' | 'plan', name: string, label: (item: Item) => string): Item {
  const [first, second] = matches;
  if (first !== undefined && second === undefined) return first;

  const subject = `${kind} of the pipeline is named "${oneLine(name)}".`;
  const hint = 'List them with: agentctl pipeline status --all';
  if (first === undefined) throw usageError(`${kind.toUpperCase()}_NOT_FOUND`, `No ${subject}`, hint);

  const labels = matches.slice(0, 10).map(label).join(', ');
  throw usageError('USAGE', `More than one ${subject}`, `Use the id of one of: ${labels}.`);
}
