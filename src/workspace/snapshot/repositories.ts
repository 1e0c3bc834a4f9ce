import path from 'node:path';
import { isWithin } from '../../system/paths.ts';
import type { GitFolders } from '../locate.ts';
import {
  differingEntries,
  type Entries,
  isSubmoduleEntry,
  objectIdOf,
  readCommitEntries,
  readGitSettings,
  readHead,
  readIndexEntries,
} from '../repository.ts';
import { storeStagedBlobs } from './objects.ts';
import type { RepositoryState } from './snapshot.ts';

/** What git knows of the files in one repository, by their path from the workspace root. */
export interface RepositoryView {
  folder: string;
  state: RepositoryState;
  tracked: Entries;
  /** Empty when the repository cannot be relied on to bring a file back. */
  committed: Entries;
}

/** Reads a repository's HEAD and index, and keeps a copy of what is staged. */
export async function viewRepository(workspace: string, folder: string, git: GitFolders): Promise<RepositoryView> {
  const root = path.join(workspace, folder);
  const readingHead = readHead(root);
  const [head, committed, tracked] = await Promise.all([
    readingHead,
    readingHead.then((commit) => readCommitEntries(root, commit)),
    readIndexEntries(root),
  ]);

  const staged = [...differingEntries(committed, tracked)];
  const stagedFiles = staged.flatMap(([, entries]) => entries).filter((entry) => !isSubmoduleEntry(entry));
  await storeStagedBlobs(git.gitDir, stagedFiles.map(objectIdOf));

  // Deleting the folder of a nested clone takes its history along. A submodule's history lives elsewhere.
  const isSelfContained = folder !== '' && isWithin(root, git.commonDir);
  return {
    folder,
    state: { folder, gitDir: git.commonDir, head, staged, ...readGitSettings(git) },
    tracked: below(folder, tracked),
    committed: isSelfContained ? new Map() : below(folder, committed),
  };
}

function below(folder: string, entries: Entries): Entries {
  return folder === '' ? entries : new Map([...entries].map(([file, value]) => [`${folder}/${file}`, value]));
}
