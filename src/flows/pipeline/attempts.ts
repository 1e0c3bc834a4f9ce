import { historyOf } from '../../attempts/history.ts';
import { isSpent, standingOf } from '../../attempts/task-state.ts';
import { type Contract, isReadOnly, type TaskType } from '../../contract/contract.ts';
import { requireIdleTree } from '../../git/require-idle.ts';
import type { Overrides } from '../../job/plan.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { loadPlan } from '../../runs/plan.ts';
import { readSealedResult, type SealedResult } from '../../runs/sealed.ts';
import { draftRetry } from '../../tasks/retry.ts';
import { errorOfRun, hasOutsideCause, runAttempts } from '../runtime/attempt-loop.ts';
import { flowContractsFolder } from '../runtime/contracts.ts';
import { concludeTask, decideOn } from '../runtime/cycles.ts';
import { requireAgent } from './agent.ts';
import type { Job } from './job.ts';
import { runTaskOf, SCHEDULER, type SideTask } from './names.ts';

/** The runs that a stage needs of one task type. */
export interface StageRuns {
  taskType: TaskType;
  chore?: SideTask;
  /** Its runs are those after this sequence number. */
  since: number;
  write(): Contract;
  /** The cap on attempts. By default `maxAttempts`. */
  most?: number;
  /** Why a deliverable run will not do after all. */
  objection?(result: SealedResult): string | null;
}

export interface StageResult {
  ending: 'passed' | 'question' | 'spent';
  run: RunRecord;
  result: SealedResult;
}

/** Has a worker try until it passes, asks, or has no attempt left. An outside cause, such as a login, is thrown. */
export function attempt(job: Job, assignment: StageRuns): Promise<StageResult> {
  const { taskType, chore, since, most = job.config.maxAttempts } = assignment;
  const runs = () => job.runsSince(since, taskType, chore);
  const request = async (contract: Contract, overrides: Overrides = {}) => {
    requireAgent(job.config, contract.worker);
    // The merger's work is an open merge.
    if (chore !== 'merge') await requireIdleTree(job.worktree);
    return { contract, overrides, options: job.runOptions() };
  };

  return runAttempts<StageResult>(job.driver, {
    runs,
    async next() {
      const earlier = runs();
      const run = earlier.at(-1);
      if (run === undefined) {
        return {
          kind: 'attempt',
          write() {
            openCycleFor(job, assignment, true);
            return request(assignment.write());
          },
        };
      }

      const result = readSealedResult(run);
      const objection = result.deliverable ? (assignment.objection?.(result) ?? null) : null;
      if (result.deliverable && objection === null) return { end: { ending: 'passed', run, result } };

      const counted = earlier.filter(({ attemptCounted }) => attemptCounted);
      return {
        kind: 'attempt',
        stopRules: {
          previous: run,
          // A pause is not the worker's failure.
          cap: { used: counted.filter(({ errorCode }) => errorCode !== 'CANCELLED').length, most },
          onStop(why) {
            if (why === 'outside-cause') throw errorOfRun(result, '');
            return { ending: why === 'cap' ? 'spent' : why, run, result };
          },
        },
        async write() {
          openCycleFor(job, assignment, false);
          const folder = flowContractsFolder(loadPlan(run.id).project.key);
          const isAfresh = isReadOnly(taskType) || counted.length === 0;
          const contract = isAfresh
            ? assignment.write()
            : await draftRetry(run.id, { folder, account: objection ?? undefined });
          return request(contract, resumeOverrides(run));
        },
      };
    },
  });
}

/** A run with no worker. It passes or fails by its checks, and anything else is thrown. */
export async function runChecksAlone(job: Job, write: (job: Job) => Contract, chore?: SideTask): Promise<SealedResult> {
  openCycleFor(job, { taskType: 'validation', chore }, true);
  const result = await job.driver.run(write(job), {}, job.runOptions());
  if (chore !== undefined) concludeTask(runTaskOf(job.task, chore), { kind: 'closed', by: SCHEDULER, note: null });

  throwOutsideCause(result);
  return result;
}

/** A changed workspace counts too: the driver has repeated that run already, so something keeps writing there. */
export function throwOutsideCause(result: SealedResult): void {
  if (hasOutsideCause(result) || result.workerError?.code === 'WORKSPACE_CHANGED') throw errorOfRun(result, '');
}

/** The pipeline's own caps bound these cycles. A side task starts afresh each time, since the worktree has moved on. */
function openCycleFor(job: Job, { taskType, chore }: Pick<StageRuns, 'taskType' | 'chore'>, isFirst: boolean): void {
  const name = runTaskOf(job.task, chore);
  const standing = standingOf(historyOf(name));
  const startsAfresh = isFirst && chore !== undefined;
  const needsCycle =
    standing.state !== 'open' || isSpent(standing, taskType) || (isFirst && standing.used[taskType] > 0);

  if (startsAfresh || needsCycle)
    decideOn(name, {
      kind: 'reopened',
      by: SCHEDULER,
      note: `For ${job.task.status}.`,
      ...(startsAfresh && { startsAfresh }),
    });
}

/** A worker that was paused resumes its conversation. */
function resumeOverrides({ errorCode, sessionId, taskType }: RunRecord) {
  const resumes = errorCode === 'CANCELLED' && sessionId !== null && !isReadOnly(taskType);
  return resumes ? { sessionId, sessionReason: 'The task was paused.' } : {};
}
