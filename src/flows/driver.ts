import type { Contract } from '../contract/contract.ts';
import type { ErrorCode } from '../evidence/status.ts';
import { getRun, type Purpose } from '../ledger/runs.ts';
import { type AwaitOptions, awaitRun } from '../runs/await.ts';
import { dispatchFrozen } from '../runs/dispatch.ts';
import { freeze } from '../runs/freeze.ts';
import { loadPlan, type Overrides, type RunPlan } from '../runs/plan.ts';
import type { SealedResult } from '../runs/sealed.ts';
import { formatDuration } from '../system/clock.ts';
import { AgentctlError, EXIT, type Notice } from '../system/errors.ts';
import { sha256 } from '../system/hash.ts';
import { homePath } from '../system/home.ts';
import { recheck } from '../tasks/recheck.ts';
import { pauseFor, sleepUntil } from './patience.ts';

/** How a flow tells its door what is going on. */
export interface FlowObserver {
  /** Ends the flow, but not a run that it has started. */
  signal?: AbortSignal | undefined;
  onNews?(message: string): void;
  onWarning?(notice: Notice): void;
  onProgress?: AwaitOptions['onProgress'];
  onResult?(result: SealedResult): void;
}

const WORTH_WAITING: readonly (ErrorCode | undefined)[] = ['RATE_LIMIT', 'PROVIDER_DOWN'];
const WORTH_REPEATING: readonly (ErrorCode | undefined)[] = ['INTERRUPTED', 'WORKSPACE_CHANGED'];
const MOST_REPEATS = 3;

/** Where the contracts that a flow writes for a project live. */
export function flowContractsFolder({ project }: Pick<RunPlan, 'project'>): string {
  return homePath('contracts', sha256(project.key).slice(0, 16));
}

/** What every flow does with a contract: dispatches it, and sees it through whatever is not the work's fault. */
export class Driver {
  readonly #observer: FlowObserver;

  constructor(observer: FlowObserver) {
    this.#observer = observer;
  }

  async run(
    contract: Pick<Contract, 'path'>,
    overrides: Overrides = {},
    purpose: Purpose = 'work',
  ): Promise<SealedResult> {
    return this.follow(await this.#start(contract.path, overrides, purpose));
  }

  /** Takes up a run in whatever state it is. One that failed for an outside cause is repeated. */
  async follow(runId: string): Promise<SealedResult> {
    const waits = { count: 0, totalMs: 0 };
    let repeats = 0;

    for (let id = runId; ; id = await this.#repeat(id)) {
      const result = await this.#awaitEnd(id);
      const code = result.workerError?.code;

      if (WORTH_WAITING.includes(code)) {
        const pauseMs = pauseFor(result, waits, loadPlan(id).config.maxWaitSeconds);
        if (pauseMs === null) return result;

        this.#observer.onNews?.(
          `${result.workerType} cannot work for now (${code}). Trying again in ${formatDuration(pauseMs)}.`,
        );
        await sleepUntil(Date.now() + pauseMs, this.#observer.signal);
        waits.count += 1;
        waits.totalMs += pauseMs;
      } else if (!WORTH_REPEATING.includes(code) || ++repeats > MOST_REPEATS) {
        return result;
      }
    }
  }

  /** Starts a run's contract afresh, after a failure that used no attempt. */
  async again(runId: string): Promise<SealedResult> {
    return this.follow(await this.#repeat(runId));
  }

  async #repeat(runId: string): Promise<string> {
    const { overrides, purpose, recheck: rechecked, workspace } = loadPlan(runId);
    if (rechecked !== null) return (await recheck(rechecked.runId)).runId;
    return this.#start(getRun(runId).contractPath, { ...overrides, workspace }, purpose);
  }

  async #start(file: string, overrides: Overrides, purpose: Purpose): Promise<string> {
    this.#stopIfAsked();
    const { plan, contractBytes } = freeze(file, overrides);
    const { runId, attempt } = await dispatchFrozen({ plan: { ...plan, purpose }, contractBytes });

    this.#observer.onNews?.(
      `Run ${runId}: ${purpose === 'lead' ? "the lead's edits" : plan.contract.taskType}, attempt ${attempt}, on ${plan.worker.name}`,
    );
    return runId;
  }

  async #awaitEnd(runId: string): Promise<SealedResult> {
    const { signal, onProgress } = this.#observer;
    const awaited = await awaitRun(runId, { waitSeconds: Number.POSITIVE_INFINITY, signal, onProgress });
    if (!awaited.finished) throw interrupted(`Run ${runId} goes on; \`agentctl cancel ${runId}\` stops it. `);

    this.#observer.onResult?.(awaited.result);
    return awaited.result;
  }

  #stopIfAsked(): void {
    if (this.#observer.signal?.aborted) throw interrupted('');
  }
}

function interrupted(aboutRun: string): AgentctlError {
  return new AgentctlError(
    EXIT.stillRunning,
    'FLOW_INTERRUPTED',
    'Stopped before the end.',
    `${aboutRun}The same command goes on from here.`,
  );
}
