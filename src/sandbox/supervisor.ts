import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { orUndefined } from '../system/errors.ts';
import { IGNORED_SIGNALS, REPORT_DESCRIPTOR, type Report, unpackEnvironment } from './protocol.ts';

/*
 * The first program inside a sandbox, which starts the real one. bubblewrap turns a signal into an exit code, exits with 1
 * for a failure of its own, and kills every process as soon as the first has ended. This one tells agentctl what really
 * happened, and stays while the others use their grace period.
 */

const LEFTOVER_GRACE_MS = 200;
const POLL_MS = 20;

let isStopping = false;
for (const name of IGNORED_SIGNALS) process.on(`SIG${name}`, () => {});
process.on('SIGTERM', () => {
  isStopping = true;
});

const [file = '', ...args] = process.argv.slice(2);
report({ signal: null, startError: null, leftovers: 0 });
try {
  spawn(file, args, { stdio: 'inherit', env: unpackEnvironment(process.env) })
    .on('error', failToStart)
    .on('exit', (exitCode, signal) => void finish(exitCode, signal));
} catch (error) {
  failToStart(error);
}

function failToStart(error: unknown): void {
  report({ signal: null, startError: error instanceof Error ? error.message : String(error), leftovers: 0 });
  process.exit(1);
}

async function finish(exitCode: number | null, signal: NodeJS.Signals | null): Promise<void> {
  const leftovers = otherProcesses();
  report({ signal, startError: null, leftovers: leftovers.length });

  // When agentctl stops a program, it signals every process, and kills this one at the end of the grace period.
  if (leftovers.length > 0) await sleep(POLL_MS);
  while (isStopping && otherProcesses().some(({ isInGroup }) => isInGroup)) await sleep(POLL_MS);

  if (!isStopping) for (const { pid } of leftovers) orUndefined(() => process.kill(pid, 'SIGTERM'));
  for (let ms = 0; ms < LEFTOVER_GRACE_MS && otherProcesses().length > 0; ms += POLL_MS) await sleep(POLL_MS);
  process.exit(signal === null ? exitCode : 128 + os.constants.signals[signal]);
}

/** Empty unless the sandbox has process ids of its own. Without them, agentctl can stop what is left as it always does. */
function otherProcesses(): { pid: number; isInGroup: boolean }[] {
  if (process.pid !== 2 || process.ppid !== 1) return [];

  const pids = fs.readdirSync('/proc').map(Number);
  return pids
    .filter((pid) => pid > process.pid)
    .flatMap((pid) => {
      const stat = orUndefined(() => fs.readFileSync(`/proc/${pid}/stat`, 'utf8')) ?? '';
      const [state = '', , group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      // The group's leader is outside the sandbox, so it has no id here.
      return ['', 'Z', 'X'].includes(state) ? [] : { pid, isInGroup: group === '0' };
    });
}

function report(content: Report): void {
  fs.writeSync(REPORT_DESCRIPTOR, `${JSON.stringify(content)}\n`);
}
