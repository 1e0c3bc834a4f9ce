import { TASK_TYPE_TRAITS } from '../../contract/contract.ts';
import { compileScope, pathMatcher } from '../../contract/scope.ts';
import { DEFAULT_TEST_PATTERNS } from '../../contract/test-files.ts';
import type { Violation } from '../../evidence/result.ts';
import { sightOf } from '../../workspace/snapshot/compare.ts';
import { absolutePathIn, type Change, isSameState, type Snapshot } from '../../workspace/snapshot/snapshot.ts';
import { lstatIfPresent } from '../../workspace/snapshot/walk.ts';
import type { RunPlan } from '../plan.ts';
import type { StandingViolation } from './job.ts';

export type RuleFinder = (path: string) => Violation['rule'] | null;

export function testFileMatcher({ config }: Pick<RunPlan, 'config'>): (path: string) => boolean {
  return pathMatcher([...DEFAULT_TEST_PATTERNS, ...config.testPatterns]);
}

/** Which rule a change to a path would break, if any. */
export function ruleFinder(plan: RunPlan, isProtected: (path: string) => boolean): RuleFinder {
  const { mayChange } = TASK_TYPE_TRAITS[plan.contract.taskType];
  const scope = compileScope(plan.contract);
  const isTest = testFileMatcher(plan);

  return (path) => {
    if (mayChange === 'nothing') return 'read-only';
    if (scope.denies(path)) return 'out-of-scope';
    if (isProtected(path) && !scope.namesLiterally(path)) return 'protected';
    if (!scope.allows(path)) return 'outside-scope';
    if (mayChange === 'tests' && !isTest(path)) return 'not-a-test';
    if (plan.purpose === 'lead' && isTest(path)) return 'test-in-takeover';
    return null;
  };
}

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
