import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import which from 'which';

const ALWAYS_NEEDED = ['bash', 'git', 'npm', 'sh'];
/** What scripts and toolchains call on their own. Nothing else is on a case's PATH, so no real agent can be found. */
const ORDINARY_TOOLS = `ar as awk basename c++ cat cc chmod cmp cp cut date diff dirname echo env expr false find gmake
  grep gzip head java ld ln ls mkdir mktemp mv npx printf ps python ranlib readlink realpath rm rmdir rustc rustdoc sed
  sleep sort tail tar tee test touch tr true uname uniq wc which xargs`.split(/\s+/);

const locations = new Map();

/** These toolchains live in the real home, and a case has a home of its own. */
export const TOOLCHAIN_ENV = {
  PYENV_ROOT: process.env.PYENV_ROOT ?? path.join(os.homedir(), '.pyenv'),
  PYTHONUSERBASE: process.env.PYTHONUSERBASE ?? path.join(os.homedir(), '.local'),
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup'),
  RUSTUP_AUTO_INSTALL: '0',
};

export function requirePrograms(cases) {
  const needed = new Set([...ALWAYS_NEEDED, ...cases.flatMap(({ needs }) => needs)]);
  const missing = [...needed].filter((name) => locate(name) === null);
  if (missing.length > 0)
    throw new Error(`Not on PATH: ${missing.join(', ')}. Install what is missing, or name other cases to run.`);
}

/** Fills `folder` with a case's programs. Its `bash` appends each script that it is given to `scriptLog`. */
export function installPrograms(folder, needs, scriptLog) {
  fs.mkdirSync(folder);
  for (const name of new Set(['node', ...ALWAYS_NEEDED, ...ORDINARY_TOOLS, ...needs])) {
    const program = name === 'node' ? process.execPath : locate(name);
    if (program !== null && name !== 'bash') fs.symlinkSync(program, path.join(folder, name));
  }

  const log = `if [ "$1" = -c ]; then printf '%s\\0' "$@" >> '${scriptLog}'; fi`;
  fs.writeFileSync(path.join(folder, 'bash'), `#!/bin/sh\n${log}\nexec '${locate('bash')}' "$@"\n`, { mode: 0o755 });
}

function locate(name) {
  if (!locations.has(name)) locations.set(name, which.sync(name, { nothrow: true }));
  return locations.get(name);
}
