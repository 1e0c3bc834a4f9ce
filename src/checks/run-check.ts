import path from 'node:path';
import type { Check } from '../contract/contract.ts';
import { formatDuration } from '../system/clock.ts';
import { type Warning, warningsFrom } from '../system/errors.ts';
import { isFolder, isWithin, realPath } from '../system/paths.ts';
import type { Launch, ProgramExit } from '../system/processes/launch.ts';
import { listSome, oneLine, plural } from '../system/text.ts';
import { askingForNames } from './ask-for-names.ts';
import { commandLinesOf } from './command-lines.ts';
import { watchOutput } from './output.ts';
import { type Reports, watchReports } from './reports.ts';
import { meansNotFound, shellCommand } from './shell.ts';
import { failedTests, type TestCounts } from './test-counts.ts';
import type { TestNames } from './test-names.ts';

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

export async function runCheck(check: Check, context: CheckContext): Promise<CheckRun> {
  const { root, launch, asksForNames = false } = context;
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
  const env = asksForNames ? askingForNames(context.env, command, folder) : context.env;
  const commandLines = commandLinesOf(check, root);
  const readReports = await watchReports(check, root, commandLines);
  const watcher = watchOutput(command, root, commandLines);
  const shell = shellCommand(command, folder, env);
  const exit = await launch({ command: shell, cwd: folder, env, timeoutSeconds, onOutput: watcher.write });

  const output = watcher.end(asksForNames);
  const reported = await readReports(watcher.isCurrentReport);
  const failure = failureOfExit(exit, timeoutSeconds, output.missingProgram) ?? failureOfReports(reported);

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

function failureOfReports({ results, flaw }: Reports): Failure {
  const failures = failedTests(results?.counts ?? null);
  if (flaw !== null) return failed(flaw);
  return failures > 0 ? failed(`exited with 0, but its JUnit report has ${plural(failures, 'failed test')}`) : null;
}

function warningsFor(check: Check, reported: Reports, summaryOfPass: TestCounts | null): Warning[] {
  const subject = `"${oneLine(check.command, 80)}"`;
  const lacksReport = check.junit.length > 0 && reported.results === null && reported.flaw === null;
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
