import type { TaskHistory } from '../../attempts/task-state.ts';
import type { RunPlan } from '../../job/plan.ts';
import { findSnapshot } from '../../snapshot/manifests.ts';
import { fetchContents } from '../../snapshot/patch.ts';
import { type Change, GIT_HOOKS, isIgnored, isSameState, pathsOf } from '../../snapshot/snapshot.ts';
import { retakeSnapshot } from '../../snapshot/take.ts';
import { isFolder } from '../../system/paths.ts';
import { changesSinceOrigin } from '../../verdict/changes.ts';
import { stillOpen } from '../../verdict/violations.ts';
import { earlierWorkOf, ruleContextOf } from '../earlier-work.ts';

/**
 * What the task has changed in its worktree, a person's edits there included. What only the checks wrote, and what breaks the
 * contract, is left out. If somebody has deleted the folder, it is what the last run left. Both sides are in the store afterwards.
 */
export async function workInWorktree(plan: RunPlan, history: TaskHistory, end?: number): Promise<Change[]> {
  const earlier = earlierWorkOf(history, plan.workspace, end);
  const last = findSnapshot(earlier.lastSeen?.snapshot ?? earlier.origin?.snapshot ?? '');
  if (earlier.origin === null || last === undefined) return [];

  const now = isFolder(plan.workspace) ? await retakeSnapshot(last) : last;
  const touched = new Set(pathsOf(earlier.timeline.filter(({ isOwn }) => isOwn)));
  const forbidden = new Set(pathsOf(stillOpen(earlier.violations, now)));
  const byChecks = writtenByChecks(earlier.timeline);

  const isByPerson = (change: Change) =>
    !isIgnored(change) && !change.path.startsWith(`${GIT_HOOKS}/`) && !byChecks(change.path, change.after);
  const changes = changesSinceOrigin(earlier, [], now, ruleContextOf(plan)).filter(
    (change) => !forbidden.has(change.path) && (touched.has(change.path) || isByPerson(change)),
  );
  await fetchContents(changes, now);
  return changes;
}

/** Tells whether a file is as the checks or the setup last wrote it. */
export function writtenByChecks(timeline: (Change & { isOwn: boolean })[]) {
  const written = new Map(timeline.filter(({ isOwn }) => !isOwn).map(({ path, after }) => [path, after]));
  return (file: string, state: Change['after']) => written.has(file) && isSameState(written.get(file), state);
}
