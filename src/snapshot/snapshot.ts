import path from 'node:path';
import type { IndexFlags } from '../git/entries.ts';
import type { GitOperation } from '../git/operation.ts';
import { foldersAbove } from '../system/file-names.ts';
import { relativePath } from '../system/paths.ts';
import type { LayeredMap } from './layered-map.ts';

/** Hooks are recorded under this path wherever they really are, as in a linked worktree. */
export const GIT_HOOKS = '.git/hooks';

const TYPE_BITS = 0o170000;
const LINK_TYPE = 0o120000;

/** One file or symbolic link. A link's content is its target. */
export interface FileState {
  /** The type and permission bits of `st_mode`. */
  mode: number;
  size: number;
  /** SHA-256 of the content. For a file that could not or need not be read, of its size and times instead. */
  hash: string;
  /** The id that git gives the same bytes, by which they are found in a repository. */
  blob?: string;
  /** While these and the size stay the same, so does the content. Absent if the file was written too recently for that. */
  seen?: [mtimeMs: number, ctimeMs: number, inode: number];
  /** HEAD held the same bytes, so this was nobody's uncommitted work. */
  committed?: true;
  ignored?: true;
}

/** The workspace's own repository, or one nested in it. */
export interface RepositoryState {
  /** From the workspace root; empty for its own. */
  folder: string;
  gitDir: string;
  head: string | null;
  /** Where the index differs from HEAD. */
  staged: [path: string, entries: string[]][];
  configurationHash: string;
  /** Null when HEAD is detached. */
  branch: string | null;
  /** These two are absent from the manifests of older releases. */
  gitState?: GitState;
  flags?: IndexFlags;
  /** While HEAD and the index stay the same, these two let a later snapshot list the tracked files without git. */
  indexHash?: string;
  /** HEAD's files that the work tree did not hold byte for byte, with their object ids. */
  unmatched?: [path: string, blob: string][];
}

/** What a repository holds for the user beside its commits and its index. Files are named from the git folder. */
export interface GitState {
  operation: GitOperation | null;
  operationFiles: [name: string, state: FileState][];
  operationRefs: [name: string, object: string][];
  settingFiles: [name: string, state: FileState][];
  branches: [name: string, commit: string][];
  tags: [name: string, object: string][];
  /** Newest first. */
  stashes: string[];
}

/** Which paths a snapshot covers. `retakeSnapshot` covers the same ones, so that the two can be compared. */
export interface Coverage {
  /** Ignore rules from above the workspace and from git's configuration, as patterns from the work tree's root. */
  outerRules: string[];
  ruleFiles: [path: string, text: string][];
  /** The configuration's `ignore` patterns. */
  unwatched: string[];
  /** Ignored folders and caches, which were not entered. */
  skippedFolders: string[];
  /** The tracked or pinned files inside those, which were recorded all the same. */
  pinnedFiles: string[];
}

export interface Snapshot {
  id: string;
  workspace: string;
  /** The path from the work tree's root to the workspace: empty, or ending in a slash. */
  prefix: string;
  hooksFolder: string | null;
  /** By path from the workspace root, with forward slashes. */
  files: LayeredMap<FileState>;
  repositories: RepositoryState[];
  /** Its coverage, under the name that manifests store. */
  lens: Coverage;
  /** The snapshot whose manifest lists every file (this one, or an earlier one), and the paths that may differ from it. */
  base: { id: string; changed: string[] };
}

export interface Change {
  path: string;
  before: FileState | null;
  after: FileState | null;
}

export const isLink = ({ mode }: Pick<FileState, 'mode'>): boolean => (mode & TYPE_BITS) === LINK_TYPE;

export function isSameState(first: FileState | null | undefined, second: FileState | null | undefined): boolean {
  return first?.hash === second?.hash && first?.mode === second?.mode;
}

/** Whether these files of the first snapshot are the same in the second, whose workspace may lie above or below. False if one is missing. */
export function haveSameFiles(first: Snapshot | undefined, second: Snapshot | undefined, files: string[]): boolean {
  if (first === undefined || second === undefined) return false;

  const inSecond = (file: string) => path.posix.join(relativePath(second.workspace, first.workspace), file);
  return files.every((file) => isSameState(first.files.get(file), second.files.get(inSecond(file))));
}

export function reversed<Item extends { before: unknown; after: unknown }>(change: Item): Item {
  return { ...change, before: change.after, after: change.before };
}

export const pathsOf = (items: readonly { path: string }[]): string[] => items.map((item) => item.path);

export const isIgnored = ({ before, after }: Change): boolean => (before ?? after)?.ignored === true;

export function absolutePathIn({ workspace, hooksFolder }: Pick<Snapshot, 'workspace' | 'hooksFolder'>, file: string) {
  const isHook = hooksFolder !== null && file.startsWith(`${GIT_HOOKS}/`);
  return isHook ? path.join(hooksFolder, file.slice(GIT_HOOKS.length)) : path.join(workspace, file);
}

export function ownRepository(snapshot: Snapshot): RepositoryState | undefined {
  return snapshot.repositories.find(({ folder }) => folder === '');
}

/** The innermost repository that holds `file`. */
export function repositoryOf<Repository extends { folder: string }>(repositories: readonly Repository[], file: string) {
  if (repositories.length === 1 && repositories[0]?.folder === '') return repositories[0];

  for (const folder of [...foldersAbove(file), '']) {
    const repository = repositories.find((candidate) => candidate.folder === folder);
    if (repository !== undefined) return repository;
  }
  return undefined;
}
