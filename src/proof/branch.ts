import type { CleanCheckout } from '../checkout/clean.ts';
import { ignoredFiles } from '../checkout/clean-files.ts';
import { type IgnoredFiles, listIgnoredFiles } from '../checkout/ignored-files.ts';
import { failingTests, knownFailuresOf } from '../checks/known-failures.ts';
import type { ProofKeys } from '../contract/contract.ts';
import { pathMatcher } from '../contract/scope.ts';
import type { Proof } from '../evidence/result.ts';
import { isEnvFile } from '../snapshot/special-files.ts';
import { sumBy, unique } from '../system/collections.ts';
import { type Warning, warningsFrom } from '../system/errors.ts';
import { listSome, plural } from '../system/text.ts';
import { proofFrom } from '../verdict/proof.ts';
import { describeCheck } from '../verdict/verdict.ts';
import { cannotRun, describeCannotRun, packagesOnlyOldCodeNeeds } from './cannot-run.ts';
import { CleanRuns } from './clean-runs.ts';
import { tallyOf } from './compare-runs.ts';
import { failedThenPassed, retryNewFailures } from './flaky.ts';
import { judgeCheck } from './judge-check.ts';
import { prove, type Runs } from './prove.ts';
import { type Baseline, type Checked, checkKey, hasFailed, type Work, withBaseline } from './work.ts';

/*
 * The proof of a change that no run watched being made. Nothing is known about where the workspace's ignored files came
 * from, and the workspace must stay as it is, so every check runs in the clean checkout.
 */

export interface Branch extends Pick<Work, 'config' | 'snapshot' | 'changes' | 'run'> {
  clean: CleanCheckout;
  keys: ProofKeys;
}

export interface BranchProof {
  proof: Proof;
  /** The checks on the new code. */
  checked: Checked[];
  warnings: Warning[];
}

type Checks = Work['contract']['checks'];

