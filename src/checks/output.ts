import { readLines } from '../system/lines.ts';
import type { OutputStream } from '../system/processes/launch.ts';
import { lastCharacters, printable } from '../system/text.ts';
import { missingProgram } from './shell.ts';
import { readTestOutput } from './test-output.ts';

const TAIL_CHARACTERS = 2000;
/** Terminal escapes can take up most of the output, and are removed only at the end. */
const RAW_TAIL_CHARACTERS = TAIL_CHARACTERS * 16;
/** Enough for a test that is named after its input. */
const LONGEST_LINE = 32_000;

/** Keeps the end of a check's output, its tests and any missing program, in bounded memory. */
export function watchOutput(command: string, root: string, commandLines: string[] = []) {
  const tests = readTestOutput(root, commandLines);
  let missing: string | undefined;
  let rawTail = '';

  const onLine = (stream: OutputStream) => (raw: string) => {
    const line = printable(raw.slice(raw.lastIndexOf('\r') + 1));
    tests.read(line, stream);
    missing = missingProgram(line, command, root) ?? missing;
  };
  const streams = {
    stdout: readLines(LONGEST_LINE, onLine('stdout')),
    stderr: readLines(LONGEST_LINE, onLine('stderr')),
  };

  return {
    write(stream: OutputStream, text: string): void {
      streams[stream].write(text);
      rawTail += text;
      // Cutting copies the whole tail, which is too much to do for every small write.
      if (rawTail.length > 2 * RAW_TAIL_CHARACTERS) rawTail = lastCharacters(rawTail, RAW_TAIL_CHARACTERS);
    },

    isCurrentReport: tests.isCurrentReport,

    /** `repeatsFailures` moves failures to the end of the tail, from under a list of tests that the user did not ask for. */
    end(repeatsFailures = false) {
      streams.stdout.end();
      streams.stderr.end();

      const raw = lastCharacters(rawTail, RAW_TAIL_CHARACTERS);
      const printed = printable(raw.replace(/\r\n?/g, '\n')).trimEnd();
      const failures = repeatsFailures && printed.length > TAIL_CHARACTERS ? tests.failures() : '';
      const tail = lastCharacters(
        failures === '' ? printed : `${printed}\n\nFailures from above:${failures}`,
        TAIL_CHARACTERS,
      );
      const results = tests.end();
      return { tail, summary: results?.counts ?? null, names: results?.names ?? null, missingProgram: missing };
    },
  };
}
