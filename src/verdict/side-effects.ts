import { posix } from 'node:path';
import { GIT_OPERATIONS } from '../git/operation.ts';
import type { EarlierWork } from '../job/job.ts';
import { settingChanges } from '../snapshot/restore-git-state.ts';
import {
  type Change,
  type GitState,
  ownRepository,
  pathsOf,
  type RepositoryState,
  type Snapshot,
} from '../snapshot/snapshot.ts';
import { CACHE_FOLDERS } from '../snapshot/special-files.ts';
import { unique } from '../system/collections.ts';
import { type Warning, warningsFrom } from '../system/errors.ts';
import { listSome } from '../system/text.ts';

/** What changed beside the files that are judged. `outside` are the paths that changed around the workspace. */
export function sideEffectWarnings(before: Snapshot, after: Snapshot, ignored: Change[], outside: string[]): Warning[] {
  const [skipped, remaining] = [new Set(before.lens.skippedFolders), new Set(after.lens.skippedFolders)];
  const vanished = [...skipped].filter((folder) => !remaining.has(folder));
  const haveRulesChanged = JSON.stringify(before.lens.ruleFiles) !== JSON.stringify(after.lens.ruleFiles);
  const hidden = [...remaining].filter((folder) => !skipped.has(folder) && !CACHE_FOLDERS.has(posix.basename(folder)));

  return [
    ...repositoryChanges(ownRepository(before), ownRepository(after)),
    ...warningsFrom({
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

function repositoryChanges(was: RepositoryState | undefined, is: RepositoryState | undefined): Warning[] {
  if (was === undefined || is === undefined) return [];

  const place = ({ head, branch }: RepositoryState) => `${head?.slice(0, 12) ?? 'no commit'} (${branch ?? 'detached'})`;
  const [before, after] = [was.gitState, is.gitState];
  const haveSettingsChanged = before && after && settingChanges({ before, after }).length > 0;
  return warningsFrom({
    HEAD_MOVED: place(was) !== place(is) && `HEAD moved from ${place(was)} to ${place(is)}.`,
    GIT_OPERATION_CHANGED: before && after && operationChange(before, after),
    STASH_CHANGED:
      before && after && before.stashes.join() !== after.stashes.join() && 'The stash changed. See `git stash list`.',
    GIT_CONFIG_CHANGED:
      (haveSettingsChanged || was.configurationHash !== is.configurationHash) &&
      "The repository's git configuration changed.",
  });
}

function operationChange({ operation: was }: GitState, { operation: is }: GitState): string | undefined {
  if (was === is) return undefined;

  const ended = was && `ended ${GIT_OPERATIONS[was].name} that was under way`;
  const begun = is && `left ${GIT_OPERATIONS[is].name} under way`;
  return `The run ${[ended, begun].filter(Boolean).join(', and ')}. \`agentctl undo\` with this run's id takes that back.`;
}

/** Somebody's uncommitted work that a run deleted, reset or unstaged. Being in scope does not make that harmless. */
export function lostWorkWarning(changes: Change[], before: Snapshot, after: Snapshot, earlier: EarlierWork): Warning[] {
  const { timeline, usersFiles } = earlier;
  const [was, is] = [ownRepository(before), ownRepository(after)];
  if (was === undefined) return [];

  const hasCommitted = was.head !== is?.head;
  const ownWork = new Set(pathsOf(timeline.filter(({ isOwn, path }) => isOwn && !usersFiles.includes(path))));
  const wiped = changes.filter((change) => mayLoseWork(change) && (change.after === null || !hasCommitted));

  const stillStaged = new Set(is?.staged.map(([path]) => path));
  const unstaged = hasCommitted ? [] : was.staged.map(([path]) => path).filter((path) => !stillStaged.has(path));

  const lost = unique([...pathsOf(wiped), ...unstaged]).filter((path) => !ownWork.has(path));
  return warningsFrom({
    UNCOMMITTED_WORK_LOST:
      lost.length > 0 &&
      `Work that was not committed has been lost: ${listSome(lost.sort())}. \`agentctl undo\` with this run's id brings it back.`,
  });
}

/** The file held something that no commit has, and is now gone or as committed. */
export function mayLoseWork({ before, after }: Change): boolean {
  return before !== null && !before.committed && (after === null || Boolean(after.committed));
}
