import type { OutputStream } from '../../system/processes/launch.ts';
import { addTestResults, TestList, type TestResults } from '../test-results.ts';
import { COUNTED, script } from './counted.ts';
import { nodeSpec } from './node-spec.ts';
import { nodeTap } from './node-tap.ts';
import { pytest } from './pytest.ts';
import type { Runner } from './runner.ts';
import { unittest } from './unittest.ts';

export const RUNNERS: Runner[] = [nodeTap, nodeSpec, pytest, unittest, ...COUNTED];

/** Shows a check's output to the reader of every runner, since its command seldom says which ones it starts. */
export function readTestOutput(root: string) {
  const readers = RUNNERS.map((runner) => runner.open(new TestList(root)));
  const fallback = script.open(new TestList(root));
  const everyReader = [...readers, fallback];

  return {
    /** `line` has no terminal escapes. */
    read(line: string, stream: OutputStream): void {
      const text = line.trimEnd();
      const quoting = readers.find((reader) => reader.isQuoting?.(stream));
      for (const reader of quoting ? [quoting] : everyReader) reader.read(text, stream);
    },

    /** Null when no runner was seen. */
    end(): TestResults | null {
      const results = readers.map((reader) => reader.end());
      const seen = (name: string) => results[RUNNERS.findIndex((runner) => runner.name === name)];
      return (
        addTestResults(results.filter((result) => !seen('CTest') || result !== seen('GoogleTest'))) ?? fallback.end()
      );
    },
  };
}

/** The environment in which runners list their tests. */
export function askingForNames(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.assign({}, env, ...RUNNERS.map((runner) => runner.askForNames?.(env)));
}
