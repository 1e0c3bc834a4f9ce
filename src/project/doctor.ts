import { chooseWorker, fallbacksFor, knownWorkers } from '../config/choose-worker.ts';
import { loadConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { ledgerFaults, ledgerPath } from '../ledger/database.ts';
import { channelsOf } from '../notify/channels.ts';
import { refuseHomeInside } from '../runs/freeze.ts';
import { machineError, toAgentctlError } from '../system/errors.ts';
import { homePath, prepareHome } from '../system/home.ts';
import { findProgram } from '../system/processes/find-program.ts';
import { programOf, workerEnvironment } from '../workers/environment.ts';
import { missingWorker } from '../workers/installed.ts';
import { probeWorker } from '../workers/probe.ts';
import { traitsOf } from '../workers/traits.ts';
import { NO_WORKER, type Worker } from '../workers/worker.ts';
import { askGit } from '../workspace/git.ts';
import { configFoldersOf, locate } from '../workspace/locate.ts';

export interface Finding {
  name: string;
  /** `absent` is for what is not installed or set, and that nothing relies on. */
  status: 'ok' | 'absent' | 'warning' | 'failed';
  detail: string;
  hint?: string;
  path?: string;
  version?: string | null;
}

export interface Diagnosis {
  ok: boolean;
  checks: Finding[];
}

type Outcome = Omit<Finding, 'name'>;

const OLDEST_NODE = '20.19';
const OLDEST_GIT = '2.32';

/** Looks at everything that a run in `folder` relies on. No model is called. */
export async function diagnose(folder: string): Promise<Diagnosis> {
  const { tree } = locate(folder);
  let config: Config | undefined;

  const checks = [
    await examine('node', () => atLeast('Node', process.versions.node, OLDEST_NODE)),
    await examine('git', async () => atLeast('git', await askGit(['--version'], { cwd: tree }), OLDEST_GIT)),
    await examine('home', () => examineHome(tree)),
    await examine('ledger', examineLedger),
    await examine('configuration', () => {
      const loaded = loadConfig(configFoldersOf(tree));
      config = loaded.config;
      fallbacksFor(config, chooseWorker(config, { worker: null, model: null }).name);

      const warnings = loaded.warnings.map(({ message }) => message).join(' ');
      return { status: warnings ? 'warning' : 'ok', detail: warnings || (loaded.file ?? 'none in this project') };
    }),
    ...(config === undefined ? [] : [{ name: 'notifications', ...examineChannels(config) }]),
    ...(config === undefined ? [] : await examineAgents(config, tree)),
  ];
  return { ok: checks.every(({ status }) => status !== 'failed'), checks };
}

export async function examine(name: string, look: () => Outcome | Promise<Outcome>): Promise<Finding> {
  try {
    return { name, ...(await look()) };
  } catch (error) {
    const { message, hint } = toAgentctlError(error);
    return { name, status: 'failed', detail: message, hint };
  }
}

function atLeast(program: string, said: string | null, oldest: string): Outcome {
  const version = /(?<!\d)\d+\.\d+(\.\d+)?/.exec(said ?? '')?.[0];
  if (version !== undefined && version.localeCompare(oldest, 'en', { numeric: true }) >= 0)
    return { status: 'ok', detail: version, version };
  return { status: 'failed', detail: version ?? 'not found', hint: `Install ${program} ${oldest} or newer.` };
}

function examineHome(tree: string): Outcome {
  refuseHomeInside(tree);
  prepareHome();
  return { status: 'ok', detail: homePath() };
}

function examineLedger(): Outcome {
  const [fault] = ledgerFaults();
  if (fault === undefined) return { status: 'ok', detail: ledgerPath() };
  throw machineError(
    'LEDGER_CORRUPT',
    `${ledgerPath()} is damaged: ${fault}`,
    'Restore it from a backup, or move it aside to start a new one.',
  );
}

/** Nothing is sent. A channel that cannot work is only a warning, since it fails no run. */
function examineChannels({ notify }: Config): Outcome {
  const channels = channelsOf(notify);
  if (channels.length === 0) return { status: 'absent', detail: 'no channel is set' };

  const detail = `${channels.map(({ label }) => label).join(', ')} (nothing was sent)`;
  const problems = channels.flatMap((channel) => ('problem' in channel ? `${channel.label}: ${channel.problem}` : []));
  return problems.length === 0 ? { status: 'ok', detail } : { status: 'warning', detail, hint: problems.join(' ') };
}

async function examineAgents(config: Config, cwd: string): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const name of knownWorkers(config).filter((known) => known !== NO_WORKER)) {
    findings.push(
      await examine(name, () => examineAgent(chooseWorker(config, { worker: name, model: null }), config, cwd)),
    );
  }
  return findings;
}

/** Only the default worker's faults fail the check: the others are in nobody's way until they are chosen. */
async function examineAgent(worker: Worker, config: Config, cwd: string): Promise<Outcome> {
  const broken = worker.name === config.defaultWorker ? 'failed' : 'warning';
  const isWanted =
    broken === 'failed' || Object.hasOwn(config.workers, worker.name) || config.fallback.includes(worker.name);

  const missing = missingWorker(worker, cwd);
  if (missing !== null)
    return isWanted
      ? { status: broken, detail: missing.message, hint: missing.hint ?? '' }
      : { status: 'absent', detail: 'not installed' };

  const env = workerEnvironment(worker, process.env, cwd);
  const path = findProgram(programOf(worker)[0] ?? '', cwd, env) ?? '';
  const { answersHelp, billingKeys } = traitsOf(worker);
  if (!answersHelp) return { status: 'ok', detail: `${path} (kind ${worker.kind}: not started)`, path };

  const { version, unlistedFlags } = await probeWorker(worker, cwd);
  const found = { path, version };
  const where = `${version ?? 'unknown version'} at ${path}`;
  const tested = 'Install the version that docs/workers.md lists as tested.';

  if (unlistedFlags === null)
    return { ...found, status: broken, detail: `${where} does not answer --help.`, hint: 'Run it by hand to see why.' };
  if (unlistedFlags.length > 0)
    return { ...found, status: broken, detail: `${where} does not list ${unlistedFlags.join(', ')}.`, hint: tested };

  // A key that the worker's own settings give it is there on purpose.
  const keys = billingKeys.filter((key) => env[key] && !Object.hasOwn(worker.env, key));
  if (keys.length === 0) return { ...found, status: 'ok', detail: `${where} accepts agentctl's flags` };

  return {
    ...found,
    status: 'warning',
    detail: `${where} accepts agentctl's flags, but ${keys.join(' and ')} in the environment may be billed instead of your subscription.`,
    hint: `Unless that is what you want, set workers.${worker.name}.unsetEnv to ${JSON.stringify(keys)}.`,
  };
}
