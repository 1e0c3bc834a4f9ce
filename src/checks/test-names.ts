/** One test, as its runner reported it. */
export interface NamedTest {
  /** The same in every run and every checkout: no duration, no absolute path, no line number. Two tests may share one. */
  name: string;
  /** `flaky` is a test that failed, and passed when the runner itself tried it again. */
  status: 'passed' | 'failed' | 'skipped' | 'flaky';
  /** It stands for a whole file, package or suite: one that did not load, or a script that declares no tests. */
  isFile?: true;
}

export interface TestNames {
  tests: NamedTest[];
  /** `all` if every counted test is listed. `failures` if only those that failed are sure to be. */
  covers: 'all' | 'failures';
}
