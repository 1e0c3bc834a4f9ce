/* The only module of this folder that others import. `prove.ts` lists the steps of the proof. */

export { completeBaseline } from './baseline.ts';
export { type Branch, type BranchProof, checkOutOldCode, proveBranch } from './branch.ts';
export { CleanRuns } from './clean-runs.ts';
export { failedThenPassed, retryNewFailures } from './flaky.ts';
export { judgeCheck } from './judge-check.ts';
export { prove, runFurtherChecks } from './prove.ts';
export { cachedRun, cacheRun, fingerprintOf, RESULT_CACHE } from './result-cache.ts';
export { HELD_OUT_CHECK, storeHoldouts } from './steps/held-out.ts';
export { type Baseline, type Checked, type CheckRunner, checkKey, outcomeOf, type Work } from './work.ts';
