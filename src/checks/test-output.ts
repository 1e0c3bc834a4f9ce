import type { OutputStream } from '../system/processes/launch.ts';
import { script } from './runners/counted.ts';
import { RUNNERS } from './runners/index.ts';
import { addTestResults, TestList, type TestResults } from './test-results.ts';

/** Programs that are often chained with a test runner, and start none. */
const RUNS_NO_TESTS =
  /^(cd|echo|export|set|true|cat|tee|tail|rm|mkdir|tsc|eslint|biome|prettier|ruff|mypy|go (vet|build))( |$)/;

/** Shows a check's output to the reader of every runner, since a command such as `make test` does not say which it starts. */
export function readTestOutput(root: string, commandLines: string[]) {
  const readers = [...RUNNERS, script].map((runner) => ({ runner, reader: runner.open(new TestList(root)) }));

  return {
    /** `line` has no terminal escapes. */
    read(line: string, stream: OutputStream): void {
      const text = line.trimEnd();
      const quoting = readers.find(({ reader }) => reader.isQuoting?.(stream));
      for (const { reader } of quoting ? [quoting] : readers) reader.read(text, stream);
    },

    isCurrentReport: (file: string) => readers.some(({ reader }) => reader.isCurrentReport?.(file, root)),

    failures: () => readers.map(({ reader }) => reader.failures?.() ?? '').join(''),

    /** Null when no runner was seen. */
    end(): TestResults | null {
      const all = readers.map(({ runner, reader }) => ({ runner, results: reader.end() }));
      const seen = all.filter(({ results }) => results !== null);

      // Where every program is known, what looks like another runner's results was printed by a test.
      const started = seen.filter(({ runner }) => commandLines.some((line) => runner.command?.test(line)));
      const isKnown = (line: string) =>
        RUNS_NO_TESTS.test(line) || started.some(({ runner }) => runner.command?.test(line));
      const believed = started.length > 0 && commandLines.every(isKnown) ? started : seen;

      const counted = believed.filter(
        ({ runner }) =>
          !believed.some((other) => other.runner.repeats === runner.name) &&
          (runner !== script || believed.length === 1),
      );
      return addTestResults(counted.map(({ results }) => results));
    },
  };
}
