import type { TaskType } from '../contract/contract.ts';
import type { ErrorCode, RunStatus } from '../evidence/status.ts';
import { isLive, type RunRecord, runsOfProject, type Stage } from '../ledger/runs.ts';
import { projectOf } from '../project/identity.ts';
import { settleAll } from './settle.ts';

export interface RunSummary {
  runId: string;
  status: RunStatus;
  stage: Stage;
  /** Only while it runs. */
  runnerPid?: number;
  errorCode: ErrorCode | null;
  deliverable: boolean;
  phaseId: string;
  taskId: string;
  dispatchId: string;
  title: string;
  taskType: TaskType;
  workerType: string;
  attempt: number;
  contract: string;
  workspace: string;
  createdAt: string;
  startedAt: string | null;
  finishedAt: string | null;
}

export function summarize(run: RunRecord): RunSummary {
  const { status, stage, errorCode, deliverable, phaseId, taskId, dispatchId, title, taskType, attempt } = run;
  const { workspace, createdAt, startedAt, finishedAt } = run;

  return {
    runId: run.id,
    status,
    stage,
    ...(isLive(run) && run.runnerPid !== null && { runnerPid: run.runnerPid }),
    errorCode,
    deliverable,
    phaseId,
    taskId,
    dispatchId,
    title,
    taskType,
    workerType: run.worker,
    attempt,
    contract: run.contractPath,
    workspace,
    createdAt,
    startedAt,
    finishedAt,
  };
}

/** The runs of the project around `folder`, newest first. */
export async function listRuns(folder: string, limit?: number): Promise<RunSummary[]> {
  await settleAll();
  return runsOfProject(projectOf(folder).key, limit).map(summarize);
}
