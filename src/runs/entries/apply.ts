import { finishApplying } from '../worktree/apply.ts';

/* Writes an accepted change into the user's workspace. It is a process of its own, so that killing `accept` cannot stop it half-way. */

finishApplying(process.argv[2] ?? '');
