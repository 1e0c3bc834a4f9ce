import { historyOf } from '../../attempts/history.ts';
import { isSpent, standingOf } from '../../attempts/task-state.ts';
import { type Contract, isReadOnly, type TaskType } from '../../contract/contract.ts';
import { requireIdleTree } from '../../git/require-idle.ts';
import type { Overrides } from '../../job/plan.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { loadPlan } from '../../runs/plan.ts';
import { readSealedResult, type SealedResult } from '../../runs/sealed.ts';
import { draftRetry } from '../../tasks/retry.ts';
import { flowContractsFolder } from '../runtime/contracts.ts';
import { concludeTask, decideOn } from '../runtime/cycles.ts';
import { hasOutsideCause, throwErrorOf } from '../runtime/outside-cause.ts';
import { requireAgent } from './agent.ts';
import type { Job } from './job.ts';
import { type Chore, runTaskOf, SCHEDULER } from './names.ts';

export interface Assignment {
  taskType: TaskType;
  chore?: Chore;
  /** Its runs are those after this sequence number. */
  since: number;
  write(): Contract;
  /** By default `maxAttempts`. */
  most?: number;
  /** Why a deliverable run will not do after all. */
  objection?(result: SealedResult): string | null;
}

export interface Outcome {
  ending: 'passed' | 'question' | 'spent';
  run: RunRecord;
  result: SealedResult;
}

/**
 * Has a worker try until it passes, asks, or has no attempt left. What it does next follows from the ledger alone, so
 * after a kill it goes on. What no attempt can cure, such as a login, is thrown.
 */
export async function attempt(job: Job, assignment: Assignment): Promise<Outcome> {
  const { taskType, chore, since, most = job.config.maxAttempts } = assignment;
  const runWorker = async (contract: Contract, overrides?: Overrides) => {
    // The merger's work is an open merge.
    if (chore !== 'merge') await requireIdleTree(job.worktree);
    await job.run(contract, overrides);
  };

  for (;;) {
    const runs = job.runsSince(since, taskType, chore);
    const run = runs.at(-1);
    if (run === undefined) {
      const first = assignment.write();
      requireAgent(job.config, first.worker);
      openCycleFor(job, assignment, true);
      await runWorker(first);
      continue;
    }

    const result = readSealedResult(run);
    const objection = result.deliverable ? (assignment.objection?.(result) ?? null) : null;
    if (result.deliverable && objection === null) return { ending: 'passed', run, result };
    if (run.errorCode === 'NEEDS_INPUT') return { ending: 'question', run, result };
    if (job.witnessed.has(run.id)) throwOutsideCause(result);

    // A pause is not the worker's failure.
    const used = runs.filter(({ attemptCounted, errorCode }) => attemptCounted && errorCode !== 'CANCELLED');
    if (used.length >= most) return { ending: 'spent', run, result };

    openCycleFor(job, assignment, false);
    const folder = flowContractsFolder(loadPlan(run.id).project.key);
    const isAfresh = isReadOnly(taskType) || !runs.some(({ attemptCounted }) => attemptCounted);
    const contract = isAfresh
      ? assignment.write()
      : await draftRetry(run.id, { folder, account: objection ?? undefined });
    requireAgent(job.config, contract.worker);
    await runWorker(contract, resumption(run));
  }
}

/** A run with no worker. It passes or fails by its checks, and anything else is thrown. */
export async function runChecksAlone(job: Job, write: (job: Job) => Contract, chore?: Chore): Promise<SealedResult> {
  openCycleFor(job, { taskType: 'validation', chore }, true);
  const result = await job.run(write(job));
  if (chore !== undefined) concludeTask(runTaskOf(job.task, chore), { kind: 'closed', by: SCHEDULER, note: null });

  throwOutsideCause(result);
  return result;
}

/** A changed workspace counts too: the driver has repeated that run already, so something keeps writing there. */
export function throwOutsideCause(result: SealedResult): void {
  if (hasOutsideCause(result) || result.workerError?.code === 'WORKSPACE_CHANGED') throwErrorOf(result, '');
}

/** The pipeline's own caps bound these cycles. A chore begins anew each time: its last worktree state is gone. */
function openCycleFor(job: Job, { taskType, chore }: Pick<Assignment, 'taskType' | 'chore'>, isFirst: boolean): void {
  const name = runTaskOf(job.task, chore);
  const standing = standingOf(historyOf(name));
  const startsAfresh = isFirst && chore !== undefined;
  const isInTheWay =
    standing.state !== 'open' || isSpent(standing, taskType) || (isFirst && standing.used[taskType] > 0);

  if (startsAfresh || isInTheWay)
    decideOn(name, {
      kind: 'reopened',
      by: SCHEDULER,
      note: `For ${job.task.status}.`,
      ...(startsAfresh && { startsAfresh }),
    });
}

/** A worker that was paused goes on with what it knew. */
function resumption({ errorCode, sessionId, taskType }: RunRecord) {
  const resumes = errorCode === 'CANCELLED' && sessionId !== null && !isReadOnly(taskType);
  return resumes ? { sessionId, sessionReason: 'The task was paused.' } : {};
}
