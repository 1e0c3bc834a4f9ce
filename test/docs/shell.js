import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { BIN, ROOT, sandbox } from '../support/sandbox.js';

/** A sandbox whose folder is a copy of an example project, and not yet a repository. */
export function copyOfExample(name) {
  const box = sandbox({ files: {}, git: false });
  fs.cpSync(path.join(ROOT, 'examples', name), box.repo, { recursive: true });
  return box;
}

/** Puts `to` in the place of something that a reader would fill in, which must be there. */
export function fillIn(text, from, to) {
  expect(text).toContain(from);
  return text.replaceAll(from, to);
}

/** Types the lines into one shell that has `agentctl` and `npm`. Its standard error joins its output. */
export function startShell(box, script) {
  const npm = process.env.PATH.split(path.delimiter)
    .map((folder) => path.join(folder, 'npm'))
    .find((file) => fs.existsSync(file));
  for (const [name, program] of Object.entries({ agentctl: BIN, npm })) {
    if (!box.has(path.join(box.bin, name))) fs.symlinkSync(program, path.join(box.bin, name));
  }
  Object.assign(box.env, { npm_config_update_notifier: 'false', npm_config_offline: 'true' });
  expect(script, 'An example address must be replaced by one on loopback').not.toMatch(/https?:\/\/(?!127\.0\.0\.1:)/);

  const lines = script.split('\n').filter((line) => /^[^#]/.test(line));
  const record = path.join(fs.mkdtempSync(path.join(box.root, 'shell-')), 'exits');
  const typed = ['exec 2>&1', 'trap : INT', ...lines.flatMap((line) => [line, `echo $? >> '${record}'`])].join('\n');
  const child = spawn('bash', ['-c', typed], {
    cwd: box.repo,
    env: box.env,
    stdio: ['ignore', 'pipe', 'ignore'],
    detached: true,
  });
  onTestFinished(() => child.exitCode === null && child.signalCode === null && process.kill(-child.pid, 'SIGKILL'));

  const shell = { output: '', pressCtrlC: () => process.kill(-child.pid, 'SIGINT') };
  child.stdout.setEncoding('utf8').on('data', (text) => {
    shell.output += text;
  });
  const closed = new Promise((resolve) => child.on('close', resolve));

  /** Every line must exit as `exits` says, by default with 0. Returns the output. */
  shell.ended = async (exits = lines.map(() => 0)) => {
    await closed;
    expect(box.read(record).trim().split('\n').map(Number), shell.output).toEqual(exits);
    return shell.output;
  };
  return shell;
}

export const runShell = (box, script, exits) => startShell(box, script).ended(exits);

/** Runs the `$` lines of a console block, and returns what it shows beside what they printed. */
export async function runConsole(box, text, exits) {
  const script = Array.from(text.matchAll(/^\$ (.*)/gm), ([, line]) => line).join('\n');
  return { shown: text.replace(/^\$ .*\n/gm, ''), printed: await runShell(box, script, exits) };
}
