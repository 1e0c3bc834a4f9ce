import { distance } from 'fastest-levenshtein';
import { fullTaskName } from '../attempts/history.ts';
import { tasksBehindGoal } from '../attempts/races.ts';
import { findRunById, runsWithPrefix } from '../ledger/runs.ts';
import { getTask, type TaskRecord, tasksOfProject } from '../ledger/tasks.ts';
import { projectOf } from '../project/identity.ts';
import { usageError } from '../system/errors.ts';
import { recoverAbandonedRuns } from './abandoned.ts';

/** Fewer digits would too often turn a mistyped task name into some other task's run. */
const SHORTEST_RUN_PREFIX = 4;

/** The task that a user means by `<task_id>`, `<phase_id>/<task_id>` or one of its runs, in the project around `folder`. */
export async function findTaskNamed(folder: string, name: string): Promise<TaskRecord> {
  await recoverAbandonedRuns();
  const project = projectOf(folder);
  const task = taskWithName(project.key, name) ?? taskOfRun(project.key, name);
  if (task !== undefined) return task;

  const hint = `${suggestTask(project.key, name)}List them with \`agentctl task list\`, or name the project with -C.`;
  throw usageError('TASK_NOT_FOUND', `There is no task "${name}" in ${project.root}.`, hint);
}

/** Every lookup of a task by its name ends here. Letter case and Unicode form count only where they tell two tasks apart. */
export function taskWithName(projectKey: string, name: string): TaskRecord | undefined {
  const named = tasksNamed(projectKey, name);
  const [task, ...others] = named ?? tasksBehindGoal(projectKey, folded(name));
  if (task === undefined || others.length === 0) return task;

  if (named === undefined) {
    const hint = `Name one of: ${[task, ...others].map(({ taskId }) => taskId).join(', ')}.`;
    throw usageError('TASK_AMBIGUOUS', `The race "${name}" has no winner yet.`, hint);
  }
  const hint = `Name one of: ${[task, ...others].map(fullTaskName).join(', ')}.`;
  throw usageError('TASK_AMBIGUOUS', `Several phases have a task "${name}".`, hint);
}

/** The tasks of the race of this name, while it has no winner. Otherwise none. */
export function undecidedRacers(projectKey: string, name: string): TaskRecord[] {
  const racers = tasksBehindGoal(projectKey, folded(name));
  return racers.length > 1 && tasksNamed(projectKey, name) === undefined ? racers : [];
}

/** `Did you mean …? ` for a name that begins a task's name or is a few typing errors from it. Otherwise empty. */
export function suggestTask(projectKey: string, name: string): string {
  const typed = folded(name);
  const isNear = (known: string) =>
    (typed.length > 2 && known.startsWith(typed)) || distance(known, typed) <= Math.min(3, typed.length / 3);

  const near = tasksOfProject(projectKey).filter((task) => namesOf(task).map(folded).some(isNear));
  return near.length === 0 ? '' : `Did you mean ${near.slice(-3).map(fullTaskName).join(' or ')}? `;
}

function tasksNamed(projectKey: string, name: string): TaskRecord[] | undefined {
  const tasks = tasksOfProject(projectKey);
  const matching = (form: (text: string) => string) =>
    tasks.filter((task) => namesOf(task).map(form).includes(form(name)));
  return [composed, folded].map(matching).find(({ length }) => length > 0);
}

function taskOfRun(projectKey: string, name: string): TaskRecord | undefined {
  const prefix = folded(name);
  const matches = prefix.length < SHORTEST_RUN_PREFIX ? [] : runsWithPrefix(prefix);
  const [only, ...others] = matches.filter((run) => run.projectKey === projectKey);
  const run = findRunById(prefix) ?? (others.length === 0 ? only : undefined);
  return run && getTask(run.taskRef);
}

const namesOf = (task: TaskRecord) => [task.taskId, fullTaskName(task)];
const composed = (name: string) => name.trim().normalize('NFC');
const folded = (name: string) => composed(name).toLowerCase();
