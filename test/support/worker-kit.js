// Globals for the small scripts that stand in for a coding agent.
import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const signalPath = (name) => path.join(process.env.SIGNALS, name);
const print = (value) => console.log(JSON.stringify(value));

Object.assign(globalThis, {
  fs,
  spawn,
  print,
  attempt: Number(process.env.AGENTCTL_ATTEMPT),
  taskType: process.env.AGENTCTL_TASK_TYPE,
  prompt: () => fs.readFileSync(0, 'utf8'),
  git: (...args) => execFileSync('git', args, { encoding: 'utf8' }),

  write(file, content) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
  },

  answer: (fields) => print({ summary: 'Did it.', modifiedFiles: [], commands: [], limitations: [], ...fields }),
  report: (fields) =>
    print({ summary: 'Read it.', report: 'All well.', examinedFiles: [], findings: [], limitations: [], ...fields }),

  signal(name, value = '') {
    fs.writeFileSync(signalPath(`${name}.partial`), String(value));
    fs.renameSync(signalPath(`${name}.partial`), signalPath(name));
  },

  async waitFor(name) {
    while (!fs.existsSync(signalPath(name))) await sleep(20);
  },

  hang: () => sleep(10 * 60 * 1000),
});
