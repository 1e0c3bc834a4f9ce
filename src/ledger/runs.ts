import type { TaskType } from '../contract/contract.ts';
import type { ErrorCode, RunStatus } from '../evidence/status.ts';
import type { RunPurpose } from '../job/plan.ts';
import { timestamp } from '../system/clock.ts';
import type { TokenUsage } from '../workers/worker.ts';
import { execute, insert, required, select, selectValues, update } from './database.ts';
import type { SqlValue } from './driver.ts';
import type { TaskName } from './tasks.ts';

export type RunStage = 'queued' | 'snapshot' | 'working' | 'comparing' | 'checking' | 'recovering' | 'sealed';

interface NewRun {
  id: string;
  taskRef: number;
  dispatchId: string;
  title: string;
  taskType: TaskType;
  worker: string;
  contractPath: string;
  contractHash: string;
  workspace: string;
  timeoutSeconds: number;
  checkCount: number;
  purpose: RunPurpose;
  /** Whether it counts against the takeover's attempts instead of those of its task type. */
  inTakeover: boolean;
  /** As configured when it was dispatched. */
  maxAttempts: number;
  cycle: number;
  attempt: number;
  /** Whether it used an attempt. Until the run is sealed: whether it may use one. */
  attemptCounted: boolean;
}

export interface RunRecord extends NewRun, TaskName {
  sequence: number;
  status: RunStatus;
  stage: RunStage;
  runnerPid: number | null;
  cancelRequested: boolean;
  errorCode: ErrorCode | null;
  deliverable: boolean;
  sessionId: string | null;
  tokenUsage: TokenUsage | null;
  /** Which copy of the sealed files is read: the one beside the contract, until a later run replaces it. */
  sealedIn: 'contract-folder' | 'home' | null;
  createdAt: string;
  startedAt: string | null;
  finishedAt: string | null;
}

type Flag = 'inTakeover' | 'attemptCounted' | 'cancelRequested' | 'deliverable';
type RunRow = Omit<RunRecord, Flag | 'tokenUsage'> & Record<Flag, number> & { tokenUsage: string | null };

export function isLive(run: Pick<RunRecord, 'finishedAt'>): boolean {
  return run.finishedAt === null;
}

export function insertRun(run: NewRun): RunRecord {
  insert('runs', { ...run, createdAt: timestamp() });
  return getRun(run.id);
}

export function getRun(id: string): RunRecord {
  return required(findRunById(id), `run ${id}`);
}

export function findRunById(id: string): RunRecord | undefined {
  return selectRuns('id = ?', id)[0];
}

export function runsWithPrefix(prefix: string): RunRecord[] {
  return selectRuns('id >= ? AND id < ? LIMIT 6', prefix, `${prefix}~`);
}

/** Oldest first, as are the lists below unless they say otherwise. */
export function runsOfTask(taskRef: number): RunRecord[] {
  return selectRuns('taskRef = ? ORDER BY sequence', taskRef);
}

export function runsOfContract(contractPath: string): RunRecord[] {
  return selectRuns('contractPath = ? ORDER BY sequence', contractPath);
}

export function runsOfSession(sessionId: string): RunRecord[] {
  return selectRuns('sessionId = ? ORDER BY sequence', sessionId);
}

export function runsInWorkspace(workspace: string, fromSequence: number): RunRecord[] {
  return selectRuns('workspace = ? AND sequence >= ? ORDER BY sequence', workspace, fromSequence);
}

export function liveRuns(): RunRecord[] {
  return selectRuns('finishedAt IS NULL ORDER BY sequence');
}

export function allRuns(): RunRecord[] {
  return selectRuns('true ORDER BY sequence');
}

export function lastSequence(): number {
  return selectValues<number | null>('SELECT max(sequence) FROM runs')[0] ?? 0;
}

/** Newest first. A negative limit means no limit. */
export function runsOfProject(projectKey: string, limit = -1): RunRecord[] {
  // The unary plus keeps SQLite walking the runs backwards, instead of sorting all of a project's.
  return selectRuns('+projectKey = ? ORDER BY sequence DESC LIMIT ?', projectKey, limit);
}

type RunProgress = Partial<Pick<RunRecord, 'status' | 'stage' | 'attempt' | 'startedAt'>>;

export function recordRunProgress(id: string, progress: RunProgress): void {
  update('runs', { id }, progress);
}

/** False if recovery has claimed the run first. */
export function claimForRunner(id: string, runnerPid: number): boolean {
  const claim = "UPDATE runs SET runnerPid = ? WHERE id = ? AND stage = 'queued' AND runnerPid IS NULL";
  return execute(claim, runnerPid, id) === 1;
}

/** False if the run has ended, or a runner has claimed it, since `run` was read. */
export function claimForRecovery({ id, runnerPid }: RunRecord): boolean {
  const claim = "UPDATE runs SET stage = 'recovering' WHERE id = ? AND finishedAt IS NULL AND runnerPid IS ?";
  return execute(claim, id, runnerPid) === 1;
}

/** A waiting runner asks this five times a second, so it reads nothing else. */
export function isCancelRequested(id: string): boolean {
  return select('SELECT 1 FROM runs WHERE id = ? AND cancelRequested', id).length > 0;
}

export function requestCancel(id: string): void {
  execute('UPDATE runs SET cancelRequested = 1 WHERE id = ? AND finishedAt IS NULL', id);
}

/** Call it before a new run's files replace those beside a contract. Earlier runs are then read from the home. */
export function supersedeRunsOf(contractPath: string): void {
  update('runs', { contractPath, sealedIn: 'contract-folder' }, { sealedIn: 'home' });
}

export function recordContractMove(id: string, contractPath: string): void {
  update('runs', { id }, { contractPath });
}

type SealedColumns = Pick<
  RunRecord,
  'status' | 'errorCode' | 'attemptCounted' | 'deliverable' | 'sessionId' | 'tokenUsage' | 'sealedIn' | 'finishedAt'
>;

export function recordSealedRun(id: string, result: SealedColumns): void {
  update('runs', { id }, { ...result, stage: 'sealed', tokenUsage: JSON.stringify(result.tokenUsage) });
}

export function selectRuns(condition: string, ...parameters: SqlValue[]): RunRecord[] {
  const sql = `SELECT runs.*, projectKey, phaseId, taskId FROM runs JOIN tasks ON tasks.ref = taskRef WHERE ${condition}`;
  return select<RunRow>(sql, ...parameters).map((row) => ({
    ...row,
    inTakeover: row.inTakeover === 1,
    attemptCounted: row.attemptCounted === 1,
    cancelRequested: row.cancelRequested === 1,
    deliverable: row.deliverable === 1,
    tokenUsage: JSON.parse(row.tokenUsage ?? 'null'),
  }));
}
