import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { relativePath } from '../../system/paths.ts';
import type { Location } from '../locate.ts';
import { foldersAbove } from '../names.ts';
import { readExcludes, textOf } from '../repository.ts';

export const RULE_FILE = '.gitignore';

/** Git's own matching cannot be used: it reads today's rule files, and a run is judged by those it started with. */
export function createRules(patterns: string[], inherited?: Ignore): Ignore {
  const ignorecase = process.platform === 'darwin' || process.platform === 'win32';
  return ignore({ ignorecase, allowRelativePaths: true })
    .add(inherited ?? [])
    .add(patterns);
}

/** The rules of the file in `folder` (empty, or ending in a slash), reworded to start at the work tree's root. */
export function rootedPatterns(folder: string, text: string): string[] {
  const lines = text.replace(/^\uFEFF/, '').split(/\r?\n/);
  const patterns = lines.filter((line) => line.trim() !== '' && !line.startsWith('#'));
  if (folder === '') return patterns;

  const literalFolder = folder.replace(/[\\*?[\]]/g, '\\$&');
  return patterns.map((line) => {
    const negation = line.startsWith('!') ? '!' : '';
    const pattern = line.slice(negation.length);
    const isAnchored = pattern.trimEnd().slice(0, -1).includes('/');
    return `${negation}/${literalFolder}${isAnchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
  });
}

/** The rules that reach a workspace from outside it. One that is itself ignored would have nothing left to judge. */
export async function readOuterRules(workspace: string, { tree, git }: Location): Promise<string[]> {
  if (git === null) return [];

  const patterns = rootedPatterns('', await readExcludes(tree, git));
  const way = relativePath(tree, workspace);
  if (way === '') return patterns;

  for (const folder of ['', ...[...foldersAbove(way)].reverse().map((above) => `${above}/`)]) {
    patterns.push(...rootedPatterns(folder, textOf(path.join(tree, folder, RULE_FILE))));
  }
  return createRules(patterns).ignores(`${way}/`) ? [] : patterns;
}
