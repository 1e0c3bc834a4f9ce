import { unique } from '../system/collections.ts';
import { oneLine } from '../system/text.ts';
import type { WorkerEvent, WorkerProgress } from './adapter.ts';
import { type TokenUsage, UNKNOWN_USAGE, type WorkerFailure } from './worker.ts';
import { WrittenFiles } from './written-files.ts';

const REPORT_INTERVAL_MS = 200;
const ACTIVITY_LENGTH = 120;

/** A session id goes on a later command line, where it must not read as a flag. */
const SESSION_ID = /^[^\s\p{C}-][^\p{C}]{0,255}$/u;

type EventOf<Type> = Extract<WorkerEvent, { type: Type }>;

/** What a worker has said so far. Progress is passed on a few times a second, however fast events arrive. */
export class Transcript {
  sessionId: string | null = null;
  usage: TokenUsage = UNKNOWN_USAGE;
  answer: EventOf<'answer'> = { type: 'answer', output: '' };
  finish: EventOf<'finished'> | null = null;
  failure: WorkerFailure | null = null;
  startupError = '';
  deniedTools: string[] = [];
  readonly written = new WrittenFiles();

  readonly #onProgress: (progress: WorkerProgress) => void;
  #activity: string | null = null;
  #unreported: WorkerProgress = {};
  #timer: NodeJS.Timeout | undefined;
  #reportError: { cause: unknown } | undefined;

  constructor(onProgress: (progress: WorkerProgress) => void) {
    this.#onProgress = onProgress;
  }

  get activity(): string | null {
    return this.#activity === null ? null : oneLine(this.#activity, ACTIVITY_LENGTH);
  }

  record(event: WorkerEvent): void {
    switch (event.type) {
      case 'session':
        if (event.id === this.sessionId || !SESSION_ID.test(event.id)) break;
        this.sessionId = event.id;
        this.#report({ sessionId: event.id });
        break;
      case 'activity':
        this.#activity = event.text;
        this.written.add(event);
        this.#report({ activity: event.text });
        break;
      case 'usage':
        this.usage = event.usage;
        this.#report({ usage: event.usage });
        break;
      case 'answer':
        this.answer = event;
        break;
      case 'denied':
        this.deniedTools = unique(event.tools.map((tool) => oneLine(tool, ACTIVITY_LENGTH)));
        break;
      case 'failure':
        this.failure = event.failure;
        break;
      case 'startup-error':
        this.startupError = event.text;
        break;
      case 'continued':
      case 'finished':
        this.finish = event.type === 'finished' ? event : null;
        this.failure = null;
    }
  }

  /** Passes on what is still unreported, and throws what `onProgress` threw. */
  close(): void {
    this.#flush();
    clearTimeout(this.#timer);
    if (this.#reportError) throw this.#reportError.cause;
  }

  #report(progress: WorkerProgress): void {
    Object.assign(this.#unreported, progress);
    if (this.#timer === undefined) this.#flush();
  }

  #flush(): void {
    const progress = this.#unreported;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (Object.keys(progress).length === 0) return;

    this.#unreported = {};
    this.#timer = setTimeout(() => this.#flush(), REPORT_INTERVAL_MS);
    if (progress.activity !== undefined) progress.activity = oneLine(progress.activity, ACTIVITY_LENGTH);
    try {
      this.#onProgress(progress);
    } catch (cause) {
      // Thrown from a timer, it would end this process and leave the worker running.
      this.#reportError ??= { cause };
    }
  }
}
