import fs from 'node:fs';
import { historyOf } from '../../attempts/history.ts';
import type { TaskName } from '../../ledger/tasks.ts';
import { EXIT, toAgentctlError } from '../../system/errors.ts';
import { ifPresent, writeAtomically } from '../../system/files.ts';
import { runPath } from '../../system/home.ts';
import type { FlowEnding } from './ending-notification.ts';

/* A solve can fall short although its last run succeeded, as when a review finds a fault. `await <task>` must not hide that. */

/** Stores how `solving` ends, for whoever waits for the task in another process. Call it under the task's lock. */
export async function storeEnding<End extends FlowEnding>(task: TaskName, solving: Promise<End>): Promise<End> {
  const store = ({ exitCode, message, next }: FlowEnding) => {
    const file = endingFileOf(task);
    if (file !== undefined && exitCode !== EXIT.stillRunning)
      writeAtomically(file, JSON.stringify({ exitCode, message, next }));
  };

  const ending = await solving.catch((error) => {
    const { exitCode, code, message, hint } = toAgentctlError(error);
    store({ exitCode, message: `${code}: ${message}\n${hint}`, next: null });
    throw error;
  });
  store(ending);
  return ending;
}

/** Undefined once the task has had another run or decision. */
export function storedEndingOf(task: TaskName): FlowEnding | undefined {
  const file = endingFileOf(task);
  return file === undefined ? undefined : ifPresent(() => JSON.parse(fs.readFileSync(file, 'utf8')));
}

function endingFileOf(task: TaskName): string | undefined {
  const { runs, decisions } = historyOf(task);
  const last = runs.at(-1);
  return last && runPath(last.id, `solve-ending-${decisions.length}.json`);
}
