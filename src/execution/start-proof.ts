import { isReadOnly } from '../contract/contract.ts';
import type { Job } from '../job/job.ts';
import { isProofOn } from '../job/plan.ts';
import { writeProofFile } from '../job/proof-files.ts';
import { type Baseline, storeHoldouts, type Work } from '../proof/index.ts';
import { changesSinceCommit } from '../snapshot/since-commit.ts';
import type { Change, Snapshot } from '../snapshot/snapshot.ts';
import { changesSinceOrigin } from '../verdict/changes.ts';
import { pathRules } from '../verdict/path-rules.ts';
import { NO_WORKER } from '../workers/worker.ts';
import { runBaseline, type WorkspaceState } from './baseline.ts';
import type { Execution } from './execution.ts';
import { copyIgnoredFiles, listIgnored } from './ignored-files.ts';
import type { OpenExecution } from './launcher.ts';

/** Copying more can take long enough for somebody to wonder. */
const MANY_FILES = 1000;

/** What is known before the worker starts. */
export interface ProofStart {
  before: Snapshot;
  /** Null if the run has no proof. */
  known: { baseline: Baseline; ignored: WorkspaceState['ignored'] } | null;
  holdouts: Work['holdouts'];
}

/** Before the worker: finds or runs the baseline, and keeps what the worker could change unseen. */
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
  saveBaseline(execution, state.snapshot, baseline);

  if (worker.kind !== NO_WORKER) {
    if (state.ignored.size > MANY_FILES) execution.launcher.showActivity('Copying packages to the clean checkout');
    copyIgnoredFiles(job, state.snapshot, state.ignored);
  }
  return { before: state.snapshot, known: { baseline, ignored: state.ignored }, holdouts };
}

/** From the old code to `now`. */
export async function changesSince(job: Job, now: Snapshot, latest: Change[]): Promise<Change[]> {
  const commit = job.plan.flow?.proofBase;
  if (commit === undefined) return changesSinceOrigin(job.earlierWork, latest, now, job);

  const { isAgentctlFile } = pathRules(job, [now]);
  return (await changesSinceCommit(now, commit)).filter(({ path }) => !isAgentctlFile(path));
}

const oldCodeOf = ({ plan, earlierWork }: Job, before: Snapshot) =>
  plan.flow?.proofBase ?? earlierWork.origin?.snapshot ?? before.id;

export function saveBaseline({ job, host }: Execution, before: Snapshot, baseline: Baseline): void {
  // A check that was cancelled says nothing about the old code.
  if (baseline.size > 0 && !host.cancel?.aborted)
    writeProofFile(job.folder, 'baseline', { oldCode: oldCodeOf(job, before), runs: [...baseline] });
}
