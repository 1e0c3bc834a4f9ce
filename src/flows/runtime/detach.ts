import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { waitUntil } from '../../system/clock.ts';
import { machineError } from '../../system/errors.ts';
import { homePath } from '../../system/home.ts';
import { packagePath } from '../../system/package.ts';
import { oneLine } from '../../system/text.ts';

export interface Detached {
  pid: number;
  log: string;
}

const START_LIMIT_MS = 60_000;

/** Starts an agentctl command that outlives this one, and returns once `hasStarted` says so of its pid. */
export async function detach(args: string[], log: string, hasStarted: (pid: number) => boolean): Promise<Detached> {
  fs.mkdirSync(path.dirname(log), { recursive: true });
  const output = fs.openSync(log, 'a');
  const logStart = fs.fstatSync(output).size;
  const child = spawn(process.execPath, [packagePath('bin', 'agentctl.js'), ...args], {
    cwd: homePath(),
    env: { ...process.env, AGENTCTL_HOME: homePath() },
    stdio: ['ignore', output, output],
    detached: true,
    windowsHide: true,
  });
  fs.closeSync(output);

  let hasEnded = false;
  const end = () => {
    hasEnded = true;
  };
  child.once('exit', end).once('error', end).unref();

  const { pid = 0 } = child;
  await waitUntil(() => hasEnded || hasStarted(pid), START_LIMIT_MS);
  if (hasStarted(pid)) return { pid, log };

  const said = oneLine(fs.readFileSync(log).subarray(logStart).toString(), 600);
  throw machineError('DETACH_FAILED', `The background process did not start. ${said}`.trim(), `Its log is ${log}.`);
}
