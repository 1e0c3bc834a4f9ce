import type { TaskType } from '../contract/contract.ts';
import type { RunStatus } from '../evidence/status.ts';
import { select, selectValues } from './database.ts';
import { isUndecided } from './events.ts';
import { beganWithGoal } from './goals.ts';
import { type RunRecord, selectRuns } from './runs.ts';

/* Queries over the runs of every project. */

export interface RunFilter {
  projectKey?: string | undefined;
  /** `live` is queued or running. */
  status?: RunStatus | 'live' | undefined;
  worker?: string | undefined;
  taskType?: TaskType | undefined;
  /** Part of the title, the task's name, the error code or the run's id, in any letter case and Unicode form. */
  text?: string | undefined;
}

/** Newest first. */
export function searchRuns(filter: RunFilter, limit: number, offset: number): RunRecord[] {
  const { condition, parameters } = conditionOf(filter);
  return selectRuns(`${condition} ORDER BY sequence DESC LIMIT ? OFFSET ?`, ...parameters, limit, offset);
}

export function countRuns(filter: RunFilter): number {
  const { condition, parameters } = conditionOf(filter);
  const sql = `SELECT count(*) FROM runs JOIN tasks ON ref = taskRef WHERE ${condition}`;
  return selectValues<number>(sql, ...parameters)[0] ?? 0;
}

export function workersUsed(): string[] {
  return selectValues('SELECT DISTINCT worker FROM runs ORDER BY worker');
}

const USAGE_COLUMNS = ['worker', 'errorCode', 'tokenUsage', 'createdAt', 'startedAt', 'finishedAt'] as const;
export type RunUsage = Pick<RunRecord, (typeof USAGE_COLUMNS)[number]>;

/** Oldest first. Only these columns are read, since there may be thousands of rows. */
export function usageSince(time: string): RunUsage[] {
  return select(`SELECT ${USAGE_COLUMNS.join()} FROM runs WHERE finishedAt >= ? ORDER BY sequence`, time);
}

/**
 * The tasks that may be waiting for a person, newest first. It includes every task that is neither accepted nor closed
 * and has work to accept, a question, nothing to do or no attempts left, and may include others. Tasks whose first contract lies
 * under `flowFolder` are left out, unless they began with a goal.
 * `deliverable` is 1 if the last run is deliverable.
 */
export function undecidedTasks(flowFolder: string): { ref: number; deliverable: number }[] {
  return select<{ ref: number; deliverable: boolean }>(
    `SELECT last.taskRef AS ref, last.deliverable
     FROM (
       SELECT min(sequence) AS firstRun, max(sequence) AS lastRun, sum(attemptCounted) >= min(maxAttempts) AS reachedCap,
         sum(taskType IN ('implementation', 'testing')) AS workRuns
       FROM runs GROUP BY taskRef
     )
     JOIN runs AS first ON first.sequence = firstRun
     JOIN runs AS last ON last.sequence = lastRun
     WHERE last.finishedAt IS NOT NULL AND (instr(first.contractPath, ?) != 1 OR ${beganWithGoal('last.taskRef')})
       AND iif(last.deliverable, workRuns > 0, reachedCap OR last.errorCode IN ('NEEDS_INPUT', 'NO_CHANGE')
         OR ${beganWithGoal('last.taskRef')})
       AND ${isUndecided('last.taskRef')}
     ORDER BY lastRun DESC`,
    flowFolder,
  ).map(({ ref, deliverable }) => ({ ref, deliverable: Number(deliverable) }));
}

function conditionOf({ projectKey, status, worker, taskType, text }: RunFilter) {
  const tests = Object.entries({
    // The unary plus keeps SQLite walking the runs backwards, instead of sorting all of a project's.
    '+projectKey = ?': projectKey,
    'status = ?': status === 'live' ? undefined : status,
    'worker = ?': worker,
    'taskType = ?': taskType,
    'sequence IN (SELECT value FROM json_each(?))': text && JSON.stringify(sequencesWithText(text)),
  }).flatMap(([sql, value]) => (value ? { sql, value } : []));

  return {
    condition: [status === 'live' ? 'finishedAt IS NULL' : 'true', ...tests.map(({ sql }) => sql)].join(' AND '),
    parameters: tests.map(({ value }) => value),
  };
}

/** The text is compared here, because SQLite knows the letter case of ASCII only, and no Unicode forms. */
function sequencesWithText(text: string): number[] {
  const wanted = foldForSearch(text);
  return select<{ sequence: number; words: string }>(
    `SELECT sequence, runs.title || ' ' || phaseId || '/' || taskId || ' ' || id || ' ' || coalesce(errorCode, '') AS words
     FROM runs JOIN tasks ON ref = taskRef`,
  ).flatMap(({ sequence, words }) => (foldForSearch(words).includes(wanted) ? sequence : []));
}

/** Lower case and then upper case makes ß, ẞ and SS alike, and σ and ς. Turkish İ becomes I with a separate dot. */
function foldForSearch(text: string): string {
  return text.normalize('NFKC').toLowerCase().toUpperCase().replaceAll('I\u0307', 'I').normalize('NFKC');
}
