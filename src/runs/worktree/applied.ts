import fs from 'node:fs';
import path from 'node:path';
import type { Change, Snapshot } from '../../snapshot/snapshot.ts';
import { ifPresent, readOwnJson } from '../../system/files.ts';
import { homePath } from '../../system/home.ts';

/* The record of what accepting a run wrote into the user's workspace. It is in `applying/` until all of it is written. */

export interface AppliedChange extends Pick<Snapshot, 'workspace' | 'hooksFolder'> {
  files: Change[];
}

export const applyingPath = (runId: string, ending = 'json'): string => homePath('applying', `${runId}.${ending}`);
export const appliedPath = (runId: string): string => homePath('applied', `${runId}.json`);

export const appliedChangeOf = (runId: string): AppliedChange | undefined => readOwnJson(appliedPath(runId));

export const runsBeingApplied = (): string[] => runIdsIn('applying');

/** The hashes of what has been applied since a time, or is being applied, by absolute path. Undefined for a removal. */
export function appliedSince(time: number): Map<string, string | undefined> {
  const records = [...runIdsIn('applying').map((id) => applyingPath(id)), ...runIdsIn('applied').map(appliedPath)];
  const changedAt = (record: string) => fs.statSync(record, { throwIfNoEntry: false })?.ctimeMs ?? 0;
  const recent = records
    .filter((record) => changedAt(record) >= time)
    .sort((one, other) => changedAt(one) - changedAt(other));

  return new Map(
    recent
      .flatMap((record) => readOwnJson<AppliedChange>(record) ?? [])
      .flatMap(({ workspace, files }) =>
        files.map((change) => [path.join(workspace, change.path), change.after?.hash] as const),
      ),
  );
}

function runIdsIn(folder: string): string[] {
  const names = ifPresent(() => fs.readdirSync(homePath(folder))) ?? [];
  return names.filter((name) => name.endsWith('.json')).map((name) => path.basename(name, '.json'));
}
