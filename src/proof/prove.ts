import { failingTests } from '../checks/known-failures.ts';
import type { CheckOutcome, CheckRun } from '../checks/run-check.ts';
import type { ProofRecord, RedProof } from '../job/observations.ts';
import { pathsOf } from '../snapshot/snapshot.ts';
import { unique } from '../system/collections.ts';
import { listSome } from '../system/text.ts';
import { redOutcome } from '../verdict/verdict.ts';
import { findWeakening } from '../verdict/weakened-tests.ts';
import { CleanRuns } from './clean-runs.ts';
import { compareRuns } from './compare-runs.ts';
import { type Finding, type Proving, unproved } from './findings.ts';
import { judgeCheck } from './judge-check.ts';
import { sortWork } from './sort-work.ts';
import { provePatchAlone } from './steps/clean-patch.ts';
import { runHeldOutChecks } from './steps/held-out.ts';
import { runOldTests } from './steps/old-tests.ts';
import { runNewTestsOnOldCode } from './steps/red.ts';
import {
  findEmptyRuns,
  findFewerTests,
  findLostTests,
  findUncomparedChanges,
  findUnreachedTests,
} from './steps/tests-that-ran.ts';
import { findRewrittenTests, holdForSigns, judgeWeakening, signsInSource } from './steps/text.ts';
import { summarize } from './summary.ts';
import { type Baseline, type Checked, hasFailed, outcomeOf, type Work, withBaseline } from './work.ts';

type Step = (proving: Proving) => Finding | Promise<Finding>;

/** In order. The first one that fails the work ends the proof, so those that can do that come first. */
const STEPS: Step[] = [
  findLostTests,
  provePatchAlone,
  runNewTestsOnOldCode,
  runHeldOutChecks,
  runOldTests,
  findFewerTests,
  findEmptyRuns,
  findUnreachedTests,
  findUncomparedChanges,
  findRewrittenTests,
];

export interface FurtherRuns {
  red: RedProof | null;
  heldOut: CheckOutcome[];
}

export interface Runs {
  baseline: Baseline;
  /** The checks on the new code, each judged by `judgeCheck`. */
  checked: Checked[];
  /** Tests that have failed and then passed on the new code. */
  flaky: string[];
  cleanRuns: CleanRuns;
}

/** Decides whether the work was done, with as few further runs as that takes. */
export async function prove(work: Work, runs: Runs): Promise<ProofRecord & FurtherRuns> {
  const { baseline, checked, cleanRuns } = runs;
  const comparison = compareRuns(withBaseline(checked, baseline));
  const proving: Proving = { work, baseline, checked, cleanRuns, comparison, sorted: await sortWork(work) };

  const findings: Finding[] = [];
  const isFailed = () => checked.some(hasFailed) || findings.some(failsWork);
  for (const step of STEPS) if (!isFailed()) findings.push(await step(proving));

  const flaky = unique([...runs.flaky, ...checked.flatMap(({ run }) => flakyTests(run))]);
  const signs = signsInSource(proving);
  const weakening = judgeWeakening(await findWeakening(work.changes, work.snapshot, work), proving);
  const isHeldForOldTests = findings.some(({ oldTestsFailing }) => oldTestsFailing !== undefined);
  findings.push(holdForSigns(signs), holdForFlakyTests(flaky), isHeldForOldTests ? {} : weakening.finding);

  const holds = [...new Map(findings.flatMap(({ hold }) => (hold ? [[hold.message, hold] as const] : []))).values()];
  const oldFailing = findings.flatMap(({ oldTestsFailing }) => oldTestsFailing ?? []);
  const { fixed, broken, missing, added, stillFailing, counts } = comparison;

  return {
    shown: {
      summary: summarize(proving, findings, signs.length),
      fixed: fixed?.filter((name) => !oldFailing.includes(name)) ?? null,
      broken: broken && unique([...broken, ...oldFailing]),
      missing,
      added,
      stillFailing,
      flaky,
      testFiles: pathsOf(proving.sorted.tests),
      signs,
      // Without counts, text that looks weaker may mean that fewer tests pass.
      reviewerMayRelease:
        isHeldForOldTests &&
        holds.length === 1 &&
        !findings.some(({ mayHideMore }) => mayHideMore) &&
        (counts !== null || !weakening.finding.hold),
    },
    failure: findings.find(({ failure }) => failure)?.failure ?? null,
    failedBefore: describeEarlierFailures(proving),
    wasFulfilled: !work.contract.expectRed && holds.length === 0 && passedBefore(proving),
    holds,
    warnings: isHeldForOldTests ? [] : weakening.warnings,
    ...furtherRuns(findings),
  };
}

/** What a contract can ask for even with the proof off: `expect_red`, and held-out checks. */
export async function runFurtherChecks(work: Work, checked: Checked[]) {
  const proving = { work, checked, cleanRuns: new CleanRuns(work, new Map()), sorted: await sortWork(work) };
  const findings = [await runNewTestsOnOldCode(proving)];
  if (!findings.some(failsWork)) findings.push(await runHeldOutChecks(proving));
  return { ...furtherRuns(findings), holds: findings.flatMap(({ hold }) => hold ?? []) };
}

function furtherRuns(findings: Finding[]): FurtherRuns {
  return {
    red: findings.find(({ red }) => red)?.red ?? null,
    heldOut: findings.flatMap(({ heldOut = [] }) => heldOut.map(({ run }) => outcomeOf(run))),
  };
}

function failsWork({ failure, heldOut, red }: Finding): boolean {
  return (
    failure !== undefined ||
    heldOut?.some(hasFailed) === true ||
    (red !== undefined && redOutcome({ red }) !== 'proved')
  );
}

const flakyTests = ({ names }: CheckRun) =>
  names?.tests.filter(({ status }) => status === 'flaky').map(({ name }) => name) ?? [];

function holdForFlakyTests(flaky: string[]): Finding {
  if (flaky.length === 0) return {};
  return unproved(
    `These tests failed and then passed on the same code, so they are flaky: ${listSome(flaky)}. Mend them, or see for yourself that the work is not the cause.`,
  );
}

function passedBefore({ baseline, work }: Proving): boolean {
  return baseline.size > 0 && [...baseline.values()].every((run) => judgeCheck(run, run, work).failure === null);
}

/** For the message of a failed check. */
function describeEarlierFailures({ checked, baseline }: Proving): string | null {
  const pairs = withBaseline(checked.filter(hasFailed), baseline).filter(([before]) => before.failure !== null);
  const { stillFailing } = compareRuns(pairs);
  if (stillFailing.length > 0) return `These tests failed before the work too: ${listSome(stillFailing)}.`;
  return pairs.some(([, now]) => failingTests(now).length === 0) ? 'It failed before the work too.' : null;
}
