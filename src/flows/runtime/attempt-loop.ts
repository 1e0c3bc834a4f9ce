import { needsDecision } from '../../attempts/task-state.ts';
import type { Contract } from '../../contract/contract.ts';
import type { Result } from '../../evidence/result.ts';
import { exitCodeOf } from '../../evidence/status.ts';
import type { Overrides } from '../../job/plan.ts';
import { isLive, type RunRecord } from '../../ledger/runs.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { AgentctlError } from '../../system/errors.ts';
import { type RecheckOptions, recheck } from '../../tasks/recheck.ts';
import { BudgetReached } from './budget.ts';
import { isAlreadyFulfilled } from './decisions.ts';
import { type FlowRunOptions, isTemporary, type RunDriver } from './driver.ts';

/** What a flow tells the attempt loop. `End` is whatever the flow wants back when the loop is over. */
export interface Flow<End> {
  /** The runs that are this flow's to take up, if a command that was killed has left one running. */
  runs(): RunRecord[];
  /** What comes next. It must follow from what is stored, so that resuming after a kill is the same as going on. */
  next(sofar: LoopProgress): Promise<{ end: End } | NextRun<End>>;
}

export interface LoopProgress {
  /** The result of the loop's latest run. */
  last: SealedResult | undefined;
  /** How often the loop has run the checks again since a worker last worked on the code. */
  rechecks: number;
}

export type NextRun<End> = { stopRules?: StopRules<End> | undefined; ignoresBudget?: boolean } & (
  | { kind: 'attempt'; write(): RunRequest | Promise<RunRequest> }
  /** `again` starts the run's contract afresh. `follow` first waits out the usage limit that the run met. */
  | { kind: 'again' | 'follow'; run: RunRecord }
  | { kind: 'recheck'; run: RunRecord; options?: RecheckOptions }
);

export interface RunRequest {
  contract: Pick<Contract, 'path'>;
  overrides?: Overrides;
  options?: FlowRunOptions;
}

export interface StopRules<End> {
  /** The run that the next one is to improve on. */
  previous?: RunRecord | undefined;
  /** A `most` of null is no cap. */
  cap?: { used: number; most: number | null };
  onStop(why: StopReason): End | Promise<End>;
}

export type StopReason = 'question' | 'fulfilled' | 'outside-cause' | 'cap';

/**
 * The attempt loop of every flow. It takes up a live run, asks the flow what comes next, and makes that run unless the
 * previous one asked a question, found the work already done or failed for an outside cause, or the cap or the budget is
 * reached. The driver sees each run through usage limits. Two stops are thrown: `BudgetReached`, and
 * a question about the user's own work.
 */
export async function runAttempts<End>(driver: RunDriver, flow: Flow<End>): Promise<End> {
  let last: SealedResult | undefined;
  let lastAttempt: string | undefined;
  let rechecks = 0;

  // The last run may have ended after a kill, with no flow there to look at it.
  const latest = flow.runs().at(-1);
  if (latest !== undefined && !isLive(latest)) await driver.refuseIfUsersWorkLost(latest.id);

  for (;;) {
    const live = flow.runs().find(isLive);
    if (live !== undefined) {
      last = await driver.adopt(live);
      continue;
    }

    const next = await flow.next({ last, rechecks });
    if ('end' in next) return next.end;

    const { stopRules, ignoresBudget = next.kind === 'recheck' } = next;
    const why = stopRules && reasonToStop(stopRules, driver);
    if (why) return stopRules.onStop(why);
    if (!ignoresBudget) requireBudget(driver);

    const result = await makeRun(next, driver);
    // Dispatching a contract again finds its earlier run, so no cap or budget would ever end this.
    if (next.kind === 'attempt' && result.runId === lastAttempt)
      throw new Error(`The flow asked twice for run ${result.runId}. Each attempt needs a contract of its own.`);

    last = result;
    lastAttempt = next.kind === 'attempt' ? result.runId : undefined;
    if (next.kind === 'recheck') rechecks += 1;
    else if (last.taskType === 'implementation') rechecks = 0;
  }
}

function reasonToStop<End>({ previous, cap }: StopRules<End>, driver: RunDriver): StopReason | null {
  if (previous !== undefined && needsDecision(previous)) return isAlreadyFulfilled(previous) ? 'fulfilled' : 'question';

  // A cause from before this command began may have been mended since, such as a login.
  if (previous !== undefined && driver.reportedRunIds.has(previous.id) && isInconclusive(previous)) {
    // The driver would have repeated this run, had the budget allowed it.
    if (isTemporary(previous.errorCode)) requireBudget(driver);
    return 'outside-cause';
  }
  return cap !== undefined && cap.most !== null && cap.used >= cap.most ? 'cap' : null;
}

function requireBudget(driver: RunDriver): void {
  const reached = driver.budgetReached();
  if (reached !== null) throw new BudgetReached(reached);
}

async function makeRun<End>(next: NextRun<End>, driver: RunDriver): Promise<SealedResult> {
  switch (next.kind) {
    case 'attempt': {
      const { contract, overrides, options } = await next.write();
      return driver.run(contract, overrides, options);
    }
    case 'again':
      return driver.again(next.run.id);
    case 'follow':
      return driver.follow(next.run.id);
    case 'recheck':
      return driver.follow((await recheck(next.run.id, next.options)).runId);
  }
}

/** Whether a run was cancelled, or failed without using an attempt. No cap would end a series of such runs. */
export function isInconclusive({ errorCode, attemptCounted, purpose, status }: RunRecord): boolean {
  const isFailedRecheck = purpose === 'recheck' && status === 'FAILED';
  return errorCode === 'CANCELLED' || (errorCode !== null && !attemptCounted && !isFailedRecheck);
}

/** Whether a run ended in an error, such as a login, that says nothing about the work. A crash is the worker's own. */
export function endedInError({ status, workerError }: Pick<Result, 'status' | 'workerError'>): boolean {
  return status === 'ERROR' && workerError?.code !== 'WORKER_CRASHED';
}

/** A failed run's own error and exit code, for a flow to end with. */
export function errorOfRun(result: Result, hint: string): AgentctlError {
  const { code = result.status, message = result.summary } = result.workerError ?? {};
  return new AgentctlError(exitCodeOf(result), code, message, hint);
}
