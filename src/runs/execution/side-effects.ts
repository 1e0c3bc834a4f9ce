import { posix } from 'node:path';
import { type Notice, noticesFrom } from '../../system/errors.ts';
import { listSome } from '../../system/text.ts';
import { CACHE_FOLDERS } from '../../workspace/snapshot/caches.ts';
import {
  type Change,
  ownRepository,
  pathsOf,
  type RepositoryState,
  type Snapshot,
} from '../../workspace/snapshot/snapshot.ts';
import type { Background } from './job.ts';

/** What changed beside the files that are judged. `outside` are the paths that changed around the workspace. */
export function sideEffects(before: Snapshot, after: Snapshot, ignored: Change[], outside: string[]): Notice[] {
  const [skipped, remaining] = [new Set(before.lens.skippedFolders), new Set(after.lens.skippedFolders)];
  const vanished = [...skipped].filter((folder) => !remaining.has(folder));
  const haveRulesChanged = JSON.stringify(before.lens.ruleFiles) !== JSON.stringify(after.lens.ruleFiles);
  const hidden = [...remaining].filter((folder) => !skipped.has(folder) && !CACHE_FOLDERS.has(posix.basename(folder)));

  return [
    ...repositoryChanges(ownRepository(before), ownRepository(after)),
    ...noticesFrom({
      IGNORED_FILE_CHANGED: ignored.length > 0 && `Git-ignored files changed: ${listSome(pathsOf(ignored))}.`,
      IGNORED_FOLDER_REMOVED:
        vanished.length > 0 && `Ignored folders are gone, and agentctl has no copy: ${listSome(vanished)}.`,
      NEWLY_IGNORED:
        haveRulesChanged &&
        hidden.length > 0 &&
        `The worker changed the ignore rules, and nothing in these folders was judged: ${listSome(hidden)}.`,
      CHANGED_OUTSIDE_WORKSPACE:
        outside.length > 0 && `These changed outside the workspace, where nothing is judged: ${listSome(outside)}.`,
    }),
  ];
}

function repositoryChanges(was: RepositoryState | undefined, is: RepositoryState | undefined): Notice[] {
  if (was === undefined || is === undefined) return [];

  const place = ({ head, branch }: RepositoryState) => `${head?.slice(0, 12) ?? 'no commit'} (${branch ?? 'detached'})`;
  const hasStashChanged = was.stashListHash !== undefined && was.stashListHash !== is.stashListHash;
  return noticesFrom({
    HEAD_MOVED: place(was) !== place(is) && `HEAD moved from ${place(was)} to ${place(is)}.`,
    STASH_CHANGED: hasStashChanged && 'The stash changed. See `git stash list`.',
    GIT_CONFIG_CHANGED: was.configurationHash !== is.configurationHash && "The repository's git configuration changed.",
  });
}

/** Somebody's uncommitted work that a run deleted, reset or unstaged. Being in scope does not make that harmless. */
export function lostWorkWarning(
  changes: Change[],
  snapshots: { before: Snapshot; after: Snapshot },
  { timeline }: Background,
): Notice[] {
  const [was, is] = [ownRepository(snapshots.before), ownRepository(snapshots.after)];
  if (was === undefined) return [];

  const hasCommitted = was.head !== is?.head;
  const ownWork = new Set(pathsOf(timeline.filter(({ isOwn }) => isOwn)));
  const wiped = changes.filter(
    ({ before, after }) => before && !before.committed && (!after || (after.committed && !hasCommitted)),
  );

  const stillStaged = new Set(is?.staged.map(([path]) => path));
  const unstaged = hasCommitted ? [] : was.staged.map(([path]) => path).filter((path) => !stillStaged.has(path));

  const lost = [...new Set([...pathsOf(wiped), ...unstaged])].filter((path) => !ownWork.has(path)).sort();
  return noticesFrom({
    UNCOMMITTED_WORK_LOST:
      lost.length > 0 &&
      `Work that was not committed has been lost: ${listSome(lost)}. \`agentctl undo\` with this run's id brings it back.`,
  });
}
