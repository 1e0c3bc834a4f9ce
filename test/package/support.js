import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import { ROOT, sandbox } from '../support/sandbox.js';

/** A sandbox whose repository is a bare clone of the checkout as it stands: no dependencies and no build output. */
export async function bareClone() {
  const box = sandbox({ files: {}, commit: false });
  await copyCheckoutInto(box);
  return box;
}

export async function copyCheckoutInto(box) {
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: ROOT,
  });

  for (const file of stdout.split('\0')) {
    if (file !== '' && fs.existsSync(path.join(ROOT, file))) fs.cpSync(path.join(ROOT, file), box.path(file));
  }
  box.commit();

  expect([box.has('dist'), box.has('node_modules')]).toEqual([false, false]);
}

/** npm with this machine's settings, but without the checkout's tools on PATH. Rejects if it fails. */
export function npm(cwd, ...args) {
  const folders = process.env.PATH.split(path.delimiter).filter((folder) => path.basename(folder) !== '.bin');
  const env = { PATH: folders.join(path.delimiter), npm_config_audit: 'false', npm_config_fund: 'false' };
  return execa('npm', args, { cwd, env, stdin: 'ignore' });
}

/** Runs a program in the sandbox's own environment. Rejects if it fails. */
export function runIn(box, cwd, program, ...args) {
  return execa(program, args, { cwd, env: box.env, extendEnv: false, stdin: 'ignore' });
}
