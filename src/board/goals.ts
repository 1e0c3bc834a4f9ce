import { startGoalInBackground } from '../flows/goal/run.ts';
import { previewGoal } from '../flows/goal/setup.ts';
import { type NamedProject, presentProjects, withCurrentProject } from '../flows/overview/sources.ts';
import { usageError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import { notFound } from './find.ts';
import type { GoalInput } from './input.ts';

/* A request chooses among the projects and workers that the board lists. It never gives a folder or a command. */

export type GoalSetup = Awaited<ReturnType<typeof goalSetup>>;
export type StartedGoalReply = Awaited<ReturnType<typeof startGoalFromBoard>>;

export async function goalProjects(): Promise<{ projects: NamedProject[] }> {
  return { projects: withCurrentProject(await presentProjects()) };
}

/** What a goal in this project would run with. */
export async function goalSetup(projectKey: string) {
  const folder = await folderOf(projectKey);
  const { source, checks, worker, workers } = previewGoal(folder);
  return { projectKey, folder, source, checks: checks.map(({ command }) => command), worker, workers };
}

/** Several workers race. Returns once the work has begun. */
export async function startGoalFromBoard({ projectKey, goal, workers, pick }: GoalInput) {
  const setup = await goalSetup(projectKey);
  const unknown = workers.find((name) => !setup.workers.includes(name));
  if (unknown !== undefined)
    throw usageError('WORKER_NOT_FOUND', `No worker "${oneLine(unknown)}" can be started.`, 'Reload the page.');

  const isRace = workers.length > 1;
  const who = isRace ? { race: workers, pick } : { worker: workers[0] };
  const { name, tasks } = await startGoalInBackground(setup.folder, { goal, ...who });
  return { name, isRace, tasks };
}

async function folderOf(projectKey: string): Promise<string> {
  const { projects } = await goalProjects();
  return (projects.find(({ key }) => key === projectKey) ?? notFound('project', projectKey)).root;
}
