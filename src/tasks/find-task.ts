import { type TaskRecord, tasksOfProject } from '../ledger/tasks.ts';
import { projectOf } from '../project/identity.ts';
import { settleAll } from '../runs/settle.ts';
import { usageError } from '../system/errors.ts';
import { nameOf } from './history.ts';

/** The task that a user means by `<task_id>` or `<phase_id>/<task_id>`, in the project around `folder`. */
export async function findTaskNamed(folder: string, name: string): Promise<TaskRecord> {
  await settleAll();
  const project = projectOf(folder);
  const [task, ...others] = tasksOfProject(project.key).filter(
    (candidate) => candidate.taskId === name || nameOf(candidate) === name,
  );

  if (task === undefined) {
    throw usageError(
      'TASK_NOT_FOUND',
      `There is no task "${name}" in ${project.root}.`,
      'List them with `agentctl task list`, or name the project with -C.',
    );
  }
  if (others.length > 0) {
    throw usageError(
      'TASK_AMBIGUOUS',
      `Several phases have a task "${name}".`,
      `Name one of: ${[task, ...others].map(nameOf).join(', ')}.`,
    );
  }
  return task;
}
