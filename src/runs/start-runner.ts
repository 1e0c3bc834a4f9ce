import { type ChildProcess, spawn } from 'node:child_process';
import fs from 'node:fs';
import { homePath } from '../system/home.ts';
import { newId } from '../system/id.ts';
import { packagePath } from '../system/package.ts';

const START_LIMIT_MS = 60_000;

let standby: { runId: string; process: ChildProcess } | undefined;

/**
 * Starts a runner before its contract has been read, so that the two load side by side. It does nothing until its
 * standard input closes, and leaves if it then finds no run of that id.
 */
export function keepRunnerReady(): void {
  try {
    const runId = newId();
    standby = { runId, process: spawnRunner(runId, 'pipe') };
  } catch {
    // A home that is not there yet, or cannot be written, is for the dispatch to deal with.
  }
}

export function dismissReadyRunner(): void {
  standby?.process.kill('SIGKILL');
  standby = undefined;
}

/** The id under which the next run will have the runner that is ready. */
export function readyRunId(): string | undefined {
  return standby?.runId;
}

/** Starts a run's own detached process, and returns once it holds the run's lock or plainly never will. */
export async function startRunner(runId: string): Promise<void> {
  const runner = takeReadyRunner(runId) ?? spawnRunner(runId, 'ignore');
  runner.stdin?.on('error', () => {}).end();

  let timer: NodeJS.Timeout | undefined;
  await new Promise((resolve) => {
    runner.stdout?.once('data', resolve);
    runner.once('exit', resolve).once('error', resolve);
    timer = setTimeout(resolve, START_LIMIT_MS);
  });

  clearTimeout(timer);
  runner.stdout?.destroy();
  runner.unref();
}

/** Its id is given out only once, even if it has died, since a second run under that id would overwrite the first. */
function takeReadyRunner(runId: string): ChildProcess | undefined {
  if (standby?.runId !== runId) return undefined;

  const runner = standby.process;
  standby = undefined;
  return runner.exitCode === null && runner.signalCode === null ? runner : undefined;
}

function spawnRunner(runId: string, input: 'pipe' | 'ignore'): ChildProcess {
  const errorLog = fs.openSync(homePath('runners.log'), 'a');
  try {
    const args = [packagePath('bin', 'runner.js'), runId, ...(input === 'pipe' ? ['--standby'] : [])];
    return spawn(process.execPath, args, {
      cwd: homePath(),
      env: { ...process.env, AGENTCTL_HOME: homePath() },
      stdio: [input, 'pipe', errorLog],
      detached: true,
      windowsHide: true,
    }).on('error', () => {});
  } finally {
    fs.closeSync(errorLog);
  }
}
