import { gitRecords } from './git.ts';

/* What git's index and commits say about each path. */

/** A path's entries in a tree or the index, each as `<mode> <object id> <stage>`. Only a conflict has several. */
export type GitEntries = Map<string, string[]>;

export const objectIdOf = (entry: string): string => entry.slice(entry.indexOf(' ') + 1, entry.lastIndexOf(' '));
export const isSubmoduleEntry = (entry: string): boolean => entry.startsWith('160000');

/** The ids of the file contents that these entries name. A submodule's entry names a commit instead. */
export function blobsOf(entries: string[]): string[] {
  return [...new Set(entries.filter((entry) => !isSubmoduleEntry(entry)).map(objectIdOf))];
}

/** The ids of the empty file, in a SHA-1 and in a SHA-256 repository. */
const EMPTY_BLOBS = [
  'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391',
  '473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813',
];
export const isEmptyEntry = (entry: string): boolean => EMPTY_BLOBS.includes(objectIdOf(entry));

/** The files of a commit below `folder`, by their path from there. */
export async function readCommitEntries(folder: string, commit: string | null): Promise<GitEntries> {
  if (commit === null) return new Map();

  const listing = await gitRecords(['ls-tree', '-r', '-z', commit], { cwd: folder });
  return groupByPath(listing, (fields) => `${fields.slice(0, 6)}${fields.slice(fields.lastIndexOf(' '))} 0`);
}

export async function readIndexEntries(folder: string): Promise<GitEntries> {
  return groupByPath(await gitRecords(['ls-files', '--stage', '-z'], { cwd: folder }), (fields) => fields);
}

function groupByPath(listing: string[], toEntry: (fields: string) => string): GitEntries {
  const entries: GitEntries = new Map();
  for (const record of listing) {
    const tab = record.indexOf('\t');
    const file = record.slice(tab + 1);
    const entry = toEntry(record.slice(0, tab));
    entries.set(file, entries.get(file)?.concat(entry) ?? [entry]);
  }
  return entries;
}

/** The paths whose entries differ, with those of `to`. An empty list is a removal. */
export function differingEntries(from: GitEntries, to: GitEntries): GitEntries {
  const differences: GitEntries = new Map();
  for (const [file, entries] of to) if (entries.join() !== from.get(file)?.join()) differences.set(file, entries);
  for (const file of from.keys()) if (!to.has(file)) differences.set(file, []);
  return differences;
}

/** What git notes on an index entry beside its content. A sparse checkout is made of `skip-worktree` flags. */
export type IndexFlag = 'intent-to-add' | 'assume-unchanged' | 'skip-worktree';

/** The entries that have any flag, by their path from the folder that was asked about. */
export type IndexFlags = [path: string, flags: IndexFlag[]][];

/** `git add --intent-to-add` makes an entry with no content, so without such an entry git need not be asked. */
export async function readIndexFlags(cwd: string, hasEmptyEntry = true): Promise<IndexFlags> {
  const listToAdd = ['diff-files', '--ita-invisible-in-index', '--diff-filter=A', '--relative', '--name-only', '-z'];
  const [tagged, toAdd] = await Promise.all([
    gitRecords(['ls-files', '-v', '-z'], { cwd }),
    hasEmptyEntry ? gitRecords(listToAdd, { cwd }) : [],
  ]);

  const flags = new Map<string, IndexFlag[]>(toAdd.map((file) => [file, ['intent-to-add']]));
  const add = (file: string, flag: IndexFlag) => flags.set(file, [...(flags.get(file) ?? []), flag]);
  for (const record of tagged) {
    if (/^[hs]/.test(record)) add(record.slice(2), 'assume-unchanged');
    if (/^[Ss]/.test(record)) add(record.slice(2), 'skip-worktree');
  }
  return [...flags];
}

export async function conflictedFiles(cwd: string): Promise<string[]> {
  const entries = await gitRecords(['ls-files', '--unmerged', '-z'], { cwd });
  return [...new Set(entries.map((entry) => entry.slice(entry.indexOf('\t') + 1)))];
}
