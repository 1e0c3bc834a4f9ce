import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { sandbox } from '../support/sandbox.js';

/** Puts the machine's bubblewrap on a test project's PATH. Throws if there is none: these tests are never skipped. */
export function withBubblewrap(box) {
  const bwrap = execFileSync('sh', ['-c', 'command -v bwrap || echo "Install bubblewrap." >&2'], { encoding: 'utf8' });
  fs.symlinkSync(fs.realpathSync(bwrap.trim() || '/bwrap-is-not-installed'), path.join(box.bin, 'bwrap'));
  return box;
}

/** A project whose confined programs can still send the test signals. */
export function confined({ rules = {}, ...options } = {}) {
  const box = withBubblewrap(sandbox(options));
  box.configure({ sandbox: { ...rules, write: [box.signals, ...(rules.write ?? [])] } });
  return box;
}

/** For a worker's or a check's script: `tried(() => …)` is what that gave, or its error's code. */
export const TRIED = `const tried = (action) => { try { return action() ?? 'done'; } catch (error) { return error.code ?? 'failed'; } };
const read = (file) => tried(() => fs.readFileSync(file, 'utf8'));
const put = (file) => tried(() => fs.writeFileSync(file, 'x'));`;

/** The processes on this machine with `word` in their command line. Their pids inside a sandbox mean nothing outside. */
export const processesWith = (word) =>
  execFileSync('ps', ['-A', '-ww', '-o', 'stat=,args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(word) && !line.startsWith('Z'));
