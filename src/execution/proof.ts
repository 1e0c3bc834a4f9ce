import { CleanCheckout } from '../checkout/clean.ts';
import { type ChangeOutsidePatch, stillStanding, untouchedFiles } from '../checkout/outside-patch.ts';
import { failingTests, knownFailuresOf } from '../checks/known-failures.ts';
import { isReadOnly, repeatableChecks } from '../contract/contract.ts';
import type { Job } from '../job/job.ts';
import { isProofOn } from '../job/plan.ts';
import { writeProofFile } from '../job/proof-files.ts';
import {
  type Baseline,
  type Checked,
  CleanRuns,
  cachedRun,
  cacheRun,
  checkKey,
  completeBaseline,
  judgeCheck,
  outcomeOf,
  prove,
  retryNewFailures,
  runFurtherChecks,
  storeHoldouts,
  type Work,
} from '../proof/index.ts';
import { changesSinceCommit } from '../snapshot/since-commit.ts';
import { type Change, pathsOf, type Snapshot } from '../snapshot/snapshot.ts';
import { changesSinceOrigin } from '../verdict/changes.ts';
import { pathRules } from '../verdict/path-rules.ts';
import { isWorthProving } from '../verdict/verdict.ts';
import { NO_WORKER } from '../workers/worker.ts';
import { fingerprint, runBaseline, type WorkspaceState } from './baseline.ts';
import { checkRunner, recordChecks } from './checks.ts';
import { recordCheckChanges } from './compare.ts';
import { copyIgnoredFiles, type IgnoredAfterWorker, listIgnored, mayAffectChecks } from './ignored-files.ts';
import type { OpenExecution } from './launcher.ts';

/* A run's part in the proof: what it does before its worker, and what it hands to `proof/` afterwards. */

/** What is known before the worker starts. */
export interface ProofStart {
  before: Snapshot;
  /** Null if the run has no proof. */
  known: { baseline: Baseline; ignored: WorkspaceState['ignored'] } | null;
  holdouts: Work['holdouts'];
}

export async function startProof(execution: OpenExecution, first: Snapshot): Promise<ProofStart> {
  const { job, host, checkout } = execution;
  const { contract, worker, flow } = job.plan;
  const { origin } = job.earlierWork;
  const holdouts = storeHoldouts(contract.checks);
  const hasOldCode = !isReadOnly(contract.taskType) || origin !== null || flow?.proofBase !== undefined;
  if (!isProofOn(job.plan) || !checkout.isWorkspace || !hasOldCode) return { before: first, known: null, holdouts };

  host.onStage?.('checking');
  const found = { snapshot: first, ignored: listIgnored(job, first) };
  const isOldCode = flow?.proofBase === undefined ? origin === null : (await changesSince(job, first, [])).length === 0;
  const { baseline, state } =
    isOldCode && worker.kind !== NO_WORKER
      ? await runBaseline(execution, found)
      : { baseline: new Map(), state: found };

  const earlier = job.earlierProof.baseline;
  if (earlier?.oldCode === oldCodeOf(job, state.snapshot))
    for (const [key, run] of earlier.runs) if (!baseline.has(key)) baseline.set(key, run);
  saveBaseline(job, state.snapshot, baseline);

  if (worker.kind !== NO_WORKER) copyIgnoredFiles(job, state.snapshot, state.ignored);
  return { before: state.snapshot, known: { baseline, ignored: state.ignored }, holdouts };
}

