import type { TaskNote } from '../../ledger/pipeline/tasks.ts';
import { currentUser } from '../../system/home.ts';

/** Who decides on a task, by which way, and why. On the command line and the board it is a person. */
export interface Actor {
  by: string;
  via: TaskNote['via'];
  reason?: string | undefined;
}

/** Whoever typed the command, unless `by` names somebody else. */
export function personAtTerminal(reason?: string, by = currentUser()): Actor {
  return { by, via: 'cli', reason };
}
