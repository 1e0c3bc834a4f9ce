import fs from 'node:fs';
import path from 'node:path';
import { isSubmoduleEntry, objectIdOf, readCommitEntries } from '../git/entries.ts';
import { git } from '../git/git.ts';
import { removeTree, temporaryPathIn } from '../system/files.ts';
import { storePath } from '../system/store.ts';
import { storeFile } from './capture.ts';
import { coverageMatcher } from './compare.ts';
import { type Change, type FileState, GIT_HOOKS, ownRepository, repositoryOf, type Snapshot } from './snapshot.ts';

/** How a snapshot differs from a commit, as git would check that out. Ignored files and nested repositories are left out. */
export async function changesSinceCommit(now: Snapshot, commit: string): Promise<Change[]> {
  const entries = await readCommitEntries(now.workspace, commit);
  const isCovered = coverageMatcher(now.lens);
  const sparse = ownRepository(now)?.flags?.filter(([, flags]) => flags.includes('skip-worktree'));
  const notCheckedOut = new Set(sparse?.map(([file]) => file).filter((file) => !now.files.has(file)));
  const isOwn = (file: string) =>
    !file.startsWith(`${GIT_HOOKS}/`) && repositoryOf(now.repositories, file) === ownRepository(now);

  const added = [...now.files].filter(([file, state]) => !entries.has(file) && !state.ignored && isOwn(file));
  const doubtful = [...entries]
    .filter(([file, [entry = '']]) => !isSubmoduleEntry(entry) && now.files.get(file)?.blob !== objectIdOf(entry))
    .map(([file]) => file)
    .filter((file) => isCovered(file) && !notCheckedOut.has(file));

  const old = await checkOut(now, commit, doubtful);
  const edits = doubtful.map(
    (file): Change => ({ path: file, before: old.get(file) ?? null, after: now.files.get(file) ?? null }),
  );
  return [
    ...edits.filter(({ before, after }) => before?.hash !== after?.hash),
    ...added.map(([file, after]) => ({ path: file, before: null, after })),
  ].sort((one, other) => (one.path < other.path ? -1 : 1));
}

/** Stores these files of a commit. Git writes them out, since it knows the line endings and filters that apply. */
async function checkOut({ workspace, prefix }: Snapshot, commit: string, files: string[]) {
  const states = new Map<string, FileState | null>();
  if (files.length === 0) return states;

  const scratch = temporaryPathIn(storePath());
  fs.mkdirSync(scratch, { recursive: true });
  try {
    const options = { cwd: workspace, env: { GIT_INDEX_FILE: path.join(scratch, 'index') } };
    await git(['-c', 'core.splitIndex=false', 'read-tree', commit], options);
    await git(['checkout-index', '-z', '--stdin', `--prefix=${scratch}/files/`], { ...options, input: files });
    for (const file of files) states.set(file, storeFile(path.join(scratch, 'files', prefix, file)));
    return states;
  } finally {
    removeTree(scratch);
  }
}