/** Runs the checks in the workspace, and then whatever further runs the proof or the contract asks for. */
export async function recordChecksAndProof(
  execution: OpenExecution,
  start: ProofStart,
  after: Snapshot,
  afterWorker: IgnoredAfterWorker | undefined,
): Promise<void> {
  const { job, host, journal, checkout } = execution;
  const { contract } = job.plan;
  const baseline: Baseline = start.known?.baseline ?? new Map();
  const isBaseline = start.known === null && isProofOn(job.plan) && job.plan.flow?.isBaseline === true;
  const judge = ({ check, run }: Checked) =>
    judgeCheck(run, isBaseline ? run : baseline.get(checkKey(check)), job.plan);

  const { asRun, judged } = await recordChecks(execution, start.known || isBaseline ? judge : undefined);
  const runAgain = ({ check }: Checked) => checkRunner(execution)(check, checkout, 'Again, in case it is flaky');
  const retried = host.cancel?.aborted
    ? []
    : await retryNewFailures(judged, baseline, knownFailuresOf(job.plan), runAgain);
  const current = await recordCheckChanges(execution, after);
  if (host.cancel?.aborted) return;

  const wrote = pathsOf(journal.observations.checkChanges);
  const cacheRuns = (leftAs: string, runs: Checked[]) => {
    for (const { check, run } of runs)
      if (repeatableChecks([check]).length > 0) cacheRun(leftAs, check, { ...run, wrote });
  };
  if (isBaseline) cacheRuns(fingerprint(execution, { snapshot: current, ignored: listIgnored(job, current) }), asRun);

  if (start.known === null) {
    const isAskedFor = contract.expectRed || start.holdouts.size > 0;
    if (!isAskedFor || !isWorthProving(journal.observations, contract.taskType)) return;

    const work = await workOf(execution, start, { after, current, ignored: listIgnored(job, after), outsidePatch: [] });
    const { red, heldOut, holds } = await runFurtherChecks({ ...work, hasBuildOutput: false }, judged);
    return journal.record({ red, checks: [...journal.observations.checks, ...heldOut], warnings: holds });
  }

  const { ignored } = start.known;
  const outsidePatch = afterWorker?.outsidePatch ?? stillStanding(job.earlierProof.outsidePatch, ignored);
  const work = await workOf(execution, start, { after, current, ignored, outsidePatch });
  const cleanRuns = new CleanRuns(work, baseline);

  const listed = afterWorker?.listed ?? ignored;
  const oldCode = fingerprint(execution, { snapshot: after, ignored }, work.changes);
  await completeBaseline(baseline, asRun, { work, cleanRuns, cached: (check) => cachedRun(oldCode, check) });
  saveBaseline(job, start.before, baseline);

  const lastRuns = asRun.map((one) => retried.find(({ check }) => check === one.check) ?? one);
  const checked = lastRuns.map((one) => ({ check: one.check, run: judge(one) }));
  const newCode = fingerprint(execution, { snapshot: after, ignored: listed });
  const flaky = checked.flatMap(({ check, run }, index) => {
    const failedEarlier = [cachedRun(newCode, check), asRun[index]?.run].flatMap((earlier) =>
      earlier ? failingTests(earlier) : [],
    );
    return run.failure === null ? failedEarlier.filter((name) => !failingTests(run).includes(name)) : [];
  });

  const leftAs = wrote.length === 0 ? newCode : fingerprint(execution, { snapshot: current, ignored: listed });
  cacheRuns(leftAs, lastRuns);

  const outcomes = checked.map(({ run }) => outcomeOf(run));
  journal.record({ checks: outcomes });
  const { red, heldOut, ...proof } = await prove(work, { baseline, checked, flaky, cleanRuns });
  journal.record({ proof, red, checks: [...outcomes, ...heldOut] });
}

interface States {
  after: Snapshot;
  current: Snapshot;
  /** As they were before the worker. */
  ignored: WorkspaceState['ignored'];
  outsidePatch: ChangeOutsidePatch[];
}

async function workOf(execution: OpenExecution, { holdouts }: ProofStart, states: States): Promise<Work> {
  const { job, host, journal } = execution;
  const { contract, config, flow, workspace } = job.plan;
  const { after, current, ignored, outsidePatch } = states;
  const { leadEdits, changes: latest, taskFiles, checkChanges } = journal.observations;
  const changes = await changesSince(job, after, [...leadEdits, ...latest]);
  const clean = new CleanCheckout(job.cleanFolder, after);

  const own = new Set(flow?.proofBase === undefined ? taskFiles : pathsOf(changes));
  const isTesting = contract.taskType === 'testing';
  const byTesting = new Set([...job.earlierProof.changedByTesting, ...pathsOf(isTesting ? latest : [])]);
  const byOthers = new Set([...job.earlierProof.changedByOthers, ...pathsOf(isTesting ? [] : latest)]);
  const created = new Set(pathsOf(changes.filter(({ before }) => before === null)));

  return {
    contract,
    config,
    snapshot: after,
    current,
    changes,
    isOwn: (file) => own.has(file),
    isAllowedTestChange: (file) =>
      (byTesting.has(file) && !byOthers.has(file)) || (created.has(file) && !own.has(file)),
    rewrittenByChecks: pathsOf(checkChanges.filter(({ before }) => before !== null)),
    clean,
    ignored: untouchedFiles(clean, ignored, outsidePatch),
    hasBuildOutput: [...ignored.values()].some(({ kind }) => kind === 'build-output'),
    outsidePatch: mayAffectChecks(workspace, outsidePatch) ? outsidePatch : [],
    holdouts,
    async run(...request) {
      host.cancel?.throwIfAborted();
      return checkRunner(execution)(...request);
    },
  };
}

/** From the old code to `now`. */
async function changesSince(job: Job, now: Snapshot, latest: Change[]): Promise<Change[]> {
  const commit = job.plan.flow?.proofBase;
  if (commit === undefined) return changesSinceOrigin(job.earlierWork, latest, now, job);

  const { isAgentctlFile } = pathRules(job, [now]);
  return (await changesSinceCommit(now, commit)).filter(({ path }) => !isAgentctlFile(path));
}

const oldCodeOf = ({ plan, earlierWork }: Job, before: Snapshot) =>
  plan.flow?.proofBase ?? earlierWork.origin?.snapshot ?? before.id;

function saveBaseline(job: Job, before: Snapshot, baseline: Baseline): void {
  if (baseline.size > 0)
    writeProofFile(job.folder, 'baseline', { oldCode: oldCodeOf(job, before), runs: [...baseline] });
}
