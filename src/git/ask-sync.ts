/* Questions from code that cannot wait for a promise, where a failure of git counts as "no". */
import { spawnSync } from 'node:child_process';
import path from 'node:path';

export const isCommit = (name: string, cwd: string) =>
  succeeds(cwd, 'rev-parse', '--verify', '--quiet', `${name}^{commit}`);
export const isTracked = (file: string, cwd: string) => succeeds(cwd, 'ls-files', '--error-unmatch', '--', file);

export function hasAnyCommit(tree: string, commits: string[]): boolean {
  const args = ['--git-dir', path.join(tree, '.git'), 'cat-file', '--batch-check=%(objecttype)'];
  const { stdout } = spawnSync('git', args, { input: `${commits.join('\n')}\n`, encoding: 'utf8', timeout: 60_000 });
  return /^commit$/m.test(stdout ?? '');
}

function succeeds(cwd: string, ...args: string[]): boolean {
  return spawnSync('git', args, { cwd, stdio: 'ignore', timeout: 5000 }).status === 0;
}
