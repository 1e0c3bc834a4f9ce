import { chooseWorker, fallbacksFor, knownWorkers } from '../config/choose-worker.ts';
import type { Config } from '../config/config.ts';
import { loadConfig } from '../config/load.ts';
import { tryGit } from '../git/git.ts';
import { configFoldersOf, locate } from '../git/locate.ts';
import { requireWorkingGit } from '../git/repository.ts';
import { checkLedgerIntegrity, ledgerPath } from '../ledger/database.ts';
import { channelsOf } from '../notify/channels.ts';
import { machineError, toAgentctlError } from '../system/errors.ts';
import { homePath, prepareHome, refuseHomeInside } from '../system/home.ts';
import { findProgram } from '../system/processes/launch.ts';
import { programOf, workerEnvironment } from '../workers/command-line.ts';
import { whyWorkerCannotStart } from '../workers/installed.ts';
import { kindInfoOf } from '../workers/kinds.ts';
import { probeWorker } from '../workers/probe.ts';
import { NO_WORKER, type Worker } from '../workers/worker.ts';
import { examineSandbox } from './doctor-sandbox.ts';

import { examineWorktree } from './doctor-worktree.ts';

/** One line of `agentctl doctor`. */
export interface DoctorCheck {
  name: string;
  /** `absent` is for something that is not installed or set, and that nothing relies on. */
  status: 'ok' | 'absent' | 'warning' | 'failed';
  detail: string;
  hint?: string;
  path?: string;
  version?: string | null;
}

type CheckStatus = Omit<DoctorCheck, 'name'>;

export interface Diagnosis {
  ok: boolean;
  checks: DoctorCheck[];
}

const OLDEST_NODE = '20.19';
const OLDEST_GIT = '2.32';

/** Looks at everything that a run in `folder` relies on. No model is called. */
export async function diagnose(folder: string): Promise<Diagnosis> {
  const { tree } = locate(folder);
  let config: Config | undefined;

  const checks = [
    await runDoctorCheck('node', () => atLeast('Node', process.versions.node, OLDEST_NODE)),
    await runDoctorCheck('git', () => examineGit(tree)),
    await runDoctorCheck('home', () => examineHome(tree)),
    await runDoctorCheck('ledger', examineLedger),
    await runDoctorCheck('configuration', () => {
      const loaded = loadConfig(configFoldersOf(tree));
      config = loaded.config;
      fallbacksFor(config, chooseWorker(config, { worker: null, model: null }).name);

      const warnings = loaded.warnings.map(({ message }) => message).join(' ');
      return { status: warnings ? 'warning' : 'ok', detail: warnings || (loaded.file ?? 'none in this project') };
    }),
    ...(config === undefined ? [] : [{ name: 'notifications', ...examineChannels(config) }]),
    ...(config === undefined ? [] : [{ name: 'sandbox', ...(await examineSandbox(config, tree)) }]),
    ...(config === undefined ? [] : await examineAgents(config, tree)),
  ];
  // Where git or the home is broken, this would only fail for the same reason.
  const settings = checks.slice(0, 4).every(({ status }) => status === 'ok') ? config : undefined;
  if (settings) checks.push(await runDoctorCheck('worktree', () => examineWorktree(tree, settings)));
  return { ok: checks.every(({ status }) => status !== 'failed'), checks };
}

export async function runDoctorCheck(
  name: string,
  look: () => CheckStatus | Promise<CheckStatus>,
): Promise<DoctorCheck> {
  try {
    return { name, ...(await look()) };
  } catch (error) {
    const { message, hint } = toAgentctlError(error);
    return { name, status: 'failed', detail: message, hint };
  }
}

function atLeast(program: string, said: string | null, oldest: string): CheckStatus {
  const version = /(?<!\d)\d+\.\d+(\.\d+)?/.exec(said ?? '')?.[0];
  if (version !== undefined && version.localeCompare(oldest, 'en', { numeric: true }) >= 0)
    return { status: 'ok', detail: version, version };
  return { status: 'failed', detail: version ?? 'not found', hint: `Install ${program} ${oldest} or newer.` };
}

