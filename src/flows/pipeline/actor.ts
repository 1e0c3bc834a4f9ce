import type { Note } from '../../ledger/pipeline/notes.ts';
import { currentUser } from '../../system/home.ts';

/** Who intervenes, through which door, and why. The command line and the board are a person's. */
export interface Actor {
  by: string;
  via: Note['via'];
  reason?: string | undefined;
}

/** Whoever typed the command, unless `by` names somebody else. */
export function personAtTerminal(reason?: string, by = currentUser()): Actor {
  return { by, via: 'cli', reason };
}
