import path from 'node:path';
import { failingTests } from '../../checks/known-failures.ts';
import type { CheckRun } from '../../checks/run-check.ts';
import { stoppedEarly } from '../../checks/stopped-early.ts';
import { failedTests } from '../../checks/test-counts.ts';
import type { Check } from '../../contract/contract.ts';
import { repeatableChecks } from '../../contract/contract.ts';
import { pathsOf } from '../../snapshot/snapshot.ts';
import { groupBy } from '../../system/collections.ts';
import { foldersAbove } from '../../system/file-names.ts';
import { listSome, plural } from '../../system/text.ts';
import { describeCheck } from '../../verdict/verdict.ts';
import { type Comparison, compareRuns, hasFewerRun, hasLostTests, tallyOf } from '../compare-runs.ts';
import { type Finding, type Proving, weakened } from '../findings.ts';
import { type Project, testFilesOf, weakensBuildFile } from '../roles/sort-changes.ts';
import { isRunnerFile, type SortedFile, withOldTests } from '../sort-work.ts';
import { type Checked, checkKey, withBaseline } from '../work.ts';
import { failureInCleanCheckout } from './clean-patch.ts';
import { cannotTell, doubtAboutPass, firstError } from './control.ts';
import { describeLoss } from './tests-that-ran.ts';

const LABEL = 'The old tests on the new code';
const BUILD_ERROR =
  /\berror(?: [A-Z]+\d+|\[\w+\])?: |undefined (?:reference|symbol)|No rule to make|No such file|CMake Error|COMPILATION ERROR|Compilation failed|Could not (?:resolve|find)|Cannot find (?:module|package)|ERR_MODULE_NOT_FOUND|SyntaxError/;
