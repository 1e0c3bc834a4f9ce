import { spawnSync } from 'node:child_process';
import path from 'node:path';

export const root = path.join(import.meta.dirname, '..', '..');

/**
 * Runs a program to its end, and ends this script if it fails.
 * Its output goes to standard error, so that `npm pack --json` and `npm run demo -- --json` stay parseable.
 */
export function run(cwd, program, ...args) {
  const shell = program === 'npm' && process.platform === 'win32';
  const { status, error } = spawnSync(program, args, { cwd, shell, stdio: ['ignore', process.stderr, 'inherit'] });
  if (status === 0) return;

  console.error(`\`${[path.basename(program), ...args].join(' ')}\` failed in ${cwd}. ${error?.message ?? ''}`);
  process.exit(status ?? 1);
}
