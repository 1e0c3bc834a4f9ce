import { CONFIG_FILE } from '../config/file.ts';
import { pathMatcher } from '../contract/scope.ts';
import type { RunPlan } from '../runs/plan.ts';
import { loadSnapshot } from '../snapshot/manifests.ts';
import { type Change, isSameState, type Snapshot } from '../snapshot/snapshot.ts';
import type { Job, StandingViolation } from './job.ts';
import { ruleFinder } from './rules.ts';
import { type Context, pathKinds, workChanges } from './sort-changes.ts';

export interface LeadEdits {
  edits: Change[];
  /** Those of the edits that break the takeover's rule: business source inside the original scope, and no test. */
  violations: StandingViolation[];
}

/** What the lead has edited since the task's last run, leaving out what other runs changed. Nothing, outside a takeover. */
export function leadEditsIn(now: Snapshot, context: Context & Pick<Job, 'background'>): LeadEdits {
  const { plan, background } = context;
  if (plan.takeover === null || background.lastSeen === null) return { edits: [], violations: [] };

  const last = loadSnapshot(background.lastSeen.snapshot);
  const leftByRuns = new Map(background.lastSeen.changesSince.map(({ path, after }) => [path, after]));
  const forbidden = new Set(background.violations.map(({ path }) => path));
  const isLeadsOwn = pathMatcher([CONFIG_FILE, plan.config.contractsDir].filter((entry) => entry !== '.'));

  const edits = workChanges(last, now, context)
    .map((change) =>
      leftByRuns.has(change.path) ? { ...change, before: leftByRuns.get(change.path) ?? null } : change,
    )
    // A file with a standing violation is judged by whether it is back as it was, whoever touches it.
    .filter(({ path, before, after }) => !isSameState(before, after) && !forbidden.has(path) && !isLeadsOwn(path));

  const asLead: RunPlan = {
    ...plan,
    purpose: 'lead',
    contract: { ...plan.contract, ...plan.takeover, taskType: 'implementation' },
  };
  const ruleBrokenBy = ruleFinder(asLead, pathKinds(context, [last, now]).isProtected);
  const violations = edits.flatMap(({ path, before, after }) => {
    const rule = ruleBrokenBy(path);
    return rule === null ? [] : { path, rule, original: before, left: after };
  });
  return { edits, violations };
}
