import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { homePath } from '../system/home.ts';
import { packagePath } from '../system/package.ts';

const START_LIMIT_MS = 60_000;

/** Starts a run's own detached process, and returns once that holds the run's lock or plainly never will. */
export async function startRunner(runId: string): Promise<void> {
  const errorLog = fs.openSync(homePath('runners.log'), 'a');
  const runner = spawn(process.execPath, [packagePath('bin', 'runner.js'), runId], {
    cwd: homePath(),
    env: { ...process.env, AGENTCTL_HOME: homePath() },
    stdio: ['ignore', 'pipe', errorLog],
    detached: true,
    windowsHide: true,
  });
  fs.closeSync(errorLog);

  let timer: NodeJS.Timeout | undefined;
  await new Promise((resolve) => {
    runner.stdout?.once('data', resolve);
    runner.once('exit', resolve).on('error', resolve);
    timer = setTimeout(resolve, START_LIMIT_MS);
  });

  clearTimeout(timer);
  runner.stdout?.destroy();
  runner.unref();
}
