import { unique } from '../system/collections.ts';
import { machineError, unlessAgentctlError, usageError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import { whyWorkerCannotStart } from '../workers/installed.ts';
import { AGENT_KINDS, WORKER_KINDS } from '../workers/kinds.ts';
import { NO_WORKER, type Worker } from '../workers/worker.ts';
import { CONFIG_FILE, type Config } from './config.ts';
import type { LoadedConfig } from './load.ts';
import { settingHint } from './worker-edits.ts';

/** `wanted` is what a flag or the contract asks for. Null leaves the choice to the configuration. */
export function chooseWorker(config: Config, wanted: { worker: string | null; model: string | null }): Worker {
  const name = (wanted.worker ?? config.defaultWorker).trim().toLowerCase();
  if (name === NO_WORKER) return { name, kind: NO_WORKER, command: null, args: [], model: null, env: {}, unsetEnv: [] };

  const isConfigured = Object.hasOwn(config.workers, name);
  if (!isConfigured && !AGENT_KINDS.includes(name)) {
    const known = [...knownWorkers(config), NO_WORKER].join(', ');
    const message = `There is no worker named "${oneLine(name)}". The known ones are: ${known}.`;
    const hint = `Choose one with --worker, or add it under "workers" in ${CONFIG_FILE}.`;
    throw usageError('WORKER_UNKNOWN', message, settingHint(config, hint));
  }

  const settings = config.workers[name] ?? {};
  const kind = settings.kind ?? WORKER_KINDS.find((candidate) => candidate === name);
  if (kind === undefined) throw missingSetting(config, name, 'kind', `one of: ${WORKER_KINDS.join(', ')}`);

  const command = settings.command ?? null;
  if (command === null ? !AGENT_KINDS.includes(kind) : !command[0]?.trim()) {
    throw missingSetting(config, name, 'command', 'the program to start, such as ["node", "tools/my-agent.mjs"]');
  }

  const { args = [], env = {}, unsetEnv = [] } = settings;
  return { name, kind, command, args, model: wanted.model ?? settings.model ?? null, env, unsetEnv };
}

function missingSetting(config: Config, name: string, key: string, expected: string) {
  const hint = settingHint(config, `In ${CONFIG_FILE}, set workers.${name}.${key} to ${expected}.`);
  return usageError('CONFIG_INVALID', `The worker "${name}" has no ${key}.`, hint);
}

/** The workers that a flow may use instead of this one, in order, at a usage limit or an outage. */
export function fallbacksFor(config: Config, name: string): Worker[] {
  const names = config.workers[name]?.fallback ?? config.fallback;
  const others = unique(names).filter((other) => other !== name && other !== NO_WORKER);
  return others.map((worker) => chooseWorker(config, { worker, model: null }));
}

/** Every name that can be chosen and starts a program. */
export function knownWorkers(config: Config): string[] {
  return unique([...AGENT_KINDS, ...Object.keys(config.workers)]);
}

/** The workers whose programs are there. Those that the user has configured come first. */
export function installedWorkers(config: Config, workspace: string): string[] {
  return unique([...Object.keys(config.workers), ...AGENT_KINDS]).filter((name) => {
    const worker = unlessAgentctlError(() => chooseWorker(config, { worker: name, model: null }));
    return worker !== undefined && whyWorkerCannotStart(worker, workspace) === null;
  });
}

/** For commands that need no `init`: the configured default, else the first worker that is installed. Null if none is. */
export function installedDefaultWorker({ config, namesWorker }: LoadedConfig, workspace: string): string | null {
  return namesWorker ? config.defaultWorker : (installedWorkers(config, workspace)[0] ?? null);
}

export function noWorkerInstalled() {
  const message = `No coding agent is installed: none of ${AGENT_KINDS.join(', ')} is on the PATH.`;
  const hint = `Install one and log in, or add a program of your own under "workers" in ${CONFIG_FILE}.`;
  return machineError('WORKER_NOT_FOUND', message, hint);
}
