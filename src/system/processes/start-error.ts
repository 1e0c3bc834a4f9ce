import { messageOf } from '../errors.ts';
import { isFolder } from '../paths.ts';

/** Why a program could not be started in `cwd`. Node reports a missing folder in the same words as a missing program. */
export function whyNotStarted(error: unknown, cwd: string): string {
  return isFolder(cwd) ? messageOf(error) : `The folder ${cwd} is not there, or cannot be reached.`;
}
