import { compileScope } from '../contract/scope.ts';
import { loadSnapshot } from '../snapshot/manifests.ts';
import { type Change, type FileState, isSameState, type Snapshot } from '../snapshot/snapshot.ts';
import type { Background } from './job.ts';
import { type Context, workChanges } from './sort-changes.ts';

/**
 * The task's whole diff, from its first snapshot to `now`: what its runs touched, and what a person edited within its
 * first scope. What other tasks and checks did is left out. `latest` are the changes of a run not yet in the timeline.
 */
export function taskChanges(
  { origin, timeline }: Background,
  latest: Change[],
  now: Snapshot,
  context: Context,
): Change[] {
  if (origin === null) return latest;

  const touched = new Set<string>();
  const leftByOthers = new Map<string, FileState | null>();
  for (const { path, after, isOwn } of [...timeline, ...latest.map((change) => ({ ...change, isOwn: true }))]) {
    if (isOwn) touched.add(path);
    else if (!touched.has(path)) leftByOthers.set(path, after);
  }

  const first = loadSnapshot(origin.snapshot);
  const scope = compileScope(origin);
  const differing = workChanges(first, now, context).map(({ path }) => path);

  return [...new Set([...touched, ...differing.filter(scope.allows)])].sort().flatMap((path) => {
    const before = (leftByOthers.has(path) ? leftByOthers.get(path) : first.files.get(path)) ?? null;
    const after = now.files.get(path) ?? null;
    return isSameState(before, after) ? [] : { path, before, after };
  });
}

/** Whatever differs from the task's first snapshot, whoever changed it. */
export function changesSinceOrigin(
  { origin }: Background,
  latest: Change[],
  now: Snapshot,
  context: Context,
): Change[] {
  return origin === null ? latest : workChanges(loadSnapshot(origin.snapshot), now, context);
}
