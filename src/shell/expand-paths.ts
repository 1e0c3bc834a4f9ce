import fs from 'node:fs';
import path from 'node:path';
import { compileGlob, expandBraces, hasWildcard } from '../contract/glob.ts';
import { CACHE_FOLDERS } from '../snapshot/special-files.ts';
import { orUndefined } from '../system/errors.ts';

/* What a word of a command stands for on the disk. A hook must answer quickly, so the search is bounded. */

/** Stands in a word for a value that only running the script would show. */
export const UNKNOWN = '…';

const LONGEST_PATH = 1024;
const MOST_ENTRIES = 5000;

/** The absolute path that a word names, or null if that is not known. */
export function pathOf(word: string, cwd: string | null): string | null {
  if (word.includes(UNKNOWN) || word.length > LONGEST_PATH || (cwd === null && !path.isAbsolute(word))) return null;

  const file = path.resolve(cwd ?? '', word);
  return file.length > LONGEST_PATH ? null : file;
}

/** `{a,b}` as `a` and `b`. A word with several groups, or a very long one, stays as it is. */
export function alternativesOf(word: string): string[] {
  return (/^[^{]{0,200}\{[^{]{0,200}$/.test(word) && expandBraces(word)) || [word];
}

export function nameMatcher(glob: string): (name: string) => boolean {
  const matches = compileGlob(glob, { bracketsAlwaysChoose: true });
  return (name) => matches([name]);
}

/** The files that a shell would find for an absolute glob. */
export function expandGlob(pattern: string): string[] {
  if (!hasWildcard(pattern)) return [pattern];

  const glob = path.basename(pattern);
  const matches = nameMatcher(glob);
  return expandGlob(path.dirname(pattern))
    .flatMap((folder) => entriesOf(folder).map(({ name }) => ({ folder, name })))
    .filter(({ name }) => matches(name) && (glob.startsWith('.') || !name.startsWith('.')))
    .slice(0, MOST_ENTRIES)
    .map(({ folder, name }) => path.join(folder, name));
}

/** Those nearest to `start` first, without caches and `.git` folders. */
export function filesBelow(start: string): string[] {
  const folders = [start];
  const files: string[] = [];

  for (const folder of folders) {
    if (folders.length + files.length > MOST_ENTRIES) break;
    if (CACHE_FOLDERS.has(path.basename(folder)) || path.basename(folder) === '.git') continue;
    for (const entry of entriesOf(folder)) (entry.isDirectory() ? folders : files).push(path.join(folder, entry.name));
  }
  return files;
}

/** A link is a file, wherever it leads. */
export function kindOf(file: string): 'file' | 'folder' | null {
  return orUndefined(() => (fs.lstatSync(file).isDirectory() ? 'folder' : 'file')) ?? null;
}

/** Empty for a folder that is missing or cannot be read. */
export function entriesOf(folder: string): fs.Dirent[] {
  return orUndefined(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
}
