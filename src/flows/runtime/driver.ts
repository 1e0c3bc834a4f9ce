import { fallbacksFor } from '../../config/choose-worker.ts';
import type { Contract } from '../../contract/contract.ts';
import { remedyFor, type VerdictCode } from '../../evidence/status.ts';
import type { Overrides, RunPlan } from '../../job/plan.ts';
import { getRun, type RunRecord } from '../../ledger/runs.ts';
import { type AwaitOptions, awaitRun } from '../../runs/await.ts';
import { dispatchFrozen } from '../../runs/dispatch.ts';
import { type FrozenRun, freezeRun } from '../../runs/freeze.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { frozenContractOf, loadPlan, taskNameOf } from '../../runs/stored-run.ts';
import { formatDuration } from '../../system/clock.ts';
import { AgentctlError, EXIT, type Warning } from '../../system/errors.ts';
import { ifPresent } from '../../system/files.ts';
import { newId } from '../../system/id.ts';
import { whyWorkerCannotStart } from '../../workers/installed.ts';
import { NO_WORKER, type Worker } from '../../workers/worker.ts';
import { isBeingCancelled } from './task-locks.ts';
import { refuseIfUsersWorkAtRisk, refuseIfUsersWorkLost, type UsersFilesAmong, warningsForUser } from './users-work.ts';
import { pauseFor, sleepUntil } from './wait-for-limit.ts';

/** How a flow reports to the command line, the MCP server or the board. */
export interface FlowObserver {
  /** Ends the flow, but not a run that it has started. */
  signal?: AbortSignal | undefined;
  onMessage?(message: string): void;
  onWarning?(warning: Warning): void;
  onProgress?: AwaitOptions['onProgress'];
  onResult?(result: SealedResult): void;
}

export function reportWarnings({ onWarning }: FlowObserver, warnings: Warning[]): void {
  for (const warning of warnings) onWarning?.(warning);
}

/** What only a flow can ask of a run. */
export type FlowRunOptions = Partial<Pick<RunPlan, 'purpose' | 'flow' | 'config'>>;

export interface RunDriverOptions {
  /** Says which limit of the flow's budget has been reached, if any. */
  budgetReached?(): string | null;
  /** False once the flow has another reason to start no run, such as a request to stop. */
  mayGoOn?(): boolean;
  /** For a flow that knows more than one run does about which of the files that a run wiped held the user's work. */
  usersFilesAmong?: UsersFilesAmong;
}

const NOT_SET_UP: readonly VerdictCode[] = ['AUTH', 'WORKER_SETUP', 'PERMISSION_DENIED'];
const MOST_REPEATS = 3;

/** Whether the driver repeats a run that failed in this way. */
export function isTemporary(code: VerdictCode | null | undefined): boolean {
  return remedyFor(code) === 'wait' || remedyFor(code) === 'retry';
}

/**
 * Dispatches one contract for a flow and waits for its verdict. It waits out usage limits, falls back on other workers,
 * repeats a run that was interrupted, and stops where going on could cost the user's own work.
 */
export class RunDriver {
  /** The runs whose results this driver has reported. */
  readonly reportedRunIds = new Set<string>();
  readonly #observer: FlowObserver;
  readonly #options: RunDriverOptions;

  constructor(observer: FlowObserver, options: RunDriverOptions = {}) {
    this.#observer = observer;
    this.#options = options;
  }

  budgetReached(): string | null {
    return this.#options.budgetReached?.() ?? null;
  }

  /** Asked before each repeat and fallback, and while waiting: a run that fails for an outside cause can still cost money. */
  mayGoOn({ isFree = false } = {}): boolean {
    return this.#options.mayGoOn?.() !== false && (isFree || this.budgetReached() === null);
  }

