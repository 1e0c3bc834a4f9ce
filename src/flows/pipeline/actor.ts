import type { Note } from '../../ledger/pipeline/notes.ts';

/** Who intervenes, through which door, and why. The command line and the board are a person's. */
export interface Actor {
  by: string;
  via: Note['via'];
  reason?: string | undefined;
}