async function examineGit(tree: string): Promise<CheckStatus> {
  const version = atLeast('git', await tryGit(['--version'], { cwd: tree }), OLDEST_GIT);
  if (version.status === 'ok') await requireWorkingGit(tree);
  return version;
}

function examineHome(tree: string): CheckStatus {
  refuseHomeInside(tree);
  prepareHome();
  return { status: 'ok', detail: homePath() };
}

function examineLedger(): CheckStatus {
  const [fault] = checkLedgerIntegrity();
  if (fault === undefined) return { status: 'ok', detail: ledgerPath() };
  const hint = 'Restore it from a backup, or move it aside to start a new one.';
  throw machineError('LEDGER_CORRUPT', `${ledgerPath()} is damaged: ${fault}`, hint);
}

/** Nothing is sent. A channel that cannot work is only a warning, since it fails no run. */
function examineChannels({ notify }: Config): CheckStatus {
  const channels = channelsOf(notify);
  if (channels.length === 0) return { status: 'absent', detail: 'no channel is set' };

  const detail = `${channels.map(({ label }) => label).join(', ')} (nothing was sent)`;
  const problems = channels.flatMap((channel) => ('problem' in channel ? `${channel.label}: ${channel.problem}` : []));
  return problems.length === 0 ? { status: 'ok', detail } : { status: 'warning', detail, hint: problems.join(' ') };
}

async function examineAgents(config: Config, cwd: string): Promise<DoctorCheck[]> {
  const checks: DoctorCheck[] = [];
  for (const name of knownWorkers(config).filter((known) => known !== NO_WORKER)) {
    const look = () => examineAgent(chooseWorker(config, { worker: name, model: null }), config, cwd);
    checks.push(await runDoctorCheck(name, look));
  }
  return checks;
}

/** Only a problem with the default worker fails the check. Another worker matters only once it is chosen. */
async function examineAgent(worker: Worker, config: Config, cwd: string): Promise<CheckStatus> {
  const broken = worker.name === config.defaultWorker ? 'failed' : 'warning';
  const isWanted =
    broken === 'failed' || Object.hasOwn(config.workers, worker.name) || config.fallback.includes(worker.name);

  const missing = whyWorkerCannotStart(worker, cwd, process.env);
  if (missing !== null && !isWanted) return { status: 'absent', detail: 'not installed' };
  if (missing !== null) return { status: broken, detail: missing.message, hint: missing.hint ?? '' };

  const env = workerEnvironment(worker, process.env, cwd);
  const path = findProgram(programOf(worker)[0] ?? '', cwd, env) ?? '';
  const { agent } = kindInfoOf(worker);
  if (agent === undefined) return { status: 'ok', detail: `${path} (kind ${worker.kind}: not started)`, path };

  const { version, unlistedFlags } = await probeWorker(worker, cwd, process.env);
  const where = `${version ?? 'unknown version'} at ${path}`;
  const found = (status: DoctorCheck['status'], what: string) => ({
    path,
    version,
    status,
    detail: `${where} ${what}`,
  });
  const tested = 'Install the version that docs/workers.md lists as tested.';

  if (unlistedFlags === null)
    return { ...found(broken, 'does not answer --help.'), hint: 'Run it by hand to see why.' };
  if (unlistedFlags.length > 0) return { ...found(broken, `does not list ${unlistedFlags.join(', ')}.`), hint: tested };

  // A key that the worker's own settings give it is there on purpose.
  const keys = agent.billingKeys.filter((key) => env[key] && !Object.hasOwn(worker.env, key));
  if (keys.length === 0) return found('ok', "accepts agentctl's flags");

  const billed = `${keys.join(' and ')} in the environment may be billed instead of your subscription`;
  const hint = `Unless that is what you want, set workers.${worker.name}.unsetEnv to ${JSON.stringify(keys)}.`;
  return { ...found('warning', `accepts agentctl's flags, but ${billed}.`), hint };
}
