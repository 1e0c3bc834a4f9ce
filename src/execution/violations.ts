import { sightOf } from '../snapshot/compare.ts';
import { absolutePathIn, type Change, isSameState, type Snapshot } from '../snapshot/snapshot.ts';
import { lstatIfPresent } from '../snapshot/walk.ts';
import type { StandingViolation } from './job.ts';
import type { RuleFinder } from './rules.ts';

/** The violations that stand after these changes: the earlier ones that were not put right, and the new ones. */
export function findViolations(
  earlier: readonly StandingViolation[],
  changes: readonly Change[],
  snapshots: { before: Snapshot; after: Snapshot },
  ruleBrokenBy: RuleFinder,
): StandingViolation[] {
  const inherited = stillStanding(earlier, snapshots.before);
  // Putting such a file back means touching it, which must not be a violation in turn.
  const inheritedPaths = new Set(inherited.map(({ path }) => path));

  const added = changes.flatMap(({ path, before, after }) => {
    const rule = inheritedPaths.has(path) ? null : ruleBrokenBy(path);
    return rule === null ? [] : { path, rule, original: before, left: after };
  });
  const touched = new Map(changes.map(({ path, after }) => [path, { left: after }]));
  return [
    ...stillStanding(inherited, snapshots.after).map((violation) => ({ ...violation, ...touched.get(violation.path) })),
    ...added,
  ];
}

export function stillStanding(violations: readonly StandingViolation[], snapshot: Snapshot): StandingViolation[] {
  const sees = sightOf(snapshot.lens);

  return violations.filter(({ path, original }) => {
    if (sees(path)) return !isSameState(snapshot.files.get(path), original);
    // Ignoring the folder around a forbidden file does not make it go away.
    return original !== null || lstatIfPresent(absolutePathIn(snapshot, path)) !== undefined;
  });
}
