import { findProgram } from '../system/processes/find-program.ts';
import { programOf, workerEnvironment } from './environment.ts';
import { AGENT_KINDS, NO_WORKER, type Worker, type WorkerFailure } from './worker.ts';

/** The known agents on the PATH. Starts nothing. */
export function installedAgents(env = process.env): { name: string; path: string }[] {
  return AGENT_KINDS.flatMap((name) => {
    const path = findProgram(name, process.cwd(), env);
    return path === undefined ? [] : { name, path };
  });
}

/** Why the worker cannot be started in `cwd`, or null when its program is there. */
export function missingWorker(worker: Worker, cwd: string, env = process.env): WorkerFailure | null {
  if (worker.kind === NO_WORKER) return null;

  const [program] = programOf(worker);
  if (program === undefined) {
    return {
      code: 'WORKER_SETUP',
      message: `The worker "${worker.name}" has no command.`,
      hint: `Set workers.${worker.name}.command in agentctl.config.json.`,
      resetAt: null,
    };
  }
  if (findProgram(program, cwd, workerEnvironment(worker, env, cwd)) !== undefined) return null;

  const problem = /[\\/]/.test(program) ? 'does not exist or is not executable' : 'is not on the PATH';
  const others = installedAgents(env).map(({ name }) => name);
  const installed = others.length > 0 ? `Installed agents: ${others.join(', ')}.` : 'No known agent is installed.';
  const example = others.find((name) => name !== worker.name) ?? '<name>';
  const repair = worker.command ? `Correct workers.${worker.name}.command` : `Install ${program}`;

  return {
    code: 'WORKER_NOT_FOUND',
    message: `The worker "${worker.name}" cannot start: ${program} ${problem}. ${installed}`,
    hint:
      `${repair}, or choose another worker with --worker ${example}, with "worker: ${example}" in the contract, ` +
      'or with "defaultWorker" in agentctl.config.json.',
    resetAt: null,
  };
}
