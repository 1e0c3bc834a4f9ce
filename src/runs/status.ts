import { needsDecision } from '../attempts/task-state.ts';
import type { TaskType } from '../contract/contract.ts';
import { findingsToFix } from '../evidence/describe-review.ts';
import type { RunStatus, VerdictCode } from '../evidence/status.ts';
import { countRuns, type RunFilter, searchRuns, workersUsed } from '../ledger/run-search.ts';
import { isLive, type RunRecord, type RunStage, runsOfProject } from '../ledger/runs.ts';
import { projectOf } from '../project/identity.ts';
import { pick } from '../system/collections.ts';
import { unlessAgentctlError } from '../system/errors.ts';
import { holdsIn } from '../verdict/proof.ts';
import { recoverAbandonedRuns } from './abandoned.ts';
import { observationsOf } from './stored-run.ts';

export interface RunSummary {
  runId: string;
  status: RunStatus;
  stage: RunStage;
  /** Only while it runs. */
  runnerPid?: number;
  errorCode: VerdictCode | null;
  deliverable: boolean;
  /** Its work passed, but was held for a look. This stays true after the hold is released. */
  held: boolean;
  /** It changed nothing, and the checks passed before it began. */
  mayBeDoneAlready: boolean;
  /** For a review that ended well: how many critical and high findings it has. */
  findingsToFix: number;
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

export function summarizeRun(run: RunRecord): RunSummary {
  return {
    runId: run.id,
    ...pick(run, 'status', 'stage'),
    ...(isLive(run) && run.runnerPid !== null && { runnerPid: run.runnerPid }),
    ...pick(run, 'errorCode', 'deliverable', 'phaseId', 'taskId', 'dispatchId', 'title', 'taskType'),
    held: run.deliverable && wasHeld(run),
    mayBeDoneAlready: run.errorCode === 'NO_CHANGE' && needsDecision(run),
    findingsToFix: run.taskType === 'review' ? countFindingsToFix(run) : 0,
    workerType: run.worker,
    attempt: run.attempt,
    contract: run.contractPath,
    ...pick(run, 'workspace', 'createdAt', 'startedAt', 'finishedAt'),
  };
}

/** One damaged record must not hide a whole list of runs. */
function wasHeld({ id }: RunRecord): boolean {
  return unlessAgentctlError(() => holdsIn(observationsOf(id)).length > 0) ?? false;
}

function countFindingsToFix(run: RunRecord): number {
  const findings = unlessAgentctlError(() => observationsOf(run.id).answer?.answer.findings) ?? [];
  return findingsToFix({ ...run, findings }).length;
}

/** The runs of the project around `folder`, newest first. */
export async function listRuns(folder: string, limit?: number): Promise<RunSummary[]> {
  await recoverAbandonedRuns();
  return runsOfProject(projectOf(folder).key, limit).map(summarizeRun);
}

export type ListedRun = RunSummary & Pick<RunRecord, 'projectKey' | 'taskRef' | 'tokenUsage'>;

export interface RunsPage {
  runs: ListedRun[];
  total: number;
  page: number;
  pages: number;
  /** Of all runs, whatever the filter. */
  workers: string[];
}

const PAGE_SIZE = 50;

/** One page of the runs of every project, newest first. A page past the end gives the last. */
export async function pageOfRuns(filter: RunFilter, asked: number): Promise<RunsPage> {
  await recoverAbandonedRuns();
  const total = countRuns(filter);
  const pages = Math.max(1, Math.ceil(total / PAGE_SIZE));
  const page = Math.min(asked, pages);

  const runs = searchRuns(filter, PAGE_SIZE, (page - 1) * PAGE_SIZE).map(listRun);
  return { runs, total, page, pages, workers: workersUsed() };
}

export function listRun(run: RunRecord): ListedRun {
  return { ...summarizeRun(run), projectKey: run.projectKey, taskRef: run.taskRef, tokenUsage: run.tokenUsage };
}
