import fs from 'node:fs';
import path from 'node:path';
import { loadHistory } from '../attempts/history.ts';
import { isAcceptedOrClosed, taskStatusOf } from '../attempts/task-state.ts';
import { CLEAN_CHECKOUTS, unusedCleanCheckouts } from '../checkout/clean.ts';
import { sparesOlderThan } from '../checkout/spares.ts';
import { artifactName } from '../evidence/artifacts.ts';
import { objectIdOf } from '../git/entries.ts';
import { putBackByHook } from '../job/hook-files.ts';
import { proofFilesIn } from '../job/proof-files.ts';
import { markCollected } from '../ledger/artifacts.ts';
import { allRuns, liveRuns, type RunRecord } from '../ledger/runs.ts';
import { allUndos, readReversal } from '../ledger/undos.ts';
import { RESULT_CACHE } from '../proof/index.ts';
import { recoverAbandonedRuns } from '../runs/abandoned.ts';
import { EVERY_TREE, withExclusiveTree } from '../runs/queue.ts';
import { homeCopyOf, observationsOf } from '../runs/stored-run.ts';
import { appliedChangeOf, appliedPath } from '../runs/worktree/applied.ts';
import { readState } from '../runs/worktree/state.ts';
import { findSnapshot, manifestPath } from '../snapshot/manifests.ts';
import { objectPath } from '../snapshot/objects.ts';
import type { Change, GitState } from '../snapshot/snapshot.ts';
import { sumBy, unique } from '../system/collections.ts';
import { refusal, type Warning } from '../system/errors.ts';
import { ifPresent, removeTree } from '../system/files.ts';
import { homePath, runPath } from '../system/home.ts';
import { isFolder } from '../system/paths.ts';
import { recordPath } from '../system/worktree-folders.ts';
import { endWorktreeNow, worktreePlanOf } from './worktree.ts';

export interface GcOptions {
  olderThanDays: number;
  dryRun?: boolean | undefined;
}

export interface Collected {
  dryRun: boolean;
  snapshots: number;
  objects: number;
  logs: number;
  bytes: number;
  /** Runs that are old enough, but whose task is still open. */
  keptForOpenTasks: number;
  warnings: Warning[];
}

const DAY_MS = 24 * 60 * 60 * 1000;

/**
 * Frees the snapshots and logs of tasks that were accepted or closed long enough ago. It touches only the home.
 * Results, patches and the ledger stay, so those runs still verify, but can no longer be undone.
 */
export async function collectGarbage({ olderThanDays, dryRun = false }: GcOptions): Promise<Collected> {
  await recoverAbandonedRuns();
  if (dryRun) return collect(olderThanDays, true);

  const [live] = liveRuns();
  if (live !== undefined) {
    const hint = `agentctl await ${live.id}`;
    throw refusal('RUNS_ACTIVE', `Run ${live.id} has not ended, and may be about to rely on what gc would free.`, hint);
  }
  return withExclusiveTree(EVERY_TREE, () => collect(olderThanDays, false));
}

