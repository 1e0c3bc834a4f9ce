import type { Observations } from '../../job/observations.ts';
import { type FileState, isSameState } from '../../snapshot/snapshot.ts';

export interface PastRun extends Pick<Observations, 'changes' | 'checkChanges' | 'uncommitted'> {
  /** Whether it ran for the step in question. */
  isOwn: boolean;
  cycle: number;
}

export interface WorkspaceNow {
  uncommitted: Set<string>;
  stateOf(path: string): FileState | undefined;
}

export interface FileOwnership {
  /** What the step changed, and may commit. */
  own: string[];
  /** Somebody's uncommitted work that it changed or wiped. */
  mixed: string[];
  /** What has become uncommitted since the step began through somebody else, or through a check. It passed with the rest, but stays out. */
  leftOut: string[];
}

type Claim = { by: 'step' | 'check' } | { by: 'mixed'; theirs: FileState | null; wipedInCycle: number | null };

/** Whose are the files that are uncommitted now? `runs` are those of the whole phase, oldest first. */
export function ownershipOf(runs: PastRun[], present: WorkspaceNow): FileOwnership {
  const claims = new Map<string, Claim>();
  for (const run of runs) addClaims(claims, run);

  const own = runs.filter(({ isOwn, uncommitted }) => isOwn && uncommitted !== null);
  const atFirst = new Set(own[0]?.uncommitted);
  const isMixed = (path: string, claim: Claim) =>
    claim.by === 'mixed' &&
    !isSameState(present.stateOf(path), claim.theirs) &&
    (present.uncommitted.has(path) || claim.wipedInCycle === own.at(-1)?.cycle);

  return {
    own: [...present.uncommitted].filter((path) => claims.get(path)?.by === 'step'),
    mixed: [...claims].filter(([path, claim]) => isMixed(path, claim)).map(([path]) => path),
    leftOut: [...present.uncommitted].filter((path) => !atFirst.has(path) && claims.get(path)?.by !== 'step'),
  };
}

function addClaims(claims: Map<string, Claim>, { isOwn, cycle, changes, checkChanges, uncommitted }: PastRun): void {
  if (uncommitted === null) return;

  // Earlier claims on a file lapse if it was committed when a run began, unless a run of this cycle had wiped its edits.
  const wasDirty = new Set(uncommitted);
  for (const [path, claim] of claims) {
    if (!wasDirty.has(path) && !(claim.by === 'mixed' && claim.wipedInCycle === cycle)) claims.delete(path);
  }

  for (const { path, before, after } of isOwn ? changes : []) {
    const claim = claims.get(path);
    const theirs = claim?.by === 'mixed' ? claim.theirs : before;
    const wipedInCycle = after === null || after.committed ? cycle : null;

    if (claim === undefined && !wasDirty.has(path)) claims.set(path, { by: 'step' });
    else if (claim === undefined || claim.by === 'mixed') claims.set(path, { by: 'mixed', theirs, wipedInCycle });
  }

  // What a formatter rewrote is part of the tree that passed. A report that a check wrote is nobody's work.
  for (const { path, before } of checkChanges) {
    if (claims.has(path) || wasDirty.has(path)) continue;
    if (before === null) claims.set(path, { by: 'check' });
    else if (isOwn) claims.set(path, { by: 'step' });
  }
}
