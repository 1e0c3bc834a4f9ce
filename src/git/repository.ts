import fs from 'node:fs';
import path from 'node:path';
import { splitRecords } from '../system/file-names.ts';
import { textOf } from '../system/files.ts';
import { sha256 } from '../system/hash.ts';
import { isFolder } from '../system/paths.ts';
import { askGit, git, tryGit } from './git.ts';
import { type GitFolders, locate } from './locate.ts';

/** A path's entries in a tree or the index, each as `<mode> <object id> <stage>`. Only a conflict has several. */
export type Entries = Map<string, string[]>;

export const objectIdOf = (entry: string): string => entry.slice(entry.indexOf(' ') + 1, entry.lastIndexOf(' '));
export const isSubmoduleEntry = (entry: string): boolean => entry.startsWith('160000');

/** The ids of the empty file, in a SHA-1 and in a SHA-256 repository. */
const EMPTY_BLOBS = [
  'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391',
  '473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813',
];
export const isEmptyEntry = (entry: string): boolean => EMPTY_BLOBS.includes(objectIdOf(entry));

/** Null before the first commit. */
export async function readHead(folder: string): Promise<string | null> {
  const head = await resolveRef(folder, 'HEAD');
  // A branch whose ref is damaged looks like one with no commit, until git is asked for its name.
  if (head === null) await readBranch(folder);
  return head;
}

/** Null if there is no such ref. One whose commit is missing is a failure. */
export async function resolveRef(cwd: string, ref: string): Promise<string | null> {
  const commit = await resolveCommit(cwd, ref);
  if (commit !== null) return commit;

  const target = await askGit(['rev-parse', '--quiet', '--verify', ref], { cwd });
  if (target !== null) await git(['cat-file', '-t', target], { cwd });
  return target;
}

/** HEAD, if git can still read every folder of it. Far quicker than listing its files. */
export async function readIntactHead(folder: string): Promise<string | null> {
  const trees = ['rev-list', '--objects', '--no-walk', '--no-object-names', '--filter=blob:none', 'HEAD', '--'];
  return (await tryGit(trees, { cwd: folder }))?.split('\n', 1)[0] || null;
}

export function resolveCommit(folder: string, revision: string): Promise<string | null> {
  return askGit(['rev-parse', '--quiet', '--verify', '--end-of-options', `${revision}^{commit}`], { cwd: folder });
}

/** Throws git's own reason if the folder is in a repository that git cannot use. */
export async function requireWorkingGit(folder: string): Promise<void> {
  const { tree, git: folders } = locate(folder);
  await (folders === null ? refuseDamagedRepository(tree) : readHead(tree));
}

/** For a folder in which no repository was found: throws git's reason if there is one, but it is damaged. */
export async function refuseDamagedRepository(folder: string): Promise<void> {
  const dotGit = path.join(folder, '.git');
  // Agents' sandboxes and hook installers leave a `.git` behind that never was a repository.
  const wasRepository = isFolder(dotGit)
    ? fs.readdirSync(dotGit).includes('objects')
    : textOf(dotGit).startsWith('gitdir:');

  if (wasRepository) await git(['rev-parse', '--git-dir'], { cwd: folder });
  else if (path.dirname(folder) !== folder) await refuseDamagedRepository(path.dirname(folder));
}

/** The files of a commit below `folder`, by their path from there. */
export async function readCommitEntries(folder: string, commit: string | null): Promise<Entries> {
  if (commit === null) return new Map();

  const listing = await git(['ls-tree', '-r', '-z', commit], { cwd: folder });
  return groupByPath(listing, (fields) => `${fields.slice(0, 6)}${fields.slice(fields.lastIndexOf(' '))} 0`);
}

export async function readIndexEntries(folder: string): Promise<Entries> {
  return groupByPath(await git(['ls-files', '--stage', '-z'], { cwd: folder }), (fields) => fields);
}

function groupByPath(listing: Buffer, toEntry: (fields: string) => string): Entries {
  const entries: Entries = new Map();
  for (const record of splitRecords(listing)) {
    const tab = record.indexOf('\t');
    const file = record.slice(tab + 1);
    const entry = toEntry(record.slice(0, tab));
    entries.set(file, entries.get(file)?.concat(entry) ?? [entry]);
  }
  return entries;
}

/** The paths whose entries differ, with those of `to`. An empty list is a removal. */
export function differingEntries(from: Entries, to: Entries): Entries {
  const differences: Entries = new Map();
  for (const [file, entries] of to) if (entries.join() !== from.get(file)?.join()) differences.set(file, entries);
  for (const file of from.keys()) if (!to.has(file)) differences.set(file, []);
  return differences;
}

export async function readShortStatus(folder: string, pathspecs: string[] = []): Promise<string> {
  const output = await git(['-c', 'color.status=false', 'status', '--short', '--no-branch', '--', ...pathspecs], {
    cwd: folder,
  });
  return output.toString().trimEnd();
}

/** The branch that HEAD names, which may have no commit yet. Null when HEAD is detached. */
export async function readBranch(folder: string): Promise<string | null> {
  const ref = await askGit(['symbolic-ref', '--quiet', 'HEAD'], { cwd: folder });
  return ref?.startsWith('refs/heads/') ? ref.slice('refs/heads/'.length) : null;
}

/** Enough to tell later whether git's configuration has changed. */
export function hashConfiguration({ gitDir, commonDir }: GitFolders): string {
  const files = [
    path.join(commonDir, 'config'),
    path.join(commonDir, 'info', 'exclude'),
    path.join(commonDir, 'info', 'attributes'),
    path.join(gitDir, 'config.worktree'),
  ];
  return sha256(files.map(textOf).join('\0'));
}
