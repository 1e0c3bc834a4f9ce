import { chooseWorker, fallbacksFor, knownWorkers } from '../config/choose-worker.ts';
import { loadConfig } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { tryGit } from '../git/git.ts';
import { configFoldersOf, locate } from '../git/locate.ts';
import { requireWorkingGit } from '../git/repository.ts';
import { ledgerFaults, ledgerPath } from '../ledger/database.ts';
import { channelsOf } from '../notify/channels.ts';
import { machineError, toAgentctlError } from '../system/errors.ts';
import { homePath, prepareHome, refuseHomeInside } from '../system/home.ts';
import { NO_WORKER } from '../workers/worker.ts';
import { examineAgent } from './doctor-agent.ts';
import type { Finding, Outcome } from './finding.ts';

export interface Diagnosis {
  ok: boolean;
  checks: Finding[];
}

const OLDEST_NODE = '20.19';
const OLDEST_GIT = '2.32';

/** Looks at everything that a run in `folder` relies on. No model is called. */
export async function diagnose(folder: string): Promise<Diagnosis> {
  const { tree } = locate(folder);
  let config: Config | undefined;

  const checks = [
    await examine('node', () => atLeast('Node', process.versions.node, OLDEST_NODE)),
    await examine('git', () => examineGit(tree)),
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

async function examineGit(tree: string): Promise<Outcome> {
  const outcome = atLeast('git', await tryGit(['--version'], { cwd: tree }), OLDEST_GIT);
  if (outcome.status === 'ok') await requireWorkingGit(tree);
  return outcome;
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
