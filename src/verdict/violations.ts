import { CONFIG_FILE } from '../config/config.ts';
import type { Contract } from '../contract/contract.ts';
import { pathMatcher } from '../contract/scope.ts';
import type { Job, OpenViolation } from '../job/job.ts';
import { coverageMatcher } from '../snapshot/compare.ts';
import { loadSnapshot } from '../snapshot/manifests.ts';
import {
  absolutePathIn,
  type Change,
  GIT_HOOKS,
  isIgnored,
  isSameState,
  pathsOf,
  type Snapshot,
} from '../snapshot/snapshot.ts';
import { isEnvFile } from '../snapshot/special-files.ts';
import { lstatIfPresent } from '../snapshot/walk.ts';
import { type Warning, warningsFrom } from '../system/errors.ts';
import { listSome } from '../system/text.ts';
import { workChanges } from './changes.ts';
import { pathRules, type RuleContext, type RuleFinder } from './path-rules.ts';

/** The violations that are open after these changes: the earlier ones that were not put back, and the new ones. */
export function findViolations(
  earlier: readonly OpenViolation[],
  changes: readonly Change[],
  snapshots: { before: Snapshot; after: Snapshot },
  ruleBrokenBy: RuleFinder,
): OpenViolation[] {
  const inherited = stillOpen(earlier, snapshots.before);
  // Putting such a file back means touching it, which must not be a violation in turn.
  const inheritedPaths = new Set(pathsOf(inherited));

  const added = violationsAmong(changes, (path) => (inheritedPaths.has(path) ? null : ruleBrokenBy(path)));
  const touched = new Map(changes.map(({ path, after }) => [path, { left: after }]));
  const remaining = stillOpen(inherited, snapshots.after);
  return [...remaining.map((violation) => ({ ...violation, ...touched.get(violation.path) })), ...added];
}

/** Those whose file is not back as it was. */
export function stillOpen(violations: readonly OpenViolation[], snapshot: Snapshot): OpenViolation[] {
  const sees = coverageMatcher(snapshot.lens);

  return violations.filter(({ path, original }) => {
    if (sees(path)) return !isSameState(snapshot.files.get(path), original);
    // Ignoring the folder around a forbidden file does not make it go away.
    return original !== null || lstatIfPresent(absolutePathIn(snapshot, path)) !== undefined;
  });
}

/**
 * What the lead has edited since the task's last run, leaving out what other runs changed. Nothing, outside a takeover.
 * The `violations` are those edits that break the takeover's rule: source inside the original scope, and no test.
 * A person is not bound by it, and their secrets and hooks are no part of the work.
 */
export function leadEditsIn(now: Snapshot, context: RuleContext & Pick<Job, 'earlierWork'>) {
  const { plan, earlierWork } = context;
  if (plan.takeover === null || earlierWork.lastSeen === null) return { edits: [], violations: [] };

  const last = loadSnapshot(earlierWork.lastSeen.snapshot);
  const leftByRuns = new Map(earlierWork.lastSeen.changesSince.map(({ path, after }) => [path, after]));
  const forbidden = new Set(pathsOf(earlierWork.violations));
  const isLeadsOwn = pathMatcher([CONFIG_FILE, plan.config.contractsDir].filter((entry) => entry !== '.'));

  const edits = workChanges(last, now, context)
    .map((change) =>
      leftByRuns.has(change.path) ? { ...change, before: leftByRuns.get(change.path) ?? null } : change,
    )
    // A file with an open violation is judged by whether it is back as it was, whoever touches it.
    .filter(({ path, before, after }) => !isSameState(before, after) && !forbidden.has(path) && !isLeadsOwn(path));

  if (plan.recheck?.editedBy !== undefined) return { edits: edits.filter((edit) => !isPrivate(edit)), violations: [] };

  const contract: Contract = { ...plan.contract, ...plan.takeover, taskType: 'implementation' };
  const { ruleBrokenBy } = pathRules({ ...context, plan: { ...plan, purpose: 'lead', contract } }, [last, now]);
  return { edits, violations: violationsAmong(edits, ruleBrokenBy) };
}

const isPrivate = (edit: Change) => isIgnored(edit) || isEnvFile(edit.path) || edit.path.startsWith(`${GIT_HOOKS}/`);

/** Holds work for as long as it has a person's edit to a file that the task's first contract kept a worker from. */
export function holdOnEditsByHand(
  wholeTask: Change[],
  latestEdits: Change[],
  context: RuleContext & Pick<Job, 'earlierWork'>,
): Warning[] {
  const { plan, earlierWork } = context;
  const { origin, editedByHand = [] } = earlierWork;
  const edited = new Set([...editedByHand, ...(plan.recheck?.editedBy === undefined ? [] : pathsOf(latestEdits))]);
  if (origin === null || edited.size === 0) return [];

  const contract: Contract = {
    ...plan.contract,
    scope: origin.scope,
    outOfScope: origin.outOfScope,
    taskType: 'implementation',
  };
  const { mayChange } = pathRules({ ...context, plan: { ...plan, purpose: 'work', contract } });
  const files = pathsOf(wholeTask).filter((file) => edited.has(file) && !mayChange(file));
  return warningsFrom({
    BEYOND_SCOPE:
      files.length > 0 && `Edited by hand beyond the task's scope, and now part of its change: ${listSome(files, 30)}.`,
  });
}

function violationsAmong(changes: readonly Change[], ruleBrokenBy: RuleFinder): OpenViolation[] {
  return changes.flatMap(({ path, before, after }) => {
    const rule = ruleBrokenBy(path);
    return rule === null ? [] : { path, rule, original: before, left: after };
  });
}
