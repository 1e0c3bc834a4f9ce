import path from 'node:path';
import glob from 'fast-glob';
import { isFolder } from '../../system/paths.ts';

/** The files that the patterns match, in the order of the patterns. None if `folder` is not a folder. */
export function filesIn(folder: string, ...patterns: string[]): string[] {
  if (!isFolder(folder)) return [];

  const options = { cwd: folder, suppressErrors: true, deep: 5 };
  return patterns.flatMap((pattern) => glob.sync(pattern, options).sort()).map((file) => path.resolve(folder, file));
}
