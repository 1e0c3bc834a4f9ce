import path from 'node:path';
import { isWithin, relativePath } from '../../system/paths.ts';

/** A file as the activity line shows it: from the workspace root, when it lies there. */
export function shownPath(cwd: string, file: string): string {
  const absolute = path.resolve(cwd, file);
  return isWithin(cwd, absolute) ? relativePath(cwd, absolute) : file;
}

/** A tool call as the activity line shows it. Agents name their tools differently, but their parameters much alike. */
export function toolActivity(name: string, input: Record<string, unknown>, cwd: string): string {
  const { command, pattern } = input;
  const file = input.file_path ?? input.filePath;

  if (typeof command === 'string') return `Running ${command}`;
  if (typeof file === 'string') return `${/^read/i.test(name) ? 'Reading' : 'Editing'} ${shownPath(cwd, file)}`;
  return typeof pattern === 'string' ? `Searching for ${pattern}` : `Using ${name}`;
}

/** What a message between tool calls adds to the activity line. An answer adds nothing. */
export function remark(text: string): string {
  return /^\s*(?:\{|```|$)/.test(text) ? 'Answering' : text;
}
