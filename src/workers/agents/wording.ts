import path from 'node:path';
import { isWithin, relativePath } from '../../system/paths.ts';
import type { WorkerEvent } from '../adapter.ts';

/** A file as the activity line shows it: from the workspace root, when it lies there. */
export function shownPath(cwd: string, file: string): string {
  const absolute = path.resolve(cwd, file);
  return isWithin(cwd, absolute) ? relativePath(cwd, absolute) : file;
}

/** A tool call as an event, with its activity line. Agents name their tools differently, but their parameters much alike. */
export function toolActivity(name: string, input: Record<string, unknown>, cwd: string): WorkerEvent {
  const { command, pattern } = input;
  const file = input.file_path ?? input.filePath ?? input.notebook_path;

  const type = 'activity';

  if (typeof command === 'string') return { type, text: `Running ${command}`, command };
  if (typeof file !== 'string')
    return { type, text: typeof pattern === 'string' ? `Searching for ${pattern}` : `Using ${name}` };
  return /^read/i.test(name)
    ? { type, text: `Reading ${shownPath(cwd, file)}` }
    : { type, text: `Editing ${shownPath(cwd, file)}`, edits: /write|edit|replace|patch/i.test(name) ? [file] : [] };
}

/** What a message between tool calls adds to the activity line. An answer adds nothing. */
export function remark(text: string): string {
  return /^\s*(?:\{|```|$)/.test(text) ? 'Answering' : text;
}
