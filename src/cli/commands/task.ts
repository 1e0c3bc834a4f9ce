import { EXIT, type ExitCode } from '../../system/errors.ts';
import { closeTask, type Grounds, reopenTask } from '../../tasks/decide.ts';
import { listTasks, showTask } from '../../tasks/describe.ts';
import type { CommonInput } from '../define.ts';
import { present, tell } from '../output.ts';
import { taskListView, taskView } from '../views/tasks.ts';

interface Input extends CommonInput, Grounds {
  task: string;
}

export async function list({ json }: CommonInput): Promise<ExitCode> {
  const tasks = await listTasks(process.cwd());
  if (json || tasks.length > 0) present(json, { tasks }, () => taskListView(tasks));
  else tell('No tasks in this project yet. A task begins when its first contract is dispatched.');
  return EXIT.ok;
}

export async function show({ task, json }: Input): Promise<ExitCode> {
  present(json, await showTask(process.cwd(), task), taskView);
  return EXIT.ok;
}

export async function reopen({ task, json, ...grounds }: Input): Promise<ExitCode> {
  present(json, await reopenTask(process.cwd(), task, grounds), taskView);
  return EXIT.ok;
}

export async function close({ task, json, ...grounds }: Input): Promise<ExitCode> {
  present(json, await closeTask(process.cwd(), task, grounds), taskView);
  return EXIT.ok;
}
