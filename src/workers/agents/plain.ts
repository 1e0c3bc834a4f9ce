import * as z from 'zod';
import type { Adapter, Emit } from '../adapter.ts';
import { AnswerWindow } from '../answer-window.ts';
import { looseCount, parseJsonLine } from '../json-lines.ts';
import { addUsage, tokenUsage } from '../usage.ts';
import { UNKNOWN_USAGE } from '../worker.ts';

const LONGEST_EVENT = 4096;

const Event = z.discriminatedUnion('event', [
  z.object({ event: z.literal('session'), id: z.string() }),
  z.object({
    event: z.literal('usage'),
    input: looseCount,
    cachedInput: looseCount,
    output: looseCount,
    costUsd: looseCount,
  }),
]);

/** Any program: the prompt on standard input, the answer as the last JSON object on standard output. */
export const plain: Adapter = {
  invoke: ({ worker, prompt }) => ({ args: worker.args, input: prompt }),

  listen(_assignment, emit) {
    const window = new AnswerWindow();
    const readEvents = eventReader(emit);

    return {
      write(stream, text) {
        if (stream === 'stdout') {
          window.write(text);
          readEvents(text);
        }
        const activity = lastRemark(text);
        if (activity !== undefined) emit({ type: 'activity', text: activity });
      },
      end() {
        readEvents('\n');
        const { text, isExcerpt } = window.read();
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
function lastRemark(text: string): string | undefined {
  const lines = text.slice(-500).split(/[\r\n]/);
  return lines.findLast((line) => /^\s*[^\s{}[\]"`]|^\[\w/.test(line));
}
