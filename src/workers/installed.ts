import { findProgram, type Launch } from '../system/processes/launch.ts';
import { printable } from '../system/text.ts';
import type { Ask, Assignment } from './adapter.ts';
import { programOf, workerEnvironment } from './command-line.ts';
import { workerFailure } from './failures.ts';
import { AGENT_KINDS } from './kinds.ts';
import { NO_WORKER, type Worker, type WorkerFailure } from './worker.ts';

/** The known agents on the PATH. Starts nothing. */
export function installedAgents(env: NodeJS.ProcessEnv): { name: string; path: string }[] {
  return AGENT_KINDS.flatMap((name) => {
    const path = findProgram(name, '.', env);
    return path === undefined ? [] : { name, path };
  });
}

/** Why the worker cannot be started in `cwd`, or null when its program is there. */
export function whyWorkerCannotStart(worker: Worker, cwd: string, env = process.env): WorkerFailure | null {
  if (worker.kind === NO_WORKER) return null;

  const [program] = programOf(worker);
  if (program === undefined) {
    const hint = `Set workers.${worker.name}.command in agentctl.config.json.`;
    return workerFailure('WORKER_SETUP', `The worker "${worker.name}" has no command.`, hint);
  }
  if (findProgram(program, cwd, workerEnvironment(worker, env, cwd)) !== undefined) return null;

  const problem = /[\\/]/.test(program) ? 'does not exist or is not executable' : 'is not on the PATH';
  const others = installedAgents(env).map(({ name }) => name);
  const installed = others.length > 0 ? `Installed agents: ${others.join(', ')}.` : 'No known agent is installed.';
  const example = others.find((name) => name !== worker.name) ?? '<name>';
  const repair = worker.command ? `Correct workers.${worker.name}.command` : `Install ${program}`;

  const message = `The worker "${worker.name}" cannot start: ${program} ${problem}. ${installed}`;
  const hint =
    `${repair}, or choose another worker with --worker ${example}, with "worker: ${example}" in the contract, ` +
    'or with "defaultWorker" in agentctl.config.json.';
  return workerFailure('WORKER_NOT_FOUND', message, hint);
}

const TIMEOUT_SECONDS = 20;
const LONGEST_OUTPUT = 4 * 1024 * 1024;

/** Makes the function that asks the worker's program for its version, its help or its sessions. */
export function askerFor(launch: Launch, { worker, cwd, env }: Pick<Assignment, 'worker' | 'cwd' | 'env'>): Ask {
  return async (args) => {
    const output = { stdout: '', stderr: '' };
    const { stoppedBy, exitCode } = await launch({
      command: [...programOf(worker), ...args],
      cwd,
      env: workerEnvironment(worker, env, cwd),
      timeoutSeconds: TIMEOUT_SECONDS,
      onOutput(stream, text) {
        if (output[stream].length < LONGEST_OUTPUT) output[stream] += text;
      },
    });

    const text = printable(output.stdout).trim() || printable(output.stderr).trim();
    return stoppedBy === null && exitCode === 0 && text !== '' ? text : null;
  };
}

export function versionIn(output: string | null): string | null {
  return /(?<!\d)\d+\.\d+[\w.+-]*/.exec(output ?? '')?.[0] ?? null;
}
