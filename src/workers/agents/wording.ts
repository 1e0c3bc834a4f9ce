import path from 'node:path';
import { isWithin, relativePath } from '../../system/paths.ts';

/** A file as the activity line shows it: from the workspace root, when it lies there. */
export function shownPath(cwd: string, file: string): string {
  const absolute = path.resolve(cwd, file);
  return isWithin(cwd, absolute) ? relativePath(cwd, absolute) : file;
}

/** What a message between tool calls adds to the activity line. An answer adds nothing. */
export function remark(text: string): string {
  return /^\s*(?:\{|```|$)/.test(text) ? 'Answering' : text;
}
