import fs from 'node:fs';
import { ifPresent, readOwnJson, writeAtomically } from '../../system/files.ts';
import { compareSnapshots } from '../../workspace/snapshot/compare.ts';
import { loadSnapshot, saveSnapshot } from '../../workspace/snapshot/manifests.ts';
import { type Change, isSameState, type Snapshot } from '../../workspace/snapshot/snapshot.ts';
import { retakeSnapshot } from '../../workspace/snapshot/take.ts';
import { hookFile } from './hook-files.ts';

/* The stop hook runs the checks while the worker is still at work. What they write is no more its doing than in step 8. */

/** Runs `checks` on the workspace as `now` shows it, and records what they wrote. Returns how they left it. */
export async function recordingWrites(
  runFolder: string,
  now: Snapshot,
  checks: () => Promise<void>,
): Promise<Snapshot> {
  writeAtomically(hookFile(runFolder, 'unfinishedChecks'), now.id);
  await checks();

  const afterwards = await retakeSnapshot(now);
  const writes = chain(recordedWrites(runFolder), compareSnapshots(now, afterwards));
  writeAtomically(hookFile(runFolder, 'checkWrites'), JSON.stringify(writes));
  fs.rmSync(hookFile(runFolder, 'unfinishedChecks'), { force: true });
  return afterwards;
}

export function haveChecksRunEarly(runFolder: string): boolean {
  return fs.existsSync(hookFile(runFolder, 'checkWrites')) || fs.existsSync(hookFile(runFolder, 'unfinishedChecks'));
}

/** `now`, with each file that is exactly as those checks left it taken back to how they found it. */
export function withoutEarlyWrites(runFolder: string, now: Snapshot): Snapshot {
  // A run that is stopped in the middle of a check leaves no record, but the worker was only waiting by then.
  const unfinished = ifPresent(() => fs.readFileSync(hookFile(runFolder, 'unfinishedChecks'), 'utf8'));
  const latest = unfinished === undefined ? [] : compareSnapshots(loadSnapshot(unfinished), now);
  const writes = chain(recordedWrites(runFolder), latest).filter(({ path, after }) =>
    isSameState(now.files.get(path), after),
  );
  if (writes.length === 0) return now;

  const { id: _, ...contents } = now;
  const files = new Map(now.files);
  for (const { path, before } of writes) {
    if (before === null) files.delete(path);
    else files.set(path, before);
  }
  return saveSnapshot({ ...contents, files });
}

function recordedWrites(runFolder: string): Change[] {
  return readOwnJson<Change[]>(hookFile(runFolder, 'checkWrites')) ?? [];
}

/** Two writes to a file are one, unless the worker changed it in between. */
function chain(earlier: Change[], later: Change[]): Change[] {
  const writes = new Map(earlier.map((write) => [write.path, write]));
  for (const write of later) {
    const first = writes.get(write.path);
    writes.set(
      write.path,
      first && isSameState(first.after, write.before) ? { ...write, before: first.before } : write,
    );
  }
  return [...writes.values()];
}
