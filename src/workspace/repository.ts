import path from 'node:path';
import { textOf } from '../system/files.ts';
import { sha256 } from '../system/hash.ts';
import { askGit, git } from './git.ts';
import type { GitFolders } from './locate.ts';
import { splitRecords } from './names.ts';

/** A path's entries in a tree or the index, each as `<mode> <object id> <stage>`. Only a conflict has several. */
export type Entries = Map<string, string[]>;

export const objectIdOf = (entry: string): string => entry.slice(entry.indexOf(' ') + 1, entry.lastIndexOf(' '));
export const isSubmoduleEntry = (entry: string): boolean => entry.startsWith('160000');

/** Null before the first commit. */
export function readHead(folder: string): Promise<string | null> {
  return resolveCommit(folder, 'HEAD');
}

/** HEAD, if git can still read every folder of it. Far quicker than listing its files. */
export async function readIntactHead(folder: string): Promise<string | null> {
  const trees = ['rev-list', '--objects', '--no-walk', '--no-object-names', '--filter=blob:none', 'HEAD', '--'];
  return (await askGit(trees, { cwd: folder }))?.split('\n', 1)[0] || null;
}

export function resolveCommit(folder: string, revision: string): Promise<string | null> {
  return askGit(['rev-parse', '--quiet', '--verify', '--end-of-options', `${revision}^{commit}`], { cwd: folder });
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

/** Enough to tell later whether the configuration, the branch or the stash has changed. */
export function readGitSettings({ gitDir, commonDir }: GitFolders) {
  const files = [
    path.join(commonDir, 'config'),
    path.join(commonDir, 'info', 'exclude'),
    path.join(commonDir, 'info', 'attributes'),
    path.join(gitDir, 'config.worktree'),
  ];

  return {
    configurationHash: sha256(files.map(textOf).join('\0')),
    branch: /^ref: refs\/heads\/(.+)/.exec(textOf(path.join(gitDir, 'HEAD')))?.[1] ?? null,
    stashHash: sha256(textOf(path.join(commonDir, 'logs', 'refs', 'stash'))),
  };
}
