import path from 'node:path';
import { listIgnoredFiles } from '../../checkout/ignored-files.ts';
import { isOnlyCopy, keepFiles, keepWholeFolder, MOST_FILES_KEPT } from '../../checkout/kept-files.ts';
import type { Worktree } from '../../checkout/worktree.ts';
import type { Config } from '../../config/config.ts';
import { gitText } from '../../git/git.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { resolveNames } from '../../snapshot/git-state.ts';
import { type FileState, GIT_HOOKS, ownRepository, type Snapshot } from '../../snapshot/snapshot.ts';
import { takeTreeSnapshot } from '../../snapshot/take.ts';
import { lstatIfPresent } from '../../snapshot/walk.ts';
import { groupBy, unique } from '../../system/collections.ts';
import { messageOf, type Warning } from '../../system/errors.ts';
import { homePath } from '../../system/home.ts';
import { relativePath } from '../../system/paths.ts';
import type { writtenByChecks } from './work.ts';

/** What is known of where a worktree's files came from. Paths are from its workspace. */
export interface FileOrigins {
  runs: RunRecord[];
  byChecks: ReturnType<typeof writtenByChecks>;
  /** The ignored files that workers wrote. */
  byWorkers: Set<string>;
  isElsewhere(file: string, state: FileState | undefined): boolean;
  /** False if it was never made to the end. */
  hasRepository: boolean;
}

/** Moves to `kept/` what exists only in the worktree of a task or a phase, and says so. */
export async function keepOnlyCopies(checkout: Worktree, config: Config, origins: FileOrigins): Promise<Warning[]> {
  try {
    const from = { checkout, owner: { id: path.basename(checkout.tree) }, keptFolder: homePath('kept') };
    return keepFiles(from, await findOnlyCopies(checkout, config, origins));
  } catch (error) {
    const message = `The worktree could not be read (${messageOf(error)}), so all of it is kept in ${keepWholeFolder(checkout)}`;
    return [{ code: 'WORKTREE_KEPT', message }];
  }
}

/** The files, and the git folders, that exist nowhere else. Paths are from the worktree's root. */
async function findOnlyCopies(worktree: Worktree, config: Config, origins: FileOrigins): Promise<string[]> {
  const { tree } = worktree;
  const { runs, byChecks, byWorkers, isElsewhere } = origins;
  const prefix = relativePath(tree, worktree.root);
  const inWorkspace = (file: string) => path.posix.relative(prefix, file);
  const now = await takeTreeSnapshot(tree, prefix, config.ignore);

  const own = now.files.keys().filter((file) => !now.files.get(file)?.ignored && !file.startsWith(`${GIT_HOOKS}/`));
  const edits = own.filter((file) => !byChecks(inWorkspace(file), now.files.get(file) ?? null));

  // Such as Yarn's `.pnp.cjs`, which an install writes anew.
  const dependencies = new Set(worktree.copies.dependencies);
  // What is ignored and was written during a run is the setup's or a check's, unless the worker is known to have written it.
  const ignored = [...listIgnoredFiles(now, () => false)]
    .filter(
      ([file, { kind }]) =>
        kind === 'other' && (byWorkers.has(inWorkspace(file)) || !isFromRun(`${tree}/${file}`, runs)),
    )
    .map(([file]) => file)
    .filter((file) => !dependencies.has(file));
  const few = [...groupBy(ignored, (file) => file.split('/')[0]).values()].filter(
    ({ length }) => length <= MOST_FILES_KEPT,
  );

  const files = [...edits, ...few.flat()].filter(
    (file) => !isElsewhere(inWorkspace(file), now.files.get(file)) && isOnlyCopy(worktree, file),
  );
  const nested = now.repositories.filter(({ folder }) => folder !== '').map(({ folder }) => `${folder}/.git`);
  const hasHistory = origins.hasRepository && (await hasOwnCommits(now, worktree));
  return unique([...files, ...nested, ...(hasHistory ? ['.git'] : [])]);
}

function isFromRun(file: string, runs: RunRecord[]): boolean {
  const writtenAt = lstatIfPresent(file)?.ctimeMs ?? 0;
  return runs.some(
    ({ startedAt, finishedAt }) =>
      Date.parse(startedAt ?? '') <= writtenAt && writtenAt <= Date.parse(finishedAt ?? ''),
  );
}

async function hasOwnCommits(now: Snapshot, { tree, repository }: Worktree): Promise<boolean> {
  const { head = null, gitState } = ownRepository(now) ?? {};
  const tags = head === null ? '' : await gitText(['rev-list', '--no-walk', '--tags'], { cwd: tree });
  const tips = unique(
    [
      head ?? [],
      (gitState?.branches ?? []).map(([, commit]) => commit),
      gitState?.stashes ?? [],
      tags.match(/\w+/g) ?? [],
    ].flat(),
  );
  return (await resolveNames(repository, tips)).length < tips.length;
}
