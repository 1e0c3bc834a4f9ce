import type { Config } from '../config/schema.ts';
import { findProgram } from '../system/processes/find-program.ts';
import { programOf, workerEnvironment } from '../workers/command-line.ts';
import { missingWorker } from '../workers/installed.ts';
import { traitsOf } from '../workers/kinds.ts';
import { probeWorker } from '../workers/probe.ts';
import type { Worker } from '../workers/worker.ts';
import type { Outcome } from './finding.ts';

/** Only the default worker's faults fail the check: the others are in nobody's way until they are chosen. */
export async function examineAgent(worker: Worker, config: Config, cwd: string): Promise<Outcome> {
  const broken = worker.name === config.defaultWorker ? 'failed' : 'warning';
  const isWanted =
    broken === 'failed' || Object.hasOwn(config.workers, worker.name) || config.fallback.includes(worker.name);

  const missing = missingWorker(worker, cwd, process.env);
  if (missing !== null)
    return isWanted
      ? { status: broken, detail: missing.message, hint: missing.hint ?? '' }
      : { status: 'absent', detail: 'not installed' };

  const env = workerEnvironment(worker, process.env, cwd);
  const path = findProgram(programOf(worker)[0] ?? '', cwd, env) ?? '';
  const { agent } = traitsOf(worker);
  if (agent === undefined) return { status: 'ok', detail: `${path} (kind ${worker.kind}: not started)`, path };

  const { version, unlistedFlags } = await probeWorker(worker, cwd, process.env);
  const found = { path, version };
  const where = `${version ?? 'unknown version'} at ${path}`;
  const tested = 'Install the version that docs/workers.md lists as tested.';

  if (unlistedFlags === null)
    return { ...found, status: broken, detail: `${where} does not answer --help.`, hint: 'Run it by hand to see why.' };
  if (unlistedFlags.length > 0)
    return { ...found, status: broken, detail: `${where} does not list ${unlistedFlags.join(', ')}.`, hint: tested };

  // A key that the worker's own settings give it is there on purpose.
  const keys = agent.billingKeys.filter((key) => env[key] && !Object.hasOwn(worker.env, key));
  if (keys.length === 0) return { ...found, status: 'ok', detail: `${where} accepts agentctl's flags` };

  return {
    ...found,
    status: 'warning',
    detail: `${where} accepts agentctl's flags, but ${keys.join(' and ')} in the environment may be billed instead of your subscription.`,
    hint: `Unless that is what you want, set workers.${worker.name}.unsetEnv to ${JSON.stringify(keys)}.`,
  };
}
