import fs from 'node:fs';
import path from 'node:path';
import type { Check } from '../contract/contract.ts';
import { globIn } from '../contract/find.ts';
import { formatDuration } from '../system/clock.ts';
import { type Warning, warningsFrom } from '../system/errors.ts';
import { ifPresent } from '../system/files.ts';
import { isFolder, isWithin, realPath } from '../system/paths.ts';
import type { Launch, ProgramExit } from '../system/processes/launch.ts';
import { listSome, oneLine, plural } from '../system/text.ts';
import { watchOutput } from './output.ts';
import { askingForNames } from './runners/index.ts';
import { meansNotFound, shellCommand } from './shell.ts';
import { failedTests, type TestCounts } from './test-counts.ts';
import type { TestNames } from './test-names.ts';
import { addTestResults, type TestResults } from './test-results.ts';

interface CheckContext {
  /** The workspace, or the checkout in which the run happens. */
  root: string;
  env: NodeJS.ProcessEnv;
  defaultTimeoutSeconds: number;
  launch: Launch;
  /** Adds variables to `env` that make runners list their tests. The command stays as it is. */
  asksForNames?: boolean;
}

/** What agentctl observed of one check. */
export interface CheckOutcome {
  command: string;
  cwd: string;
  /** Null when it did not end by itself: a timeout, a cancellation, a signal. */
  exitCode: number | null;
  durationMs: number;
  outputTail: string;
  tests: TestCounts | null;
  /** Null when it passed. `reason` completes a sentence that starts with the command: "exited with 1". */
  failure: { code: 'CHECK_FAILED' | 'CHECK_SETUP'; reason: string } | null;
  warnings: Warning[];
}

/** `names` is null where only counts, or nothing, is known. It can be large, and is not stored with the outcome. */
export type CheckRun = CheckOutcome & { names: TestNames | null };

type Failure = CheckOutcome['failure'];

interface ReportResults {
  results: TestResults | null;
  failure: Failure;
}

export async function runCheck(check: Check, context: CheckContext): Promise<CheckRun> {
  const { root, launch } = context;
  const env = context.asksForNames ? askingForNames(context.env) : context.env;
  const { command, cwd } = check;
  const folder = path.resolve(root, cwd);

  const flaw = flawOfFolder(folder, root);
  if (flaw !== null) {
    const failure = failed(`could not start: its folder "${oneLine(cwd)}" ${flaw}`);
    return {
      command,
      cwd,
      exitCode: null,
      durationMs: 0,
      outputTail: '',
      tests: null,
      names: null,
      failure,
      warnings: [],
    };
  }

  const timeoutSeconds = check.timeoutSeconds ?? context.defaultTimeoutSeconds;
  const reportsBefore = await stampReports(check, root);
  const watcher = watchOutput(command, root);
  const shell = shellCommand(command, folder, env);
  const exit = await launch({ command: shell, cwd: folder, env, timeoutSeconds, onOutput: watcher.write });

  const output = watcher.end();
  const reported = await readReports(writtenBetween(reportsBefore, await stampReports(check, root)), root);
  const failure = failureOfExit(exit, timeoutSeconds, output.missingProgram) ?? reported.failure;

  return {
    command,
    cwd,
    exitCode: exit.stoppedBy === null ? exit.exitCode : null,
    durationMs: exit.durationMs,
    outputTail: output.tail,
    tests: reported.results?.counts ?? output.summary,
    names: (reported.results ?? output).names,
    failure,
    warnings: warningsFor(check, reported, failure === null ? output.summary : null),
  };
}

function flawOfFolder(folder: string, root: string): string | null {
  if (!isFolder(folder)) return 'does not exist';
  return isWithin(realPath(root), realPath(folder)) ? null : 'leads outside the workspace';
}

function failureOfExit(exit: ProgramExit, timeoutSeconds: number, missingProgram: string | undefined): Failure {
  const { stoppedBy, startError, exitCode, signal } = exit;

  if (stoppedBy === 'deadline') return failed(`timed out after ${formatDuration(timeoutSeconds * 1000)}`);
  if (stoppedBy !== null) return failed('was stopped before it finished');
  if (startError !== null) return failed(`could not start: ${oneLine(startError)}`);
  if (exitCode === null) return failed(`was killed by ${signal ?? 'a signal'}`);

  if (missingProgram !== undefined && meansNotFound(exitCode)) {
    return { code: 'CHECK_SETUP', reason: `needs "${missingProgram}", which is not installed or not on PATH` };
  }
  return exitCode === 0 ? null : failed(`exited with ${exitCode}`);
}

async function readReports(files: string[], root: string): Promise<ReportResults> {
  if (files.length === 0) return { results: null, failure: null };

  const { readJunit } = await import('./junit.ts');
  const reports: (TestResults | null)[] = [];
  let failure: Failure = null;

  for (const file of files) {
    const report = readJunit(path.join(root, file), root);
    if ('results' in report) reports.push(report.results);
    else failure ??= failed(`wrote a JUnit report, ${oneLine(file)}, that ${report.flaw}`);
  }

  const results = addTestResults(reports);
  const counts = results?.counts ?? null;
  if (failedTests(counts) > 0) {
    failure ??= failed(`exited with 0, but its JUnit report has ${plural(failedTests(counts), 'failed test')}`);
  }
  return { results, failure };
}

function warningsFor(check: Check, reported: ReportResults, summaryOfPass: TestCounts | null): Warning[] {
  const subject = `"${oneLine(check.command, 80)}"`;
  const lacksReport = check.junit.length > 0 && reported.results === null && reported.failure === null;
  const failures = failedTests(summaryOfPass);
  return warningsFrom({
    JUNIT_MISSING: lacksReport && `${subject} wrote no JUnit report to ${listSome(check.junit)}.`,
    TESTS_FAILED_BUT_EXIT_ZERO:
      failures > 0 && `${subject} exited with 0, but its output reports ${plural(failures, 'failed test')}.`,
  });
}

function failed(reason: string): Failure {
  return { code: 'CHECK_FAILED', reason };
}

/** Each report's path from the workspace root, with a stamp that changes whenever it is written. */
type ReportStamps = Map<string, string>;

const USUAL_REPORTS: [command: RegExp, glob: string][] = [
  [/\bmvn[wd]?\b/, '**/target/{surefire,failsafe}-reports/TEST-*.xml'],
  [/\bgradlew?\b/, '**/build/test-results/**/TEST-*.xml'],
];

async function stampReports(check: Check, root: string): Promise<ReportStamps> {
  const usual = USUAL_REPORTS.filter(([command]) => command.test(check.command)).map(([, glob]) => glob);
  const patterns = check.junit.length > 0 ? check.junit : usual;
  const stamps: ReportStamps = new Map();
  if (patterns.length === 0) return stamps;

  const { default: glob } = await import('fast-glob');
  const inFolders = patterns.map((folder) => path.posix.join(glob.escapePath(folder), '**/*.xml'));
  const matches = await globIn(root, [...patterns, ...inFolders], { onlyFiles: true });

  // An entry may also be a file's literal name, brackets and all.
  for (const file of [...patterns, ...matches]) {
    const stats = ifPresent(() => fs.statSync(path.join(root, file), { bigint: true }));
    if (stats?.isFile()) stamps.set(file, [stats.size, stats.mtimeNs, stats.ctimeNs, stats.ino].join());
  }
  return stamps;
}

/** A report left by an earlier run says nothing about this one. */
function writtenBetween(before: ReportStamps, after: ReportStamps): string[] {
  return [...after.keys()].filter((file) => before.get(file) !== after.get(file)).sort();
}
