import fs from 'node:fs';
import path from 'node:path';
import { usageError } from '../system/errors.ts';
import { inRealFolder, isFolder } from '../system/paths.ts';
import { CONTRACT_SUFFIX } from './contract.ts';
import { isContractPath } from './names.ts';

interface FoundContract {
  /** Absolute, with the links in its folders resolved. */
  path: string;
  /** Given by its own name, and not through a folder or a glob. */
  named: boolean;
}

/** Each contract once: in the order of the arguments, and within one in natural order (`d2` before `d10`). */
export async function findContracts(args: string[], cwd: string): Promise<FoundContract[]> {
  const found = new Map<string, boolean>();

  for (const argument of args) {
    const { files, named } = await expand(argument, cwd);
    if (files.length === 0) {
      const hint = `Name a ${CONTRACT_SUFFIX} file, a folder that holds some, or a glob. \`agentctl new "<title>"\` writes one.`;
      throw usageError('CONTRACT_NOT_FOUND', `No contract matches "${argument}".`, hint);
    }

    for (const file of files.map(inRealFolder)) found.set(file, named || found.get(file) === true);
  }
  return Array.from(found, ([file, named]) => ({ path: file, named }));
}

async function expand(argument: string, cwd: string): Promise<{ files: string[]; named: boolean }> {
  if (argument === '') return { files: [], named: false };

  const pattern = argument.replaceAll('\\', '/');
  const literal = [argument, pattern].map((name) => path.resolve(cwd, name)).find((file) => fs.existsSync(file));
  if (literal !== undefined && !isFolder(literal)) return { files: [literal], named: true };

  // A link to a contract counts as one, and `onlyFiles` would leave it out.
  const folder = literal ?? cwd;
  const matches = await globIn(folder, [literal === undefined ? pattern : '**'], { onlyFiles: false });
  const files = matches
    .map((file) => path.resolve(folder, file))
    .filter((file) => isContractPath(file) && !isFolder(file));
  return { files: files.sort(new Intl.Collator('en', { numeric: true }).compare), named: false };
}

/** Paths from `cwd`, outside `node_modules` and `.git`. Links to folders are not followed: they can form a loop. */
export async function globIn(cwd: string, patterns: string[], options: { onlyFiles: boolean }): Promise<string[]> {
  const { default: glob } = await import('fast-glob');
  const ignore = ['**/node_modules/**', '**/.git/**'];
  return glob(patterns, { ...options, cwd, ignore, dot: true, followSymbolicLinks: false, suppressErrors: true });
}