export async function proveBranch(branch: Branch, checks: Checks): Promise<BranchProof> {
  const { work, runs, neededFiles } = await runOnBothSides(branch, checks);
  const { checked, flaky } = await retryFailures(work, runs);
  const record = await prove(work, { ...runs, checked, flaky });

  const { baseline } = runs;
  const isStuck = ({ check, run }: Checked) =>
    [run, baseline.get(checkKey(check))].every((one) => one && cannotRun(check, one, branch.snapshot.workspace));
  const stuck = checked.filter(isStuck);
  const failed = checked.filter((one) => hasFailed(one) && !stuck.includes(one));

  const sentences = failed.map(({ run }) => `${describeCheck(run)}.`);
  const message = failed.length > 0 ? [...sentences, record.failedBefore].filter(Boolean).join(' ') : record.failure;
  const holds = [...record.holds, ...warningsFrom({ UNPROVED: stuck.length > 0 && describeCannotRun(stuck) })];
  const proof = proofFrom(record, warningsFrom({ CHECK_FAILED: message }), holds);
  if (stuck.length > 0 && failed.length === 0) proof.summary = 'The checks cannot run, on the old code or on the new';

  const removed = unique(
    withBaseline(checked, baseline).flatMap(([before, now]) => packagesOnlyOldCodeNeeds(before, now, branch.changes)),
  );
  // The usual sentence would count every test that the missing package stopped as fixed or new.
  if (removed.length > 0 && proof.verdict === 'proved') proof.summary = summarizeWithoutOldCode(checked, removed);

  const withoutBaseline = checked.filter(({ check, run }) => {
    const before = baseline.get(checkKey(check));
    return before?.failure && tallyOf(before).ran === 0 && tallyOf(run).ran > 0;
  });
  const warnings = warningsFrom({
    IGNORED_FILES_USED:
      neededFiles.length > 0 &&
      `The old code behaves otherwise without the files that git ignores, so every run had them: ${listSome(neededFiles, 5)}.`,
    OLD_PACKAGE_MISSING:
      removed.length > 0 &&
      `The old code needs packages that are not installed: ${listSome(removed)}. So a test that no longer runs could go unnoticed. Install them too, and repeat the command.`,
    NO_OLD_TEST_RAN:
      withoutBaseline.length > 0 &&
      `No test ran on the old code, so a test that no longer runs would go unnoticed: ${listSome(withoutBaseline.map(({ check }) => `\`${check.command}\``))}.`,
  });
  return { proof, checked, warnings: [...warnings, ...checked.flatMap(({ run }) => run.warnings), ...record.warnings] };
}

function summarizeWithoutOldCode(checked: Checked[], packages: string[]): string {
  const passed = sumBy(checked, ({ run }) => tallyOf(run).passed);
  const now = passed === 0 ? 'The checks pass' : plural(passed, 'test passes', 'tests pass');
  return `${now}; the old code could not be compared, as it cannot run without ${listSome(packages)}`;
}

/** Puts the old code and the dependencies into the clean checkout, and runs nothing. */
export async function checkOutOldCode(branch: Branch): Promise<void> {
  await new CleanRuns(workOf(branch, [], sortIgnoredFiles(branch), false), new Map()).onOldCode([]);
}

/**
 * At first without the ignored files, but for dependencies and settings, so that new code which needs one of them fails.
 * If the old code needs them too, they are part of how the project is set up.
 */
async function runOnBothSides(branch: Branch, checks: Checks) {
  const ignored = sortIgnoredFiles(branch);
  const bare = workOf(branch, checks, ignored, false);
  const first = await runBaselineAndChecks(bare);
  const withoutThem = { work: bare, runs: first, neededFiles: [] };
  if (ignored.others.size === 0 || !first.checked.some(hasFailed) || !hasFailure(first.baseline)) return withoutThem;

  const work = workOf(branch, checks, ignored, true);
  const baseline: Baseline = new Map();
  const cleanRuns = new CleanRuns(work, baseline);
  cleanRuns.builds = first.cleanRuns.builds;
  await runBaseline(work, cleanRuns, baseline);
  if (outcomesOf(baseline) === outcomesOf(first.baseline)) return withoutThem;

  const runs = { baseline, cleanRuns, checked: await cleanRuns.onNewCode() };
  return { work, runs, neededFiles: [...ignored.others.keys()] };
}

async function runBaselineAndChecks(work: Work): Promise<Omit<Runs, 'flaky'>> {
  const baseline: Baseline = new Map();
  const cleanRuns = new CleanRuns(work, baseline);
  await runBaseline(work, cleanRuns, baseline);
  const checked = await cleanRuns.onNewCode();
  if (!cleanRuns.builds || !hasFailure(baseline)) return { baseline, cleanRuns, checked };

  // The new code was given a build, and the old code may have failed only for want of one.
  await runBaseline(work, cleanRuns, baseline);
  const judged = checked.map(({ check, run }) => ({
    check,
    run: run.failure === null ? run : judgeCheck(run, baseline.get(checkKey(check)), work),
  }));
  return { baseline, cleanRuns, checked: judged };
}

async function runBaseline({ contract }: Work, cleanRuns: CleanRuns, baseline: Baseline): Promise<void> {
  for (const { check, run } of await cleanRuns.onOldCode(contract.checks))
    baseline.set(checkKey(check), { ...run, wrote: null });
}

/** All the checks run again, since one may build what the next one runs. */
async function retryFailures(work: Work, { baseline, checked, cleanRuns }: Omit<Runs, 'flaky'>) {
  let again: Checked[] | undefined;
  const retried = await retryNewFailures(checked, baseline, knownFailuresOf(work), async ({ check, run }) => {
    again ??= await cleanRuns.run('Again, in case it is flaky', new Map(), work.contract.checks);
    return again.find((one) => one.check === check)?.run ?? run;
  });

  const latest = checked.map((first) => retried.find(({ check }) => check === first.check) ?? first);
  return { checked: latest, flaky: failedThenPassed(checked, latest) };
}

const hasFailure = (baseline: Baseline) => [...baseline.values()].some(({ failure }) => failure !== null);

const outcomesOf = (baseline: Baseline) =>
  JSON.stringify([...baseline.values()].map((run) => [run.exitCode, tallyOf(run), failingTests(run).sort()]));

interface SortedIgnoredFiles {
  /** Dependencies, `.env` files, and what the configuration's `ignore` names. */
  usual: IgnoredFiles;
  others: IgnoredFiles;
  hasBuildOutput: boolean;
}

function sortIgnoredFiles({ snapshot }: Branch): SortedIgnoredFiles {
  const isUnwatched = pathMatcher(snapshot.lens.unwatched);
  const sorted: SortedIgnoredFiles = { usual: new Map(), others: new Map(), hasBuildOutput: false };

  for (const [file, entry] of listIgnoredFiles(snapshot, () => false)) {
    if (entry.kind === 'dependency' || isEnvFile(file) || isUnwatched(file)) sorted.usual.set(file, entry);
    else if (entry.kind === 'other') sorted.others.set(file, entry);
    sorted.hasBuildOutput ||= entry.kind === 'build-output';
  }
  return sorted;
}

function workOf({ keys, ...branch }: Branch, checks: Checks, ignored: SortedIgnoredFiles, withOthers: boolean): Work {
  return {
    ...branch,
    contract: { ...keys, taskType: 'implementation', checks, scope: ['**'], outOfScope: [], expectRed: false },
    current: branch.snapshot,
    isOwn: () => true,
    isAllowedTestChange: () => false,
    rewrittenByChecks: [],
    ignored: ignoredFiles(branch.clean, new Map([...ignored.usual, ...(withOthers ? ignored.others : [])])),
    hasBuildOutput: ignored.hasBuildOutput,
    outsidePatch: [],
    holdouts: new Map(),
  };
}
