import * as z from 'zod';
import { orUndefined } from '../system/errors.ts';
import { readLines } from '../system/lines.ts';
import type { ProgramExit } from '../system/processes/launch.ts';
import { printable } from '../system/text.ts';
import type { Emit, Listener } from './adapter.ts';
import { classifyError } from './failures.ts';
import type { Worker } from './worker.ts';

const LONGEST_LINE = 8 * 1024 * 1024;
const KEPT_STDERR_LENGTH = 32 * 1024;
const WARNING_OR_STACK_FRAME = /^(?:warn(?:ing)?\b|[ \t]+at ).*$/gim;

// Agents add and drop fields between versions. One that is missing or strange must not cost the whole event.
// Without the default, `catch` would build an error for each missing field, which is most of the cost of a long stream.
export const looseText = z.string().default('').catch('');
export const looseCount = z.number().nonnegative().nullable().default(null).catch(null);
export const looseRecord = z.record(z.string(), z.unknown()).default({}).catch({});
export const loose = <Schema extends z.ZodType>(schema: Schema) => schema.nullable().default(null).catch(null);

/** Listens to an agent that prints one JSON event a line. Lines that `schema` does not know are skipped. */
export function listenToJsonLines<Event>(
  worker: Worker,
  emit: Emit,
  schema: z.ZodType<Event>,
  onEvent: (event: Event) => void,
): Pick<Listener, 'write'> & { end(exit: ProgramExit): void } {
  let hasStarted = false;
  let stderr = '';

  const lines = readLines(LONGEST_LINE, (line, wasCut) => {
    // It may have been the final message, and an earlier one must not count in its place.
    if (wasCut) emit({ type: 'answer', output: '', isExcerpt: true });

    const event = wasCut ? undefined : parseJsonLine(line, schema);
    if (event === undefined) return;
    hasStarted = true;
    onEvent(event);
  });

  return {
    write(stream, text) {
      if (stream === 'stdout') lines.write(text);
      else if (stderr.length < KEPT_STDERR_LENGTH) stderr += text.slice(0, KEPT_STDERR_LENGTH);
    },
    end({ exitCode }) {
      lines.end();

      // Before the first event no model or tool has run, so standard error holds only the agent's own words.
      const message = printable(stderr).replace(WARNING_OR_STACK_FRAME, '').trim();
      if (hasStarted || !exitCode || message === '') return;

      emit({ type: 'startup-error', text: message });
      emit({ type: 'failure', failure: classifyError(worker, { message }) });
    },
  };
}

export function parseJsonLine<Event>(line: string, schema: z.ZodType<Event>): Event | undefined {
  return line.startsWith('{') ? parseJson(line, schema) : undefined;
}

export function parseJson<Value>(text: string, schema: z.ZodType<Value>): Value | undefined {
  return orUndefined(() => schema.safeParse(JSON.parse(text)).data);
}