async function collect(olderThanDays: number, dryRun: boolean): Promise<Collected> {
  const cutoff = Date.now() - olderThanDays * DAY_MS;
  const runs = allRuns();
  const undos = allUndos();

  const taskRefs = unique(runs.map(({ taskRef }) => taskRef));
  const finished = new Set(taskRefs.filter((taskRef) => wasFinishedBy(taskRef, cutoff)));
  for (const { taskRef, createdAt } of undos) if (Date.parse(createdAt) > cutoff) finished.delete(taskRef);

  const keptRuns = runs.filter(({ taskRef }) => !finished.has(taskRef));
  const oldRuns = runs.filter(({ taskRef }) => finished.has(taskRef));
  const keptUndoIds = undos.filter(({ taskRef }) => !finished.has(taskRef)).map(({ id }) => id);
  // A command that was killed may have left the worktree of a task that it had ended.
  const warnings: Warning[] = [];
  for (const taskRef of dryRun ? [] : taskRefs) warnings.push(...(await endWorktreeNow(loadHistory(taskRef))));
  const savedWork = [
    ...worktreesOf(keptRuns).flatMap((tree) => readState(tree).work),
    ...keptRuns.flatMap(({ id }) => appliedChangeOf(id)?.files ?? []),
  ];

  const needed = neededFiles(keptRuns, keptUndoIds, savedWork);

  const unneededIn = (folder: string) => filesBelow(homePath(folder)).filter((file) => !needed.has(file));
  const snapshots = unneededIn('snapshots').filter((file) => file.endsWith('.json'));
  const objects = unneededIn('objects');
  const homeLogs = oldRuns.map(({ id, contractPath }) => homeCopyOf(id, artifactName(contractPath, 'log')));
  const logs = homeLogs.filter((file) => fs.existsSync(file));

  // These are made again when a run needs them.
  const caches = [
    ...sparesOlderThan(olderThanDays === 0 ? Date.now() : cutoff),
    ...unusedCleanCheckouts(homePath(CLEAN_CHECKOUTS), cutoff),
    ...filesBelow(homePath(RESULT_CACHE)).filter((file) => fs.statSync(file).mtimeMs <= cutoff),
  ];
  const forProof = [
    ...caches,
    ...worktreesOf(oldRuns).map((tree) => recordPath(tree)),
    ...oldRuns.flatMap(({ id }) => [...proofFilesIn(runPath(id)), appliedPath(id)]),
  ];

  const files = [
    ...snapshots,
    ...objects,
    ...logs,
    ...forProof.flatMap((entry) => (isFolder(entry) ? filesBelow(entry) : entry)),
  ];
  const bytes = sumBy(files, (file) => ifPresent(() => fs.statSync(file).size) ?? 0);
  if (!dryRun) {
    for (const run of oldRuns) markCollected(run.id, 'log');
    for (const entry of [...forProof, ...files]) removeTree(entry);
  }

  const keptForOpenTasks = keptRuns.filter(({ createdAt }) => Date.parse(createdAt) <= cutoff).length;
  return {
    dryRun,
    snapshots: snapshots.length,
    objects: objects.length,
    logs: logs.length,
    bytes,
    keptForOpenTasks,
    warnings,
  };
}

function worktreesOf(runs: RunRecord[]): string[] {
  return unique(runs.map(({ taskRef }) => taskRef)).flatMap(
    (taskRef) => worktreePlanOf(loadHistory(taskRef))?.tree ?? [],
  );
}

function wasFinishedBy(taskRef: number, time: number): boolean {
  const history = loadHistory(taskRef);
  return isAcceptedOrClosed(taskStatusOf(history).state) && Date.parse(history.decisions.at(-1)?.at ?? '') <= time;
}

/** The manifests and objects that these runs and undos need. */
function neededFiles(runs: RunRecord[], undoIds: string[], changes: Change[]): Set<string> {
  const observations = runs.map(({ id }) => observationsOf(id));
  const reversals = undoIds.map(readReversal);
  const snapshotIds = new Set(observations.flatMap(({ snapshots }) => Object.values(snapshots)));

  const hashesOf = ({ before, after }: Change) => [before?.hash, after?.hash];
  const names = new Set([
    ...changes.flatMap(hashesOf),
    ...observations.flatMap(({ leadEdits, violations, worktreeStart }) => [
      ...[...leadEdits, ...(worktreeStart?.carried ?? [])].flatMap(hashesOf),
      ...violations.map(({ original }) => original?.hash),
    ]),
    ...reversals.flatMap(({ files, index, repositories }) => [
      ...repositories.flatMap(({ before, after }) => [before, after].flatMap(copiesIn)),
      ...files.flatMap(hashesOf),
      ...index.flatMap(({ before, after }) => [...before, ...after].map(objectIdOf)),
    ]),
  ]);

  const bases = new Set<string>();
  for (const id of snapshotIds) {
    const snapshot = findSnapshot(id);
    bases.add(snapshot?.base.id ?? id);
    for (const [, { hash }] of snapshot?.files ?? []) names.add(hash);
    for (const hash of snapshot?.repositories.flatMap(({ gitState }) => copiesIn(gitState)) ?? []) names.add(hash);
    for (const [, entries] of snapshot?.repositories.flatMap(({ staged }) => staged) ?? [])
      for (const entry of entries) names.add(objectIdOf(entry));
  }
  return new Set([
    ...[...snapshotIds, ...bases].map(manifestPath),
    ...[...names].flatMap((name) => (name === undefined ? [] : objectPath(name))),
    ...runs.flatMap(({ id }) => putBackByHook(runPath(id)).flatMap(({ keptIn }) => keptIn ?? [])),
  ]);
}

function copiesIn(state: GitState | undefined): string[] {
  return [...(state?.operationFiles ?? []), ...(state?.settingFiles ?? [])].map(([, { hash }]) => hash);
}

function filesBelow(folder: string): string[] {
  const entries = ifPresent(() => fs.readdirSync(folder, { recursive: true, withFileTypes: true })) ?? [];
  return entries.filter((entry) => entry.isFile()).map((entry) => path.join(entry.parentPath, entry.name));
}
