import fs from 'node:fs';
import path from 'node:path';
import { unusedCleanCheckouts } from '../checkout/clean.ts';
import { projectFiles } from '../checkout/clean-files.ts';
import { type IgnoredFile, type IgnoredFiles, listIgnoredFiles, stampNow } from '../checkout/ignored-files.ts';
import { openCheckout } from '../checkout/open.ts';
import {
  type ChangeOutsidePatch,
  copiedAhead,
  findChangesOutsidePatch,
  stillStanding,
  untouchedFiles,
} from '../checkout/outside-patch.ts';
import type { Job } from '../job/job.ts';
import { originalsIn, writeProofFile } from '../job/proof-files.ts';
import { compareSnapshots } from '../snapshot/compare.ts';
import { pathsOf, type Snapshot } from '../snapshot/snapshot.ts';
import { orUndefined } from '../system/errors.ts';
import { toFsPath } from '../system/file-names.ts';
import { readOwnJson, removeTree, writeAtomically } from '../system/files.ts';
import { pathRules } from '../verdict/path-rules.ts';

/* Sees what a worker does to dependencies, build output and other ignored files, which snapshots do not look at. */

/** On disk while the worker runs, so that another process can finish the comparison if this one dies. */
const LISTING_FILE = 'ignored-files.json';

export function listIgnored(job: Job, snapshot: Snapshot): IgnoredFiles {
  const { isAgentctlFile, countsThoughIgnored, isProtected } = pathRules(job, [snapshot]);
  // One that the scope names is part of the work, if the snapshot has it.
  const isWork = (file: string) => snapshot.files.has(file) && countsThoughIgnored(file) && !isProtected(file);
  return listIgnoredFiles(snapshot, (file) => isAgentctlFile(file) || isWork(file));
}

/** Before the worker: lists the ignored files, and brings their copies in the clean checkout up to date. */
export function copyIgnoredFiles(job: Job, snapshot: Snapshot, listed: IgnoredFiles): void {
  writeAtomically(path.join(job.folder, LISTING_FILE), JSON.stringify([...listed]), { durable: false });

  const clean = openCheckout({ kind: 'clean', folder: job.cleanFolder, of: snapshot });
  const ignored = untouchedFiles(clean, listed, stillStanding(job.earlierProof.outsidePatch, listed));
  for (const folder of unusedCleanCheckouts(path.dirname(job.cleanFolder), 0)) orUndefined(() => removeTree(folder));
  if (ignored.size === 0) return;

  const own = [...projectFiles(clean, snapshot.files, snapshot)].map(
    ([file, wanted]) => [file, { ...wanted, canWait: true }] as const,
  );
  clean.fill(new Map([...own, ...copiedAhead(ignored, listed)]));
}

export interface IgnoredAfterWorker {
  listed: IgnoredFiles;
  outsidePatch: ChangeOutsidePatch[];
}

/** After the worker. Undefined if the files were not listed before it. */
export function recordChangesOutsidePatch(job: Job, first: Snapshot, second: Snapshot): IgnoredAfterWorker | undefined {
  const listing = path.join(job.folder, LISTING_FILE);
  const stored = readOwnJson<[string, IgnoredFile][]>(listing);
  if (stored === undefined) return undefined;

  const [before, after] = [new Map(stored), listIgnored(job, second)];
  removeDoubtfulBytecode(second.workspace, before, after, pathsOf(compareSnapshots(first, second)));

  const clean = openCheckout({ kind: 'clean', folder: job.cleanFolder, of: second });
  const listings = { before, after, earlier: stillStanding(job.earlierProof.outsidePatch, before) };
  const found = findChangesOutsidePatch(clean, listings, originalsIn(job.folder));
  // A file that git no longer ignores is in the patch.
  const outsidePatch = found.filter(
    ({ path: file, kind }) => kind !== 'bytecode' && (after.has(file) || !second.files.has(file)),
  );
  writeProofFile(job.folder, 'outside-patch', outsidePatch);
  fs.rmSync(listing);
  return { listed: after, outsidePatch };
}

/**
 * Python runs a file's bytecode in place of the file, if their times agree to the second. A worker can plant some, and
 * the baseline's can outlive a quick edit. Python makes it again from the source.
 */
function removeDoubtfulBytecode(workspace: string, before: IgnoredFiles, after: IgnoredFiles, changed: string[]): void {
  const edited = new Set(changed);
  for (const [file, { kind, stamp }] of after) {
    if (kind !== 'bytecode' || !file.endsWith('.pyc')) continue;

    const source = file.replace(/__pycache__\/([^./]+)[^/]*$/, '$1.py');
    if (before.get(file)?.stamp !== stamp || edited.has(source))
      orUndefined(() => fs.rmSync(toFsPath(path.join(workspace, file))));
  }
}

/** False if the checks have since overwritten them all, as they do a report or a build. */
export function mayAffectChecks(workspace: string, changes: ChangeOutsidePatch[]): boolean {
  return changes.some(
    ({ path: file, kind, isNew, left }) =>
      kind === 'dependency' || isNew || stampNow(path.join(workspace, file)) === left,
  );
}
