import path from 'node:path';
import type { IgnoredFiles } from '../checkout/ignored-files.ts';
import type { CheckRun } from '../checks/run-check.ts';
import type { Check } from '../contract/contract.ts';
import { repeatableChecks } from '../contract/contract.ts';
import { type Baseline, cachedRun, cacheRun, checkKey, fingerprintOf } from '../proof/index.ts';
import { compareSnapshots } from '../snapshot/compare.ts';
import { keepCopies, restoreFiles, reversalsOf } from '../snapshot/restore-files.ts';
import { type Change, pathsOf, type Snapshot } from '../snapshot/snapshot.ts';
import { retakeSnapshot } from '../snapshot/take.ts';
import { workChanges } from '../verdict/changes.ts';
import { pathRules } from '../verdict/path-rules.ts';
import { checkRunner, markIfCannotStart } from './checks.ts';
import type { Execution } from './execution.ts';
import { takeFirstSnapshot } from './first-snapshot.ts';
import { listIgnored } from './ignored-files.ts';
import type { OpenExecution } from './launcher.ts';

/** The workspace at one moment, with the files that a snapshot leaves out. */
export interface WorkspaceState {
  snapshot: Snapshot;
  ignored: IgnoredFiles;
}

export function fingerprint({ job, host }: Execution, state: WorkspaceState, without: Change[] = []): string {
  const { isAgentctlFile } = pathRules(job, [state.snapshot]);
  // A check can go otherwise in the sandbox, or under other rules.
  const env = job.plan.sandbox ? { ...host.env, '(sandbox)': JSON.stringify(job.plan.sandbox) } : host.env;
  return fingerprintOf({ ...state, without, env, isAgentctlFile });
}

/**
 * Runs the checks in the workspace before the task's first worker, unless the cache knows how they go there. What they
 * write to watched files is put back. Returns the workspace as the worker will find it.
 */
export async function runBaseline(
  execution: OpenExecution,
  first: WorkspaceState,
): Promise<{ baseline: Baseline; state: WorkspaceState }> {
  const { job, host } = execution;
  const baseline: Baseline = new Map();
  const fresh = new Map<Check, CheckRun>();
  const known = fingerprint(execution, first);

  for (const check of repeatableChecks(job.plan.contract.checks)) {
    const cached = cachedRun(known, check);
    if (cached !== undefined) baseline.set(checkKey(check), cached);
    else if (!host.cancel?.aborted) fresh.set(check, await runOnOldCode(execution, check));
  }
  if (fresh.size === 0) return { baseline, state: first };

  const { snapshot, wrote } = await putBackWrites(execution, first.snapshot);
  const state = { snapshot, ignored: listIgnored(job, snapshot) };
  const now = fingerprint(execution, state);
  for (const [check, run] of fresh) {
    baseline.set(checkKey(check), { ...run, wrote });
    cacheRun(now, check, { ...run, wrote });
  }
  return { baseline, state };
}

async function runOnOldCode(execution: OpenExecution, check: Check): Promise<CheckRun> {
  return markIfCannotStart(execution, await checkRunner(execution)(check, execution.checkout, 'Before the work'));
}

async function putBackWrites({ job, host, journal }: Execution, first: Snapshot) {
  const now = await retakeSnapshot(first, undefined, { mayBeBroken: true });
  const context = { ...job, sealedFiles: host.sealedFilesNow?.() ?? job.sealedFiles };
  const written = workChanges(first, now, context);
  const isUnchanged =
    compareSnapshots(first, now).length === 0 && now.lens.skippedFolders.join() === first.lens.skippedFolders.join();
  if (isUnchanged) return { snapshot: first, wrote: [] };

  const reversals = await reversalsOf(written, now);
  // An edit that a person made meanwhile looks the same, so a copy is kept.
  const copies = path.join(job.folder, 'put-back');
  journal.record({ snapshots: { beforeBaseline: first.id }, putBackAfterBaseline: { reversals, copies } });
  keepCopies(reversals, copies);
  restoreFiles(now, reversals);
  return { snapshot: await takeFirstSnapshot(job), wrote: pathsOf(written) };
}
