import { readCommitEntries } from '../git/entries.ts';
import { gitRecords } from '../git/git.ts';
import { readablePatch, readablePatchFromGit } from './patch.ts';
import { type Change, GIT_HOOKS, ownRepository, repositoryOf, type Snapshot } from './snapshot.ts';

/** Keeps the command line within every platform's limit. */
const MOST_NAMED_FILES = 200;

/** How the wanted files of a workspace differ from a commit, untracked ones included, as text for a reader. */
export async function diffAgainstCommit(
  snapshot: Snapshot,
  commit: string | null,
  isWanted: (path: string) => boolean,
  limit: number,
): Promise<string> {
  const committed = await readCommitEntries(snapshot.workspace, commit);
  const isOwn = (path: string) =>
    !path.startsWith(`${GIT_HOOKS}/`) && repositoryOf(snapshot.repositories, path) === ownRepository(snapshot);

  const added = [...snapshot.files]
    .filter(([path, state]) => !committed.has(path) && !state.ignored && isOwn(path) && isWanted(path))
    .map(([path, after]): Change => ({ path, before: null, after }));

  const isEdit = (path: string) => committed.has(path) && isWanted(path);
  const edits = commit === null ? '' : await diffEditedFiles(snapshot.workspace, commit, isEdit, limit);
  return edits + (await readablePatch(added, snapshot, Math.max(0, limit - edits.length)));
}

/** Left to git, which knows the line-ending and filter rules under which a checked-out file is unchanged. */
async function diffEditedFiles(cwd: string, commit: string, isWanted: (path: string) => boolean, limit: number) {
  const diff = ['--literal-pathspecs', 'diff-index', '--no-renames', '--no-ext-diff', '--no-textconv'];
  const counts = await gitRecords([...diff, '--relative', '--numstat', '-z', commit], { cwd });
  const files = counts.map((record) => record.replace(/^[-\d]+\t[-\d]+\t/, '')).filter(isWanted);
  if (files.length === 0) return '';

  const named = files.slice(0, MOST_NAMED_FILES);
  const patch = await readablePatchFromGit([...diff, '-p', commit, '--', ...named], cwd, limit);
  const unnamed = files.length - named.length;
  return unnamed > 0 ? `${patch}[${unnamed} more files not shown]\n` : patch;
}

/** How two commits or trees differ, as text for a reader. */
export function patchBetween(cwd: string, from: string, to: string, limit: number): Promise<string> {
  return readablePatchFromGit(['diff-tree', '-r', '-p', '-M', '--no-ext-diff', '--no-textconv', from, to], cwd, limit);
}
