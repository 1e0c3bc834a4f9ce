import fs from 'node:fs';
import path from 'node:path';
import { LONG_AGO } from '../checkout/clean-files.ts';
import { kindOfFolder } from '../checkout/ignored-files.ts';
import { compileScope } from '../contract/scope.ts';
import type { Baseline } from '../proof/index.ts';
import { isBelowAny } from '../snapshot/compare.ts';
import { findSnapshot } from '../snapshot/manifests.ts';
import { keepCopies, restoreFiles, reversalsOf } from '../snapshot/restore-files.ts';
import { type Change, isLink, pathsOf, type Snapshot } from '../snapshot/snapshot.ts';
import { unlessGone } from '../snapshot/walk.ts';
import { foldersAbove, readFolder, toFsPath } from '../system/file-names.ts';
import { listSome } from '../system/text.ts';
import { workChanges } from '../verdict/changes.ts';
import { pathRules } from '../verdict/path-rules.ts';
import type { Execution } from './execution.ts';

/*
 * A worker that runs the checks writes what they write, such as a build folder that git does not ignore. That is no part of
 * its change. It is put back, so the worker cannot plant anything there either, and the checks make it again.
 */

/** Returns whether anything was put back. */
export async function putBackCheckOutput(execution: Execution, baseline: Baseline, before: Snapshot, now: Snapshot) {
  const { job, journal } = execution;
  const written = new Set([...baseline.values()].flatMap(({ wrote }) => wrote ?? []));
  if (written.size === 0) return false;

  const origin = findSnapshot(job.earlierWork.origin?.snapshot ?? '') ?? before;
  const { created, named, marked } = outputFolders(written, origin, now);
  const { mayChange, isProtected } = pathRules(job, [before, now]);
  const { namesLiterally } = compileScope(job.plan.contract);

  const isBuilt = (file: string) => isBelowAny(marked, file) || (written.has(file) && isBelowAny(named, file));
  const mayBeOutput = (file: string) => written.has(file) || isBelowAny(created, file) || isBelowAny(named, file);
  // Within the scope, a file that the checks also write may well be the work, as under a formatter.
  const isOutput = ({ path: file }: Change) =>
    !isProtected(file) && !namesLiterally(file) && (isBuilt(file) || (!mayChange(file) && mayBeOutput(file)));
  const reversals = await reversalsOf(workChanges(before, now, job).filter(isOutput), now);
  if (reversals.length === 0) return false;

  // An edit that a person made meanwhile looks the same, so a copy is kept.
  const copies = path.join(job.folder, 'check-output');
  const kept = keepCopies(reversals, copies).filter((file) => !isBuilt(file));
  restoreFiles(now, reversals);
  for (const { path: file, after } of reversals) {
    if (after !== null && !isLink(after) && isBuilt(file))
      fs.utimesSync(toFsPath(path.join(now.workspace, file)), LONG_AGO, LONG_AGO);
  }

  const message = `The checks write these too, so they are no part of the change, and were put back: ${listSome(kept)}. A copy is in ${copies}`;
  journal.record({
    ignoredFiles: [...journal.observations.ignoredFiles, ...pathsOf(reversals)],
    warnings: kept.length > 0 ? [{ code: 'CHECK_OUTPUT_PUT_BACK', message }] : [],
  });
  return true;
}

/**
 * Of the folders around what the checks wrote: those that were `created` since the task began, and those without a tracked
 * file that are `named` as build folders are, or that a build tool has `marked` as its own.
 */
function outputFolders(written: Set<string>, origin: Snapshot, now: Snapshot) {
  const foldersOf = (files: Iterable<string>) => new Set([...files].flatMap((file) => [...foldersAbove(file)]));
  const existing = foldersOf(origin.files.keys());
  const tracked = foldersOf(origin.files.keys().filter((file) => origin.files.get(file)?.blob !== undefined));
  const around = [...foldersOf(written)].filter((folder) => !tracked.has(folder));

  const namesIn = (folder: string) => unlessGone(() => readFolder(path.join(now.workspace, folder))) ?? [];
  // A build in the source's own folder leaves its marks there too.
  const isMarked = (names: string[]) =>
    kindOfFolder('', names, null) === 'build-output' && !names.includes('CMakeLists.txt');
  return {
    created: new Set(around.filter((folder) => !existing.has(folder))),
    named: new Set(around.filter((folder) => kindOfFolder(path.posix.basename(folder), [], null) === 'build-output')),
    marked: new Set(around.filter((folder) => isMarked(namesIn(folder)))),
  };
}
