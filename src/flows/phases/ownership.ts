import type { Observations } from '../../runs/execution/observations.ts';

export interface PastRun extends Pick<Observations, 'changes' | 'checkChanges' | 'uncommitted'> {
  /** Whether it ran for the step in question. */
  isOwn: boolean;
}

export interface Ownership {
  /** What the step changed, and may commit. */
  own: string[];
  /** What it changed on top of somebody's uncommitted edits, which a commit would take along. */
  mixed: string[];
}

/** Whose are the files that are uncommitted `now`? `runs` are those of the whole phase, oldest first. */
export function ownershipOf(runs: PastRun[], now: Set<string>): Ownership {
  const owners = new Map<string, 'step' | 'mixed' | 'check'>();

  for (const { isOwn, changes, checkChanges, uncommitted } of runs) {
    if (uncommitted === null) continue;

    // A file that was clean when a run began has no past.
    const wasDirty = new Set(uncommitted);
    for (const path of owners.keys()) if (!wasDirty.has(path)) owners.delete(path);

    for (const { path } of isOwn ? changes : []) {
      if (!owners.has(path)) owners.set(path, wasDirty.has(path) ? 'mixed' : 'step');
    }
    // What a formatter rewrote is part of the tree that passed. A report that a check wrote is nobody's work.
    for (const { path, before } of checkChanges) {
      if (owners.has(path) || wasDirty.has(path)) continue;
      if (before === null) owners.set(path, 'check');
      else if (isOwn) owners.set(path, 'step');
    }
  }

  const ownedBy = (owner: string) =>
    [...owners]
      .filter(([path, its]) => its === owner && now.has(path))
      .map(([path]) => path)
      .sort();
  return { own: ownedBy('step'), mixed: ownedBy('mixed') };
}
