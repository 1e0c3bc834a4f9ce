import path from 'node:path';
import { Tail } from '../../system/lines.ts';
import { isWithin, relativePath } from '../../system/paths.ts';
import type { Emit, WorkerEvent } from '../adapter.ts';
import { LONGEST_OUTPUT } from '../answer/read.ts';

const OPENING_LENGTH = 200;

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

/** The activity line for a message: its own text, or "Answering" if it looks like the answer. */
export function messageActivity(text: string): string {
  return /^\s*(?:\{|```|$)/.test(text) ? 'Answering' : text;
}

/** Joins a message that arrives in pieces. If more work follows it, it was no answer, and the adapter discards it. */
export class FinalMessage {
  readonly #emit: Emit;
  #text = new Tail(LONGEST_OUTPUT);
  #opening = '';

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  add(piece: string): void {
    this.#text.write(piece);
    if (this.#opening.length >= OPENING_LENGTH) return;

    this.#opening += piece.slice(0, OPENING_LENGTH);
    this.#emit({ type: 'activity', text: messageActivity(this.#opening) });
  }

  discard(): void {
    this.#text = new Tail(LONGEST_OUTPUT);
    this.#opening = '';
  }

  deliver(): void {
    this.#emit({ type: 'answer', output: this.#text.text(), isExcerpt: !this.#text.isWhole });
  }
}
