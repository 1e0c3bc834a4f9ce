import type { TaskType } from '../contract/contract.ts';
import type { RunStatus, VerdictCode } from '../evidence/status.ts';
import type { RunPurpose } from '../job/plan.ts';
import { timestamp } from '../system/clock.ts';
import type { TokenUsage } from '../workers/worker.ts';
import { executeSql, insert, required, select, selectValues, update } from './database.ts';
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
  /** For a recheck: a person has taken over, and it checks their edits. */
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
  errorCode: VerdictCode | null;
  deliverable: boolean;
  sessionId: string | null;
  tokenUsage: TokenUsage | null;
  /** Which copy of the sealed files is read: the one beside the contract, until a later run replaces it. */
  sealedIn: 'contract-folder' | 'home' | null;
  createdAt: string;
  startedAt: string | null;
  finishedAt: string | null;
}

export const isLive = (run: Pick<RunRecord, 'finishedAt'>): boolean => run.finishedAt === null;

export function insertRun(run: NewRun): RunRecord {
  insert('runs', { ...run, createdAt: timestamp() });
  return getRun(run.id);
}

export const findRunById = (id: string): RunRecord | undefined => selectRuns('id = ?', id)[0];
export const getRun = (id: string): RunRecord => required(findRunById(id), `run ${id}`);

export function runsWithPrefix(prefix: string): RunRecord[] {
  return selectRuns('id >= ? AND id < ? LIMIT 6', prefix, `${prefix}~`);
}

const oldestFirst = (condition: string, ...values: SqlValue[]) =>
  selectRuns(`${condition} ORDER BY sequence`, ...values);

export const allRuns = (): RunRecord[] => oldestFirst('true');
export const liveRuns = (): RunRecord[] => oldestFirst('finishedAt IS NULL');
export const runsOfTask = (taskRef: number): RunRecord[] => oldestFirst('taskRef = ?', taskRef);
export const runsOfContract = (contractPath: string): RunRecord[] => oldestFirst('contractPath = ?', contractPath);
export const runsOfSession = (sessionId: string): RunRecord[] => oldestFirst('sessionId = ?', sessionId);

export function runsInWorkspace(workspace: string, fromSequence: number): RunRecord[] {
  return oldestFirst('workspace = ? AND sequence >= ?', workspace, fromSequence);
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
  return executeSql(claim, runnerPid, id) === 1;
}

/** False if the run has ended, or a runner has claimed it, since `run` was read. */
export function claimForRecovery({ id, runnerPid }: RunRecord): boolean {
  const claim = "UPDATE runs SET stage = 'recovering' WHERE id = ? AND finishedAt IS NULL AND runnerPid IS ?";
  return executeSql(claim, id, runnerPid) === 1;
}

/** A waiting runner asks this five times a second, so it reads nothing else. */
export function isCancelRequested(id: string): boolean {
  return select('SELECT 1 FROM runs WHERE id = ? AND cancelRequested', id).length > 0;
}

export function requestCancel(id: string): void {
  executeSql('UPDATE runs SET cancelRequested = 1 WHERE id = ? AND finishedAt IS NULL', id);
}

/** Call it before a new run's files replace those beside a contract. Earlier runs are then read from the home. */
export function supersedeRunsOf(contractPath: string): void {
  update('runs', { contractPath, sealedIn: 'contract-folder' }, { sealedIn: 'home' });
}

export function recordContractMove(id: string, contractPath: string): void {
  update('runs', { id }, { contractPath });
}

type VerdictColumn = 'status' | 'errorCode' | 'attemptCounted' | 'deliverable';
type SealedColumn = VerdictColumn | 'sessionId' | 'tokenUsage' | 'sealedIn' | 'finishedAt';

export function recordSealedRun(id: string, result: Pick<RunRecord, SealedColumn>): void {
  update('runs', { id }, { ...result, stage: 'sealed', tokenUsage: JSON.stringify(result.tokenUsage) });
}

export function selectRuns(condition: string, ...parameters: SqlValue[]): RunRecord[] {
  const sql = `SELECT runs.*, projectKey, phaseId, taskId FROM runs JOIN tasks ON tasks.ref = taskRef WHERE ${condition}`;
  return select(sql, ...parameters);
}

/** A place in the queue for a work tree. Its holder is a run, or a command that needs the tree to itself. */
export interface QueueEntry {
  holder: string;
  tree: string;
  shared: boolean;
}

export function joinQueue({ holder, tree, shared }: QueueEntry): void {
  insert('turns', { holder, tree, shared });
}

export function leaveQueue(holder: string): void {
  executeSql('DELETE FROM turns WHERE holder = ?', holder);
}

/** The entries of every work tree's queue, oldest first. */
export const queueEntries = (): QueueEntry[] => select('SELECT holder, tree, shared FROM turns ORDER BY sequence');
