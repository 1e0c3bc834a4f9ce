import type { OutputStream } from '../../system/processes/launch.ts';
import type { TestList, TestResults } from '../test-results.ts';

/** All that agentctl knows of one test runner. */
export interface Runner {
  name: string;
  /** Fits a command line that starts it, such as `go test ./...`. The program is given without its folder. */
  command?: RegExp;
  reports?: UsualReports;
  /** The name of a runner whose output this one repeats, and counts in its own way. */
  repeats?: string;
  /** Variables that make it list its tests, and change nothing else. Each value includes the user's own. */
  askForNames?(env: NodeJS.ProcessEnv): Record<string, string>;
  /** Starts reading the output of one check, which may hold any number of runs, of any runners. */
  open(tests: TestList): Reader;
}

/** The JUnit reports that a build tool writes without being asked. */
interface UsualReports {
  glob: string;
  /** They are looked for if the check mentions this, or its folder has one of `buildFiles`. */
  command: RegExp;
  buildFiles: string[];
  /** Fits a command line that does not show which tests were up to date. */
  quietCommand?: RegExp;
}

export interface Reader {
  /** `line` has no terminal escapes or trailing space. The order of lines is known only within a stream. */
  read(line: string, stream: OutputStream): void;
  /** Whether the stream is now in text that this runner quotes from its tests. No other reader is shown that. */
  isQuoting?(stream: OutputStream): boolean;
  /** Whether the output says that a report from an earlier run still holds. `file` is relative to `root`. */
  isCurrentReport?(file: string, root: string): boolean;
  /** The output of the failures, for a runner that does not end with them when it is asked for names. */
  failures?(): string;
  /** Null if the runner was not seen, or did not say how many tests ran. */
  end(): TestResults | null;
}
