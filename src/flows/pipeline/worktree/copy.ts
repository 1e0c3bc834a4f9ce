import fs from 'node:fs';
import path from 'node:path';
import fastGlob from 'fast-glob';
import { lstatIfPresent } from '../../../snapshot/walk.ts';
import { type Notice, noticesFrom } from '../../../system/errors.ts';
import { isFolder, realPath } from '../../../system/paths.ts';
import { listSome } from '../../../system/text.ts';

/** Copies what the patterns match in the user's checkout and a new worktree lacks. Tracked files stay as committed. */
export async function copyInto(
  worktree: string,
  root: string,
  patterns: string[],
): Promise<{ copied: string[]; warnings: Notice[] }> {
  const copied: string[] = [];
  const unmatched: string[] = [];

  const copy = (file: string): void => {
    const [source, destination] = [path.join(root, file), path.join(worktree, file)];
    const present = lstatIfPresent(destination);
    if (present === undefined) {
      // A link, as `.env` often is, would lead nowhere from here.
      fs.cpSync(realPath(source), destination, {
        recursive: true,
        verbatimSymlinks: true,
        mode: fs.constants.COPYFILE_FICLONE,
      });
      copied.push(file);
    } else if (present.isDirectory() && isFolder(source)) {
      for (const name of fs.readdirSync(source)) if (name !== '.git') copy(path.posix.join(file, name));
    }
  };

  for (const pattern of patterns) {
    const matches = await matchesOf(root, pattern.replace(/\/(\*\*)?$/, ''));
    if (matches.length === 0) unmatched.push(pattern);
    for (const file of matches) copy(file);
  }

  const missing = unmatched.length > 0 && `Nothing in ${root} matches \`pipeline.copy\`: ${listSome(unmatched)}.`;
  return { copied, warnings: noticesFrom({ COPY_MISSING: missing }) };
}

async function matchesOf(root: string, pattern: string): Promise<string[]> {
  if (fs.existsSync(path.join(root, pattern))) return [pattern];

  const options = { cwd: root, dot: true, onlyFiles: false, followSymbolicLinks: false, suppressErrors: true };
  return (await fastGlob(pattern, { ...options, ignore: ['**/.git', '**/.git/**', '**/node_modules/**'] })).sort();
}
