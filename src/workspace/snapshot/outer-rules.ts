import path from 'node:path';
import { textOf } from '../../system/files.ts';
import { relativePath } from '../../system/paths.ts';
import type { Location } from '../locate.ts';
import { foldersAbove } from '../names.ts';
import { readExcludes } from '../repository.ts';
import { createRules, RULE_FILE, rootedPatterns } from './ignore-rules.ts';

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
