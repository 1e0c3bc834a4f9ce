import { readLines } from '../system/lines.ts';
import type { OutputStream } from '../system/processes/launch.ts';
import { lastCharacters, printable } from '../system/text.ts';
import { missingProgram } from './shell.ts';
import { SummaryReader } from './summaries.ts';

const TAIL_CHARACTERS = 2000;
/** Terminal escapes can take up most of the output, and are removed only at the end. */
const RAW_TAIL_CHARACTERS = TAIL_CHARACTERS * 16;
const LONGEST_LINE = 500;

/** Keeps the end of a check's output, its test counts and any missing program, in bounded memory. */
export function watchOutput(command: string, root: string) {
  const summaries = new SummaryReader();
  let missing: string | undefined;
  let rawTail = '';

  const onLine = (raw: string) => {
    const line = printable(raw.slice(raw.lastIndexOf('\r') + 1));
    summaries.read(line);
    missing = missingProgram(line, command, root) ?? missing;
  };
  const streams = { stdout: readLines(LONGEST_LINE, onLine), stderr: readLines(LONGEST_LINE, onLine) };

  return {
    write(stream: OutputStream, text: string): void {
      streams[stream].write(text);
      rawTail += text;
      // Cutting copies the whole tail, which is too much to do for every small write.
      if (rawTail.length > 2 * RAW_TAIL_CHARACTERS) rawTail = lastCharacters(rawTail, RAW_TAIL_CHARACTERS);
    },

    end() {
      streams.stdout.end();
      streams.stderr.end();

      const raw = lastCharacters(rawTail, RAW_TAIL_CHARACTERS);
      const tail = lastCharacters(printable(raw.replace(/\r\n?/g, '\n')).trimEnd(), TAIL_CHARACTERS);
      return { tail, summary: summaries.counts, missingProgram: missing };
    },
  };
}
