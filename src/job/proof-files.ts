import path from 'node:path';
import type { ChangeOutsidePatch } from '../checkout/outside-patch.ts';
import type { CheckRun } from '../checks/run-check.ts';
import { readOwnJson, writeAtomically } from '../system/files.ts';

/* What a run's proof leaves in its folder for the task's next run. It can be large, so it is not in the journal. */

/** How a check went on the old code. */
export interface BaselineRun extends CheckRun {
  /** The watched files that the checks wrote. Null if it ran in the clean checkout, the old code being gone from the workspace. */
  wrote: string[] | null;
}

interface ProofFiles {
  /** `oldCode` is the id of the task's first snapshot, or of the commit that takes its place. */
  baseline: { oldCode: string; runs: [checkKey: string, run: BaselineRun][] };
  'outside-patch': ChangeOutsidePatch[];
}

export function readProofFile<Name extends keyof ProofFiles>(folder: string, name: Name): ProofFiles[Name] | undefined {
  return readOwnJson(path.join(folder, `${name}.json`));
}

export function writeProofFile<Name extends keyof ProofFiles>(
  folder: string,
  name: Name,
  value: ProofFiles[Name],
): void {
  writeAtomically(path.join(folder, `${name}.json`), JSON.stringify(value), { durable: false });
}

/** The folder with the originals of the ignored files that the run's worker changed. */
export const originalsIn = (folder: string): string => path.join(folder, 'originals');

/** All that is of no more use once the task has ended. */
export const proofFilesIn = (folder: string): string[] => [
  ...['baseline', 'outside-patch'].map((name) => path.join(folder, `${name}.json`)),
  originalsIn(folder),
];

/** What the proof takes over from the task's earlier runs in this workspace. */
export interface EarlierProof {
  baseline: ProofFiles['baseline'] | null;
  outsidePatch: ChangeOutsidePatch[];
  /** The files that its `testing` runs changed, and those that its other runs did. */
  changedByTesting: string[];
  changedByOthers: string[];
}
