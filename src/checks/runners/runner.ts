import type { OutputStream } from '../../system/processes/launch.ts';
import type { TestList, TestResults } from '../test-results.ts';

/** All that agentctl knows of one test runner. */
export interface Runner {
  name: string;
  /** Fits a command line that starts it, such as `go test ./...`. The program is given without its folder. */
  command?: RegExp;
  /** Where it writes JUnit reports without being asked, as a glob. */
  reports?: string;
  /** Variables that make it list its tests, and change nothing else. Each value includes the user's own. */
  askForNames?(env: NodeJS.ProcessEnv): Record<string, string>;
  /** Starts reading the output of one check, which may hold any number of runs, of any runners. */
  open(tests: TestList): Reader;
}

export interface Reader {
  /** `line` has no terminal escapes or trailing space. The order of lines is known only within a stream. */
  read(line: string, stream: OutputStream): void;
  /** Whether the stream is now in text that this runner quotes from its tests. No other reader is shown that. */
  isQuoting?(stream: OutputStream): boolean;
  /** Null if the runner was not seen. */
  end(): TestResults | null;
}
