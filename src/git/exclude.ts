import fs from 'node:fs';
import path from 'node:path';
import { hasErrorCode } from '../system/errors.ts';
import { askGit } from './git.ts';
import type { GitFolders } from './locate.ts';

/**
 * Makes git ignore the folder `name` in `workspace`, through the repository's private exclude file if no rule covers it
 * yet. Returns the files in it that a commit could still pick up.
 */
export async function keepOutOfCommits(workspace: string, name: string, { commonDir }: GitFolders): Promise<string[]> {
  const list = async (...flags: string[]) => {
    const listing = await askGit(['ls-files', '-z', '--exclude-standard', ...flags, '--', name], { cwd: workspace });
    return listing?.split('\0').filter((file) => file !== '') ?? [];
  };

  if ((await list('--others')).length > 0) exclude(name, path.join(commonDir, 'info', 'exclude'));
  return list('--cached', '--others');
}

function exclude(pattern: string, file: string): void {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    const rules = fs.readFileSync(file, { encoding: 'utf8', flag: 'a+' });
    if (!rules.split(/\r?\n/).includes(pattern)) fs.appendFileSync(file, `\n${pattern}\n`);
  } catch (error) {
    // Agents' sandboxes keep `.git` read-only.
    if (!hasErrorCode(error, 'EACCES', 'EPERM', 'EROFS')) throw error;
  }
}
