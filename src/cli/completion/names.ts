import os from 'node:os';
import path from 'node:path';
import { fullTaskName } from '../../attempts/history.ts';
import { runsOfProject } from '../../ledger/runs.ts';
import { tasksOfProject } from '../../ledger/tasks.ts';
import { projectOf } from '../../project/identity.ts';
import type { Completion, NameLookup } from './complete.ts';

const RUNS_SEARCHED = 1000;
const MOST_RUNS = 10;

/** Only reads: it makes no home, and recovers no run. */
export const lookUpNames: NameLookup = async (kind, typed, typedFolder = '.') => {
  const folder = path.resolve(typedFolder.replace(/^~(?=\/|$)/, () => os.homedir()));
  if (kind === 'workers') return workersIn(folder);
  if (kind === 'event-types')
    return (await import('../../flows/pipeline/events.ts')).EVENT_TYPES.map((value) => ({ value }));

  const { key } = projectOf(folder);
  return [...taskNames(key, typed), ...(kind === 'runs' ? runIds(key, typed) : [])];
};

/** The phase is left out, unless it is being typed or tells two tasks apart. */
function taskNames(projectKey: string, typed: string): Completion[] {
  const tasks = tasksOfProject(projectKey).reverse();
  const phaseCounts = new Map<string, number>();
  for (const { taskId } of tasks) phaseCounts.set(taskId, (phaseCounts.get(taskId) ?? 0) + 1);

  const hasShortMatch = tasks.some(({ taskId }) => taskId.startsWith(typed));
  return tasks.map((task) => {
    const isShort = hasShortMatch && (typed !== '' || phaseCounts.get(task.taskId) === 1);
    return { value: isShort ? task.taskId : fullTaskName(task), description: task.title };
  });
}

function runIds(projectKey: string, typed: string): Completion[] {
  const runs = runsOfProject(projectKey, RUNS_SEARCHED).filter(({ id }) => id.startsWith(typed));
  return runs.slice(0, MOST_RUNS).map(({ id, status, title }) => ({ value: id, description: `${status} ${title}` }));
}

async function workersIn(folder: string): Promise<Completion[]> {
  const { knownWorkers } = await import('../../config/choose-worker.ts');
  const { loadProjectConfig } = await import('../../project/config.ts');
  return knownWorkers(loadProjectConfig(folder).config).map((value) => ({ value }));
}
