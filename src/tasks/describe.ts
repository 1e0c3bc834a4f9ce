import { loadHistory } from '../attempts/history.ts';
import {
  type AttemptCounter,
  isPersonsCheck,
  TAKEOVER_ATTEMPTS,
  type TaskHistory,
  type TaskState,
  taskStatusOf,
} from '../attempts/task-state.ts';
import type { Decision } from '../ledger/events.ts';
import { isLive, type RunRecord } from '../ledger/runs.ts';
import { type TaskRecord, tasksOfProject } from '../ledger/tasks.ts';
import { projectOf } from '../project/identity.ts';
import { recoverAbandonedRuns } from '../runs/abandoned.ts';
import { openFindingsOf } from '../runs/notes/findings.ts';
import { type RunSummary, summarizeRun } from '../runs/status.ts';
import { loadPlan, observationsOf } from '../runs/stored-run.ts';
import { pathsOf } from '../snapshot/snapshot.ts';
import { pick, unique } from '../system/collections.ts';
import { oneLine } from '../system/text.ts';
import { judge } from '../verdict/verdict.ts';
import type { ReviewFinding } from '../workers/answer/answer.ts';
import { type Note, notesOfTask } from './notes.ts';

export interface TaskSummary extends Pick<TaskRecord, 'phaseId' | 'taskId' | 'title'> {
  state: TaskState;
  cycle: number;
  /** Attempts used in this cycle, with those that live runs hold. */
  counts: Record<AttemptCounter, number>;
  maxAttempts: number | null;
  takeoverBudget: number;
  lastRun: RunSummary | null;
}

export interface Attempt extends RunSummary, Pick<RunRecord, 'cycle' | 'purpose' | 'inTakeover' | 'attemptCounted'> {
  /** The person whose edits it checked. */
  editedBy: string | null;
  /** Why it fell short. */
  reason: string | null;
  /** The worker's words: untrusted. */
  summary: string | null;
  /** What it proved, in a sentence. */
  proofSummary: string | null;
  modifiedFiles: string[];
}

export interface TaskDetail extends TaskSummary {
  history: Attempt[];
  decisions: Decision[];
  /** What people have said to its workers, oldest first. */
  notes: Note[];
  /** What reviews have found, and no later one has cleared. A reviewer's words: untrusted. */
  openFindings: ReviewFinding[];
  /** For a halted task: what the user needs to know. */
  blockers: string[];
}

const MOST_FILES = 50;

export async function listTasks(folder: string): Promise<TaskSummary[]> {
  await recoverAbandonedRuns();
  return tasksOfProject(projectOf(folder).key).map((task) => summarizeTask(task, loadHistory(task.ref)));
}

export function describeTask(task: TaskRecord): TaskDetail {
  const history = loadHistory(task.ref);
  const summary = summarizeTask(task, history);

  const blockers = summary.state === 'halted' ? blockersOf(taskStatusOf(history).runs) : [];
  const said = { notes: notesOfTask(task.ref), openFindings: openFindingsOf(history) };
  return { ...summary, history: history.runs.map(describeAttempt), decisions: history.decisions, ...said, blockers };
}

function summarizeTask(task: TaskRecord, history: TaskHistory): TaskSummary {
  const { state, cycle, used, maxAttempts } = taskStatusOf(history);
  const last = history.runs.at(-1);

  return {
    ...pick(task, 'phaseId', 'taskId', 'title'),
    state,
    cycle,
    counts: used,
    maxAttempts: maxAttempts ?? last?.maxAttempts ?? null,
    takeoverBudget: TAKEOVER_ATTEMPTS,
    lastRun: last === undefined ? null : summarizeRun(last),
  };
}

export function describeAttempt(run: RunRecord): Attempt {
  const observations = observationsOf(run.id);
  const reason = isLive(run) || run.errorCode === null ? undefined : judge(observations, run.taskType).error?.message;
  const summary = observations.answer?.answer.summary;

  return {
    ...summarizeRun(run),
    ...pick(run, 'cycle', 'purpose', 'inTakeover', 'attemptCounted'),
    editedBy: (isPersonsCheck(run) && loadPlan(run.id).recheck?.editedBy) || null,
    reason: reason === undefined ? null : oneLine(reason.replaceAll('<run>', run.id), 500),
    summary: summary ? oneLine(summary, 500) : null,
    proofSummary: observations.proof?.shown.summary ?? null,
    modifiedFiles: pathsOf(observations.changes.slice(0, MOST_FILES)),
  };
}

/** Why each of the takeover's runs fell short, with the last words of the check that failed last. */
function blockersOf(runs: RunRecord[]): string[] {
  const attempts = runs.filter((run) => run.inTakeover && run.attemptCounted);
  const reasons = attempts.map(
    (run) => describeAttempt(run).reason ?? (run.checkCount === 0 ? `Run ${run.id} had no checks.` : null),
  );

  const failed = attempts.flatMap((run) => observationsOf(run.id).checks).findLast(({ failure }) => failure !== null);
  const tail = failed?.outputTail ?? '';
  const output = tail.trim() ? `Its output ended with: ${oneLine(tail.slice(-500), 500)}` : null;
  return unique([...reasons, output]).filter((blocker) => blocker !== null);
}
