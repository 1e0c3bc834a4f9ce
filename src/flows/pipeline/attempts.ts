import { historyOf } from '../../attempts/history.ts';
import { isCapReached, taskStatusOf } from '../../attempts/task-state.ts';
import { type Contract, isReadOnly, type TaskType } from '../../contract/contract.ts';
import { requireIdleTree } from '../../git/operation.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { readSealedResult, type SealedResult } from '../../runs/sealed.ts';
import { draftRetry } from '../../tasks/retry.ts';
import { endedInError, errorOfRun, runAttempts, type StopReason } from '../runtime/attempt-loop.ts';
import { flowContractsFolder } from '../runtime/contracts.ts';
import { endTaskIfOpen, recordFlowDecision } from '../runtime/cycles.ts';
import { requireAgent } from './contracts.ts';
import { runTaskOf, SCHEDULER, type SideTask } from './names.ts';
import { proofSettingsOf } from './proof.ts';
import type { RunSettings, StageWork } from './stage-work.ts';

/** The runs that a stage needs of one task type. */
export interface StageRuns {
  taskType: TaskType;
  sideTask?: SideTask;
  /** Its runs are those after this sequence number. By default, those since the task entered its state. */
  since?: number;
  write(): Contract;
  /** By default, what judges the task's own change. */
  proof?: RunSettings;
  /** The cap on attempts. By default `maxAttempts`. */
  most?: number;
  /** Why a deliverable run will not do after all. */
  objection?(result: SealedResult): string | null;
}

export interface StageResult {
  ending: 'passed' | 'question' | 'fulfilled' | 'spent';
  run: RunRecord;
  result: SealedResult;
}

/** Has a worker try until it passes, asks, or has no attempt left. An outside cause, such as a login, is thrown. */
export function attemptStage(job: StageWork, stage: StageRuns): Promise<StageResult> {
  const { taskType, sideTask, since = job.progress.stageFrom, most = job.config.maxAttempts } = stage;
  const runs = () => job.runsSince(since, taskType, sideTask);

  return runAttempts<StageResult>(job.driver, {
    runs,
    async next() {
      const run = runs().at(-1);
      if (run === undefined) return { kind: 'attempt', write: () => writeAttempt(job, stage, [], null) };

      const result = readSealedResult(run);
      const objection = result.deliverable ? (stage.objection?.(result) ?? null) : null;
      if (result.deliverable && objection === null) return { end: { ending: 'passed', run, result } };

      // A pause is not the worker's failure.
      const used = runs().filter(({ attemptCounted, errorCode }) => attemptCounted && errorCode !== 'CANCELLED').length;
      const onStop = (why: StopReason): StageResult => {
        if (why === 'outside-cause') throw errorOfRun(result, '');
        return { ending: why === 'cap' ? 'spent' : why, run, result };
      };
      const write = () => writeAttempt(job, stage, runs(), objection);
      return { kind: 'attempt', write, stopRules: { previous: run, cap: { used, most }, onStop } };
    },
  });
}

/** A fix contract if there is earlier work to build on, and otherwise the stage's own. */
async function writeAttempt(job: StageWork, stage: StageRuns, earlier: RunRecord[], objection: string | null) {
  const run = earlier.at(-1);
  openCycleFor(job, stage.taskType, stage.sideTask, run === undefined);

  const isFix = run !== undefined && !isReadOnly(stage.taskType) && earlier.some((one) => one.attemptCounted);
  const folder = flowContractsFolder(job.project.key);
  const contract = isFix ? await draftRetry(run.id, { folder, failure: objection ?? undefined }) : stage.write();
  requireAgent(job.config, contract.worker);
  // The merger's work is an open merge.
  if (stage.sideTask !== 'merge') await requireIdleTree(job.worktree);
  const proof = stage.proof ?? (await proofSettingsOf(job));
  return { contract, overrides: run ? resumeOverrides(run) : {}, options: job.runOptions(proof) };
}

/** A run with no worker. It passes or fails by its checks, and anything else is thrown. */
export async function runChecksAlone(
  job: StageWork,
  write: (job: StageWork) => Contract,
  sideTask?: SideTask,
  settings?: RunSettings,
) {
  openCycleFor(job, 'validation', sideTask, true);
  const result = await job.driver.run(write(job), {}, job.runOptions(settings));
  if (sideTask !== undefined)
    endTaskIfOpen(runTaskOf(job.task, sideTask), { kind: 'closed', by: SCHEDULER, note: null });

  throwOutsideCause(result);
  return result;
}

/** A changed workspace counts too: the driver has repeated that run already, so something keeps writing there. */
export function throwOutsideCause(result: SealedResult): void {
  if (endedInError(result) || result.workerError?.code === 'WORKSPACE_CHANGED') throw errorOfRun(result, '');
}

/** The pipeline's own caps bound these cycles. A side task starts afresh each time, since the worktree has moved on. */
function openCycleFor({ task }: StageWork, taskType: TaskType, sideTask: SideTask | undefined, isFirst: boolean): void {
  const name = runTaskOf(task, sideTask);
  const status = taskStatusOf(historyOf(name));
  const startsAfresh = isFirst && sideTask !== undefined;
  const needsCycle =
    status.state !== 'open' || isCapReached(status, taskType) || (isFirst && status.used[taskType] > 0);

  const decision = { kind: 'reopened', by: SCHEDULER, note: `For ${task.status}.` } as const;
  if (startsAfresh) recordFlowDecision(name, { ...decision, startsAfresh });
  else if (needsCycle) recordFlowDecision(name, decision);
}

/** A worker that was paused resumes its conversation. */
function resumeOverrides({ errorCode, sessionId, taskType }: RunRecord) {
  const resumes = errorCode === 'CANCELLED' && sessionId !== null && !isReadOnly(taskType);
  return resumes ? { sessionId, sessionReason: 'The task was paused.' } : {};
}
