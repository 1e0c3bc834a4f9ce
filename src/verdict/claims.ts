import path from 'node:path';
import type { CheckOutcome } from '../checks/run-check.ts';
import { addTestCounts, failedTests } from '../checks/test-counts.ts';
import type { Observations } from '../job/observations.ts';
import { type Change, pathsOf } from '../snapshot/snapshot.ts';
import { type Warning, warningsFrom } from '../system/errors.ts';
import { foldersAbove } from '../system/file-names.ts';
import { relativePath } from '../system/paths.ts';
import { listSome, plural } from '../system/text.ts';
import type { Answer } from '../workers/answer/answer.ts';
import { WrittenFiles } from '../workers/written-files.ts';
import { describeCheck } from './verdict.ts';

/** Where what the worker said differs from what agentctl saw. */
export function findDiscrepancies(observations: Observations, workspace: string): Warning[] {
  const answer = observations.answer?.answer;
  if (answer === undefined) return [];

  const checks = observations.checks.filter(({ failure }) => failure?.code !== 'CHECK_SETUP');
  const aboutChecks = [...commandClaims(answer, checks), ...testClaims(answer, checks)];
  const failed = checks.find(({ failure }) => failure !== null);
  const claimsOnlyDone = aboutChecks.length === 0 && observations.answer?.mismatch === null && answer.status === 'done';

  const aboutDone = claimsOnlyDone && failed && `Claimed to be done, but ${describeCheck(failed)}.`;
  const aboutFiles = observations.snapshots.after === undefined ? [] : fileClaims(answer, observations, workspace);
  return [...aboutChecks, ...warningsFrom({ FALSE_DONE_CLAIM: aboutDone }), ...aboutFiles];
}

function commandClaims({ commands }: Answer, checks: CheckOutcome[]): Warning[] {
  const words = (command: string) => command.trim().split(/\s+/).join(' ');

  return checks.flatMap((check) => {
    // A worker may well have seen a command fail before it made it pass.
    const claim = commands.findLast(({ command }) => words(command) === words(check.command));
    const isFalse = claim?.exitCode === 0 && check.failure !== null;
    return warningsFrom({ FALSE_COMMAND_CLAIM: isFalse && `Claimed that it passed, but ${describeCheck(check)}.` });
  });
}

function testClaims({ tests: claimed }: Answer, checks: CheckOutcome[]): Warning[] {
  if (claimed === null || claimed.run === 0 || failedTests(claimed) > 0) return [];

  const claim = `Claimed ${claimed.run - claimed.skipped} of ${plural(claimed.run, 'test')} passing`;
  const observed = addTestCounts(checks.map(({ tests }) => tests));
  const failed = checks.find(({ failure }) => failure !== null);

  if (observed !== null && failedTests(observed) > 0) {
    return [{ code: 'FALSE_TEST_CLAIM', message: `${claim}, but ${failedTests(observed)} of ${observed.run} failed.` }];
  }
  return warningsFrom({
    FALSE_TEST_CLAIM: observed === null && failed && `${claim}, but ${describeCheck(failed)}.`,
    TEST_COUNT_DIFFERS:
      observed !== null && observed.run < claimed.run && `${claim}, but the checks ran only ${observed.run}.`,
  });
}

/** The files that a worker listed, as paths from the workspace root. */
function claimedPaths(files: string[], workspace: string): string[] {
  return files.map((file) => relativePath(workspace, path.resolve(workspace, file.replaceAll('\\', '/'))));
}

/** A claim may name a folder for everything below it. */
function fileClaims({ modifiedFiles }: Answer, observations: Observations, workspace: string): Warning[] {
  if (modifiedFiles === null) return [];

  const { changes, ignoredFiles, taskFiles } = observations;
  const claims = new Set(claimedPaths(modifiedFiles, workspace));
  const changed = pathsOf(changes);
  const withFolders = (file: string) => [file, ...foldersAbove(file)];
  const real = new Set([...changed, ...ignoredFiles, ...taskFiles].flatMap(withFolders));

  const invented = [...claims].filter((file) => !real.has(file));
  const unmentioned = changed.filter((file) => !withFolders(file).some((claim) => claims.has(claim)));
  return warningsFrom({
    FALSE_FILE_CLAIM: invented.length > 0 && `Claimed as changed, but no change was seen: ${listSome(invented)}.`,
    UNCLAIMED_CHANGE: unmentioned.length > 0 && `Changed, but not claimed: ${listSome(unmentioned)}.`,
  });
}

/**
 * Tells whether a run's worker named the file of a change, in its answer or in its events. A snapshot shows only that a
 * file changed during the run, and a person may have been at work too.
 */
export function namedByWorker({ answer, writtenFiles }: Observations, workspace: string): (change: Change) => boolean {
  const claimed = new WrittenFiles();
  for (const { command } of answer?.answer.commands ?? []) claimed.add({ command });
  const listed = claimedPaths(answer?.answer.modifiedFiles ?? [], workspace);
  const named = new Set([...listed, ...claimed.list(workspace), ...writtenFiles]);

  // A folder's name covers the files that came or went with it, and not those edited in it.
  return ({ path, before, after }) =>
    named.has(path) ||
    ((before === null || after === null) && [...foldersAbove(path)].some((above) => named.has(above)));
}
