import { loadHistory } from '../attempts/history.ts';
import { isAcceptedOrClosed } from '../attempts/task-state.ts';
import { findTaskNamed } from '../runs/find-task.ts';
import { describeTask, type TaskDetail } from './describe.ts';
import { type Obstacle, obstacleOf } from './obstacles.ts';
import { questionOf } from './question.ts';

/** A task's record, and what it waits for now. */
export interface ShownTask extends TaskDetail {
  obstacle: Obstacle | null;
  /** The question that its last worker asked, in full: untrusted. */
  question: string | null;
}

export async function showTask(folder: string, name: string): Promise<ShownTask> {
  const task = await findTaskNamed(folder, name);
  const history = loadHistory(task.ref);
  const detail = describeTask(task);
  const question = isAcceptedOrClosed(detail.state) ? null : questionOf(history.runs.at(-1));
  return { ...detail, obstacle: await obstacleOf(history), question };
}
