// For the scripts of test suites that install programs of their own.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** Calls `install` unless the file `stamp` shows that it was done for this `version`. */
export function installOnce(stamp, version, install) {
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === version) return;
  install();
  writeFileSync(stamp, version);
}

/** Ends this process if the program fails. */
export function run(cwd, program, ...args) {
  const shell = program === 'npm' && process.platform === 'win32';
  const { status, error } = spawnSync(program, args, { cwd, shell, stdio: 'inherit' });
  if (status === 0) return;

  console.error(`\`${[path.basename(program), ...args].join(' ')}\` failed in ${cwd}. ${error?.message ?? ''}`);
  process.exit(status ?? 1);
}
