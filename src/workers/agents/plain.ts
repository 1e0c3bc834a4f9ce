import * as z from 'zod';
import { Tail } from '../../system/lines.ts';
import type { Adapter, Emit } from '../adapter.ts';
import { mentionsField } from '../answer/answer.ts';
import { LONGEST_OUTPUT } from '../answer/read.ts';
import { looseCount, parseJsonLine } from '../json-lines.ts';
import { addUsage, tokenUsage } from '../usage.ts';
import { UNKNOWN_USAGE } from '../worker.ts';

const LONGEST_EVENT = 4096;

/** Enough to see a field's name that is split between two pieces. */
const OVERLAP = 32;

const counts = { input: looseCount, cachedInput: looseCount, output: looseCount, costUsd: looseCount };

const Event = z.discriminatedUnion('event', [
  z.object({ event: z.literal('session'), id: z.string() }),
  z.object({ event: z.literal('usage'), ...counts }),
]);

/** Any program: the prompt on standard input, the answer as the last JSON object on standard output. */
export const plain: Adapter = {
  invoke: ({ worker, prompt }) => ({ args: worker.args, input: prompt }),

  listen(_assignment, emit) {
    const buffer = new AnswerBuffer();
    const readEvents = eventReader(emit);

    return {
      write(stream, text) {
        if (stream === 'stdout') {
          buffer.write(text);
          readEvents(text);
        }
        const activity = lastPlainLine(text);
        if (activity !== undefined) emit({ type: 'activity', text: activity });
      },
      end() {
        readEvents('\n');
        const { text, isExcerpt } = buffer.read();
        emit({ type: 'answer', output: text.replace(/^\{ ?"event": ?"(?:session|usage)".*\n?/gm, ''), isExcerpt });
        emit({ type: 'finished' });
      },
    };
  },
};

/** Works on whole pieces of output, since a call for each of many millions of lines would be too slow. */
function eventReader(emit: Emit): (text: string) => void {
  let usage = UNKNOWN_USAGE;
  let openLine = '';

  return (piece) => {
    const end = piece.lastIndexOf('\n') + 1;
    const lines = end === 0 ? '' : openLine + piece.slice(0, end);
    if (end > 0) openLine = '';
    openLine += piece.slice(end, end + LONGEST_EVENT + 1 - openLine.length);
    if (!lines.includes('"event"')) return;

    for (const line of lines.split('\n')) {
      const mayBeEvent = line.length <= LONGEST_EVENT && /"(?:session|usage)"/.test(line);
      const event = mayBeEvent ? parseJsonLine(line.trim(), Event) : undefined;

      if (event?.event === 'session') emit({ type: 'session', id: event.id });
      if (event?.event === 'usage') {
        usage = addUsage(usage, tokenUsage(event));
        emit({ type: 'usage', usage });
      }
    }
  };
}

/** The last of the final few lines that is not JSON. */
function lastPlainLine(text: string): string | undefined {
  const lines = text.slice(-500).split(/[\r\n]/);
  return lines.findLast((line) => /^\s*[^\s{}[\]"`]|^\[\w/.test(line));
}

/** Keeps the part of a long output that holds the answer: the end, or the last place that names a field of an answer. */
class AnswerBuffer {
  readonly #tail = new Tail(LONGEST_OUTPUT);
  #overlap = '';
  /** How many characters have come since the last field's name. Undefined once the text around it has been saved. */
  #distance: number | undefined;
  #saved: string | undefined;

  write(text: string): void {
    this.#tail.write(text);

    const boundary = this.#overlap + text.slice(0, OVERLAP);
    this.#overlap = (text.length < OVERLAP ? boundary : text).slice(-OVERLAP);

    if (mentionsField(text) || mentionsField(boundary)) {
      this.#distance = 0;
      this.#saved = undefined;
    } else if (this.#distance !== undefined) {
      this.#distance += text.length;
      if (this.#distance < LONGEST_OUTPUT / 2) return;

      this.#saved = this.#tail.text();
      this.#distance = undefined;
    }
  }

  read(): { text: string; isExcerpt: boolean } {
    if (this.#tail.isWhole) return { text: this.#tail.text(), isExcerpt: false };
    return { text: this.#saved ?? this.#tail.text(), isExcerpt: true };
  }
}