  async run(contract: Pick<Contract, 'path'>, overrides: Overrides = {}, options: FlowRunOptions = {}) {
    const { purpose = 'work', flow = null } = options;
    const { plan, contractBytes } = freezeRun(contract.path, overrides, { config: options.config });
    const config = { ...plan.config, guards: flow?.guards ?? plan.config.guards };
    return this.follow(await this.#start({ plan: { ...plan, purpose, flow, config }, contractBytes }));
  }

  /** Throws a question for the user if this run, which has ended, wiped uncommitted work. */
  async refuseIfUsersWorkLost(runId: string): Promise<void> {
    const plan = ifPresent(() => loadPlan(runId));
    if (plan !== undefined) await refuseIfUsersWorkLost(plan, this.#options.usersFilesAmong);
  }

  /** Follows a run that an earlier command left running. */
  adopt({ id }: Pick<RunRecord, 'id'>): Promise<SealedResult> {
    this.#observer.onMessage?.(`Taking up run ${id}.`);
    return this.follow(id);
  }

  /** Takes up a run in whatever state it is. One that failed for an outside cause is repeated. */
  async follow(runId: string): Promise<SealedResult> {
    const waits = { count: 0, totalMs: 0 };
    const mayGoOn = () => this.mayGoOn({ isFree: getRun(runId).worker === NO_WORKER });
    let repeats = 0;
    let id = runId;

    for (;;) {
      const results = await this.#withFallbacks(id);
      const result = results.at(-1) ?? results[0];
      const code = result.workerError?.code;
      if (!isTemporary(code) || !mayGoOn()) return result;

      if (remedyFor(code) === 'wait') {
        const pauses = results.flatMap((limited) => pauseFor(limited, waits, loadPlan(id).config.maxWaitSeconds) ?? []);
        if (pauses.length === 0) return result;

        const pauseMs = Math.min(...pauses);
        const pause = formatDuration(pauseMs);
        this.#observer.onMessage?.(`No worker is available for now (${code}). Trying again in ${pause}.`);
        const task = getRun(id);
        const isStopped = () => this.#observer.signal?.aborted === true || isBeingCancelled(task);
        await sleepUntil(Date.now() + pauseMs, () => isStopped() || !mayGoOn());
        if (!mayGoOn()) return result;

        waits.count += 1;
        waits.totalMs += pauseMs;
      } else if (++repeats > MOST_REPEATS) {
        return result;
      }
      id = await this.#start(frozenAgain(runId));
    }
  }

  /** Starts a run's contract afresh, after a failure that used no attempt. */
  async again(runId: string): Promise<SealedResult> {
    return this.follow(await this.#start(frozenAgain(runId)));
  }

  /** A run's result, then that of each fallback worker until one is able to work. One that is not set up is passed over. */
  async #withFallbacks(runId: string): Promise<[SealedResult, ...SealedResult[]]> {
    const results: [SealedResult, ...SealedResult[]] = [await this.#awaitEnd(runId)];
    const isUnavailable = () => remedyFor(results.at(-1)?.workerError?.code) === 'wait';

    const { config, worker: first, workspace } = loadPlan(runId);
    for (const worker of isUnavailable() ? fallbacksFor(config, first.name) : []) {
      if (!isUnavailable() || !this.mayGoOn()) break;
      if (whyWorkerCannotStart(worker, workspace) !== null) continue;

      this.#observer.onMessage?.(`Falling back on ${worker.name}.`);
      const result = await this.#awaitEnd(await this.#start(handedTo(worker, frozenAgain(runId))));
      if (result.workerError !== null && NOT_SET_UP.includes(result.workerError.code))
        this.#observer.onWarning?.(result.workerError);
      else results.push(result);
    }
    return results;
  }

  async #start(frozen: FrozenRun): Promise<string> {
    if (this.#observer.signal?.aborted) throw flowInterrupted();
    if (isBeingCancelled(taskNameOf(frozen.plan))) throw flowCancelled();
    await refuseIfUsersWorkAtRisk(frozen.plan);
    const { runId, attempt } = await dispatchFrozen(frozen);

    const { purpose, contract, worker } = frozen.plan;
    const work = purpose === 'lead' ? "the lead's edits" : contract.taskType;
    this.#observer.onMessage?.(`Run ${runId}: ${work}, attempt ${attempt}, on ${worker.name}`);
    return runId;
  }

  async #awaitEnd(runId: string): Promise<SealedResult> {
    const { signal, onProgress } = this.#observer;
    const awaited = await awaitRun(runId, { waitSeconds: Number.POSITIVE_INFINITY, signal, onProgress });
    if (!awaited.finished) throw flowInterrupted(runId);

    const { result } = awaited;
    this.reportedRunIds.add(runId);
    this.#observer.onResult?.(result);
    reportWarnings(this.#observer, warningsForUser(loadPlan(runId), result.warnings));
    await this.refuseIfUsersWorkLost(runId);
    return result;
  }
}

/** Never from the files again: the worker that failed may have edited them. */
function frozenAgain(runId: string): FrozenRun {
  const plan = loadPlan(runId);
  return { plan: { ...plan, runId: newId() }, contractBytes: frozenContractOf(plan) };
}

/** A model's name and a conversation mean nothing to another agent. */
function handedTo(worker: Worker, { plan, contractBytes }: FrozenRun): FrozenRun {
  const contract = { ...plan.contract, model: null, sessionId: null };
  const overrides = { ...plan.overrides, worker: worker.name, model: undefined };
  return { plan: { ...plan, worker, contract, overrides, sessionId: null }, contractBytes };
}

function flowCancelled(): AgentctlError {
  const hint = 'Its edits are kept. The same command goes on from here.';
  return new AgentctlError(EXIT.machine, 'CANCELLED', 'The task was cancelled between two runs.', hint);
}

export function flowInterrupted(liveRunId?: string): AgentctlError {
  const aboutRun =
    liveRunId === undefined ? '' : `Run ${liveRunId} goes on; \`agentctl cancel ${liveRunId}\` stops it. `;
  const hint = `${aboutRun}The same command goes on from here.`;
  return new AgentctlError(EXIT.stillRunning, 'FLOW_INTERRUPTED', 'Stopped before the end.', hint);
}
