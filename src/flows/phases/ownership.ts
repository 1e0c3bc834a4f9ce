import { uncommittedPaths } from '../../git/commit.ts';
import type { Observations } from '../../job/observations.ts';
import { observationsOf } from '../../runs/stored-run.ts';
import { findSnapshot } from '../../snapshot/manifests.ts';
import { type FileState, isSameState, pathsOf } from '../../snapshot/snapshot.ts';
import { namedByWorker } from '../../verdict/claims.ts';
import { taskOf } from './phase.ts';
import type { PhasePlan, Step } from './plan-files.ts';
import { runsOfPlan } from './step-task.ts';

interface PastRun extends Observations {
  /** Whether it ran for the step in question. */
  isOwn: boolean;
  cycle: number;
}

interface FileOwnership {
  /** What the step changed, and may commit. */
  own: string[];
  /** Somebody's uncommitted work that it changed or wiped. */
  mixed: string[];
  /** What has become uncommitted since the step began through somebody else, or through a check. It passed with the rest, but stays out. */
  leftOut: string[];
}

type Claim = { by: 'step' | 'check' } | { by: 'mixed'; theirs: FileState | null; wipedInCycle: number | null };

/** Whose are the files that are uncommitted now? All the runs of the phase are asked, oldest first. */
export async function stepOwnership(plan: PhasePlan, step: Step): Promise<FileOwnership> {
  const { taskId } = taskOf(plan, step);
  const runs = runsOfPlan(plan).map((run) => ({
    ...withoutUsersEdits(observationsOf(run.id), plan.root),
    isOwn: run.taskId === taskId,
    cycle: run.cycle,
  }));
  const latest = findSnapshot(runs.findLast(({ isOwn }) => isOwn)?.snapshots.last ?? '');
  const uncommittedNow = await uncommittedPaths(plan.root);

  const claims = new Map<string, Claim>();
  for (const run of runs) addClaims(claims, run);

  const own = runs.filter(({ isOwn, uncommitted }) => isOwn && uncommitted !== null);
  const atFirst = new Set(own[0]?.uncommitted);
  const isMixed = (path: string, claim: Claim) =>
    claim.by === 'mixed' &&
    !isSameState(latest?.files.get(path), claim.theirs) &&
    (uncommittedNow.has(path) || claim.wipedInCycle === own.at(-1)?.cycle);

  return {
    own: [...uncommittedNow].filter((path) => claims.get(path)?.by === 'step'),
    mixed: [...claims].filter(([path, claim]) => isMixed(path, claim)).map(([path]) => path),
    leftOut: [...uncommittedNow].filter((path) => !atFirst.has(path) && claims.get(path)?.by !== 'step'),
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

/** A violation that the worker did not name may be the user's edit. Once allowed it stays, but is not the step's to commit. */
function withoutUsersEdits(observations: Observations, root: string): Observations {
  const violations = new Set(pathsOf(observations.violations));
  if (violations.size === 0) return observations;

  const isNamed = namedByWorker(observations, root);
  const changes = observations.changes.filter((change) => !violations.has(change.path) || isNamed(change));
  return { ...observations, changes };
}