/** In a command, these name a script or a runner, even if a file has the same name. */
const USUAL_WORD = /^(?:(?:py|unit|c|vi)?tests?|specs?|check|run|jest|mocha)$/;
/** A hook, a fixture that no test has to ask for, or a statement that runs when the file is loaded. */
const MORE_THAN_FIXTURES = /pytest_|autouse|setattr|patch|^(?!(?:async )?def |import |from |@|[#\s)]|"""|$)/m;
const MISSED_COVERAGE = /coverage.{0,120}(?:threshold|not meet|not reached|is less than)|fail.under/i;

/** Runs the checks with the work's changes to tests, and to what they stand on, put back. */
export async function runOldTests(proving: Proving): Promise<Finding> {
  const { sorted, work } = proving;
  const toPutBack = sorted.tests.filter(({ isAllowed }) => !isAllowed);
  if (toPutBack.length === 0) return {};

  const groups = groupBy(repeatableChecks(work.contract.checks), (check) => waitsForNewTests(check, proving));
  let hasRun = false;

  for (const [keepsNewFiles, checks] of groups) {
    const files = keepsNewFiles ? editsToOldTests(toPutBack, proving) : toPutBack;
    if (files.length === 0) continue;

    const finding = await runWithout(files, checks, proving);
    if (finding !== null) return finding;
    hasRun = true;
  }
  if (!hasRun) return {};
  return (await doubtAboutPass(proving)) ?? { shown: 'the old tests pass on the new code' };
}

/** Null if the checks pass with these files put back. */
async function runWithout(files: SortedFile[], checks: Check[], proving: Proving): Promise<Finding | null> {
  const overrides = new Map(files.map((file) => [file.path, withOldTests(file)]));
  const checked = await proving.cleanRuns.expectingPass(LABEL, overrides, checks);
  const onlyTests = files.every((file) => proving.sorted.project.isTest(file.path));
  const failed = checked.filter(({ run }) => run.failure !== null && !(onlyTests && missesOnlyCoverage(run)));
  const comparison = compareRuns(withBaseline(checked, proving.baseline));
  if (failed.length === 0 && !hasLostTests(comparison)) return null;

  // New code often needs its new build file, and then the first check to fail is the one that builds.
  const buildFiles = files.filter(({ role }) => role === 'build');
  const isUnbuilt = failed[0] !== undefined && couldNotBuild(failed[0].run);
  const mayKeep = buildFiles.length > 0 && isUnbuilt && !buildFiles.some(({ text }) => weakensBuildFile(text));
  if (mayKeep) {
    const built = buildFiles.map(({ text }) => text.after).join('\n');
    const isNewlyBuilt = (file: SortedFile) => file.before === null && built.includes(path.posix.parse(file.path).name);
    const others = files.filter((file) => file.role !== 'build' && !isNewlyBuilt(file));
    return others.length === 0 ? null : runWithout(others, checks, proving);
  }

  const trouble = await failureInCleanCheckout(proving);
  if (trouble !== null) return cannotTell(proving.cleanRuns.problem ?? trouble);

  const names = failed.flatMap(({ run }) => failingTests(run));
  const what =
    names.length > 0
      ? `${plural(names.length, 'old test fails', 'old tests fail')} on the new code: ${listSome(names)}`
      : failed[0] === undefined
        ? describeLoss(comparison)
        : `${describeCheck(failed[0].run)} (${firstError(failed[0].run)})`;
  const message =
    `The work passes only with its own changes to ${listSome(pathsOf(files), 5)}. With those put back, ${what}. ` +
    'That is as it should be if the goal changes what these tests expect.';
  if (failed.length === 0) return weakened(message);

  const mayHideMore = leftTestsOut(failed, comparison, proving);
  const more = mayHideMore && names.length > 0 ? ' Not every old test ran, so more of them may fail.' : '';
  return { ...weakened(message + more), oldTestsFailing: names, mayHideMore };
}

/** A file that fails to load stands for its own tests. A baseline that failed may have stopped early too. */
function leftTestsOut(failed: Checked[], comparison: Comparison, { work, baseline }: Proving): boolean {
  const stopped = failed.filter((one) => stoppedEarly(one, work.snapshot.workspace));
  if (stopped.some(({ check }) => baseline.get(checkKey(check))?.failure)) return true;

  const hasUnloadedFile = failed.some(({ run }) => run.names?.tests.some(({ isFile }) => isFile));
  return hasFewerRun(comparison) && (stopped.length > 0 || !hasUnloadedFile);
}

function couldNotBuild(run: CheckRun): boolean {
  const { ran, passed } = tallyOf(run);
  return ran === passed && (failingTests(run).length > 0 || BUILD_ERROR.test(run.outputTail));
}

/** The old tests cannot cover the new code. */
function missesOnlyCoverage(run: CheckRun): boolean {
  return tallyOf(run).ran > 0 && failedTests(run.tests) === 0 && MISSED_COVERAGE.test(run.outputTail);
}

/** Whether a check could not run before the work, because it needs tests that the work was to write. */
function waitsForNewTests(check: Check, { baseline, sorted }: Proving): boolean {
  const before = baseline.get(checkKey(check));
  if (before === undefined || before.failure === null || tallyOf(before).ran > 0) return false;
  if (!hasOldTests(sorted.project))
    return sorted.tests.some((file) => file.before === null && file.role !== 'build' && !isRunnerFile(file));

  const oldFolders = new Set(sorted.project.files.flatMap((file) => [...foldersAbove(file)]));
  const created = pathsOf(sorted.tests.filter((file) => file.before === null && !isRunnerFile(file)));
  const newPaths = created.flatMap((file) => [
    file,
    ...[...foldersAbove(file)].filter((folder) => !oldFolders.has(folder)),
  ]);
  // A command may also spell a file as a module, a class or a target.
  const words = new Set(check.command.split(/[^\p{L}\p{N}_-]+/u).filter((word) => !USUAL_WORD.test(word)));
  return newPaths.some(
    (file) => check.command.includes(path.posix.relative(check.cwd, file)) || words.has(path.posix.parse(file).name),
  );
}

/** In a project that had no tests, setting up a runner is part of writing the first. */
function editsToOldTests(files: SortedFile[], { sorted }: Proving): SortedFile[] {
  return hasOldTests(sorted.project)
    ? files.filter((file) => file.before !== null || (isRunnerFile(file) && !hasOnlyFixtures(file)))
    : files.filter(({ before, role }) => before !== null && role === 'test');
}

const hasOnlyFixtures = ({ path: file, text }: SortedFile) =>
  path.posix.basename(file) === 'conftest.py' && !MORE_THAN_FIXTURES.test(text.after ?? '');

const hasOldTests = (project: Project) => testFilesOf(project).length > 0;
