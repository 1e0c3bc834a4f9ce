import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { TASK_TYPE_RULES } from '../../src/contract/contract.ts';
import { supervise } from '../../src/system/processes/supervise.ts';
import { runWorker } from '../../src/workers/run-worker.ts';

export const ANSWER = { status: 'done', summary: 'Fixed it.', modifiedFiles: ['a.js'], commands: [], limitations: [] };

const PRELUDE = `import fs from 'node:fs';
const print = (...events) => events.forEach((event) => fs.writeSync(1, JSON.stringify(event) + '\\n'));
const hang = () => setInterval(() => {}, 1000);
const args = process.argv.slice(2);
const input = fs.readFileSync(0, 'utf8');
const answer = ${JSON.stringify(ANSWER)};
`;

export function temporaryFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'agentctl-workers-')));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function assignmentFor(kind, { worker, ...changes } = {}) {
  return {
    worker: { name: kind, kind, command: null, args: [], model: null, env: {}, unsetEnv: [], ...worker },
    taskType: 'implementation',
    access: TASK_TYPE_RULES[changes.taskType ?? 'implementation'].access,
    prompt: 'Fix it.',
    cwd: temporaryFolder(),
    env: {},
    timeoutSeconds: 100,
    graceSeconds: 1,
    idleSeconds: null,
    resume: null,
    mayWrite: () => true,
    scratchFolder: temporaryFolder(),
    ...changes,
  };
}

/** Runs a script in the place of an agent of that kind. It can use what `PRELUDE` defines. */
export function runStandIn(kind, script, { worker, cancelWhen, ...changes } = {}) {
  const file = path.join(temporaryFolder(), 'stand-in.mjs');
  fs.writeFileSync(file, PRELUDE + script);
  return run(assignmentFor(kind, { worker: { command: [process.execPath, file], ...worker }, ...changes }), cancelWhen);
}

/** A script that prints these events. */
export function printing(...events) {
  return `print(...${JSON.stringify(events)});`;
}

export async function run(assignment, cancelWhen) {
  const progress = [];
  const cancel = new AbortController();
  const supervision = {
    mark: `AGENTCTL_TEST_${randomBytes(8).toString('hex')}`,
    graceSeconds: assignment.graceSeconds,
    spoolFolder: assignment.scratchFolder,
    cancel: cancel.signal,
  };

  const outcome = await runWorker(
    assignment,
    (program) => supervise(program, supervision),
    (update) => {
      progress.push(update);
      if (cancelWhen?.(update)) cancel.abort();
    },
  );
  return { ...outcome, progress };
}
