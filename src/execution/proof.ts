import type { IgnoredFiles } from '../checkout/ignored-files.ts';
import { stillStanding } from '../checkout/outside-patch.ts';
import { knownFailuresOf } from '../checks/known-failures.ts';
import type { Check } from '../contract/contract.ts';
import { isProofOn } from '../job/plan.ts';
import {
  type Checked,
  CleanRuns,
  cachedRun,
  cacheRun,
  checkKey,
  completeBaseline,
  failedThenPassed,
  judgeCheck,
  outcomeOf,
  prove,
  retryNewFailures,
  runFurtherChecks,
} from '../proof/index.ts';
import { pathsOf, type Snapshot } from '../snapshot/snapshot.ts';
import { isWorthProving } from '../verdict/verdict.ts';
import { fingerprint } from './baseline.ts';
import { checkRunner, recordChecks } from './checks.ts';
import { recordCheckChanges } from './compare.ts';
import { type IgnoredAfterWorker, listIgnored } from './ignored-files.ts';
import type { OpenExecution } from './launcher.ts';

import { type ProofStart, saveBaseline } from './start-proof.ts';
import { workOf } from './work.ts';

/** The workspace after the worker. `ignored` is undefined if the run has no worker or no proof. */
interface AfterWorker {
  after: Snapshot;
  ignored: IgnoredAfterWorker | undefined;
}

/** Runs the checks in the workspace, and then whatever further runs the proof or the contract asks for. */
export async function recordChecksAndProof(
  execution: OpenExecution,
  start: ProofStart,
  afterWorker: AfterWorker,
): Promise<void> {
  const { job, host, journal, checkout } = execution;
  const { after } = afterWorker;
  if (start.known === null) return recordChecksWithoutProof(execution, start, after);

  const { baseline, ignored } = start.known;
  const judged = ({ check, run }: Checked) => ({
    check,
    run: judgeCheck(run, baseline.get(checkKey(check)), job.plan),
  });
  const firstRuns = await recordChecks(execution, judged);
  const runAgain = ({ check }: Checked) => checkRunner(execution)(check, checkout, 'Again, in case it is flaky');
  const retried = await retryNewFailures(firstRuns.map(judged), baseline, knownFailuresOf(job.plan), runAgain);
  const lastRuns = firstRuns.map((first) => retried.find(({ check }) => check === first.check) ?? first);
  const current = await recordCheckChanges(execution, after);
  if (host.cancel?.aborted) return;

  const outsidePatch = afterWorker.ignored?.outsidePatch ?? stillStanding(job.earlierProof.outsidePatch, ignored);
  const work = await workOf(execution, start, { after, current, ignored, outsidePatch });
  const cleanRuns = new CleanRuns(work, baseline);
  const cached = (check: Check) => cachedRun(fingerprint(execution, { snapshot: after, ignored }, work.changes), check);
  await completeBaseline(baseline, lastRuns, { work, cleanRuns, cached });
  saveBaseline(execution, start.before, baseline);

  const checked = lastRuns.map(judged);
  const earlierRuns = updateCache(execution, lastRuns, {
    after,
    current,
    ignored: afterWorker.ignored?.listed ?? ignored,
  });
  const flaky = failedThenPassed([...earlierRuns, ...firstRuns], checked);
  const outcomes = checked.map(({ run }) => outcomeOf(run));
  journal.record({ checks: outcomes });

  const { red, heldOut, ...proof } = await prove(work, { baseline, checked, flaky, cleanRuns });
  journal.record({ proof, red, checks: [...outcomes, ...heldOut] });
}

async function recordChecksWithoutProof(execution: OpenExecution, start: ProofStart, after: Snapshot): Promise<void> {
  const { job, host, journal } = execution;
  const { expectRed, taskType } = job.plan.contract;
  const isBaseline = isProofOn(job.plan) && job.plan.flow?.isBaseline === true;
  const asBaseline = ({ check, run }: Checked) => ({ check, run: judgeCheck(run, run, job.plan) });
  const checked = await recordChecks(execution, isBaseline ? asBaseline : undefined);
  const current = await recordCheckChanges(execution, after);
  if (isBaseline) updateCache(execution, checked, { after, current, ignored: listIgnored(job, current) });

  const isAskedFor = expectRed || start.holdouts.size > 0;
  if (!isAskedFor || host.cancel?.aborted || !isWorthProving(journal.observations, taskType)) return;

  const work = await workOf(execution, start, { after, current, ignored: listIgnored(job, after), outsidePatch: [] });
  const { red, heldOut, holds } = await runFurtherChecks(work, checked);
  journal.record({ red, checks: [...journal.observations.checks, ...heldOut], warnings: holds });
}

/** Caches these runs, as the next task's baseline. Returns what the cache knew of the same checks on the same files. */
function updateCache(
  execution: OpenExecution,
  runs: Checked[],
  { after, current, ignored }: { after: Snapshot; current: Snapshot; ignored: IgnoredFiles },
): Checked[] {
  const wrote = pathsOf(execution.journal.observations.checkChanges);
  const checkedAs = fingerprint(execution, { snapshot: after, ignored });
  const leftAs = wrote.length === 0 ? checkedAs : fingerprint(execution, { snapshot: current, ignored });

  return runs.flatMap(({ check, run }) => {
    if (check.once) return [];

    const earlier = cachedRun(checkedAs, check);
    cacheRun(leftAs, check, { ...run, wrote });
    return earlier === undefined ? [] : { check, run: earlier };
  });
}
