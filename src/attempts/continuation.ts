import { type Contract, LONGEST_TIMEOUT_SECONDS, type TaskType } from '../contract/contract.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { refusal } from '../system/errors.ts';
import { type TaskHistory, taskStatusOf } from './task-state.ts';

/** After one timeout, and after two or more, as multiples of the limit that first ran out. */
const FIRST_RAISE = 1.5;
const SECOND_RAISE = 2;

export interface Continuation {
  /** Null when no run of this type has timed out. */
  timeoutSeconds: number | null;
  /** The conversation that the last attempt's timeout cut short. */
  sessionId: string | null;
}

/** What a task's next run of a type inherits from its timeouts. */
export function continuationOf(history: TaskHistory, type: TaskType, worker: string): Continuation {
  const attempts = taskStatusOf(history).runs.filter(
    (run) => run.taskType === type && run.purpose === 'work' && run.attemptCounted,
  );
  const [first, second] = attempts.filter((run) => run.status === 'TIMEOUT');
  if (first === undefined) return { timeoutSeconds: null, sessionId: null };

  const last = attempts.at(-1);
  const resumes = last?.status === 'TIMEOUT' && last.worker === worker && type !== 'validation';
  const raised = Math.ceil(first.timeoutSeconds * (second === undefined ? FIRST_RAISE : SECOND_RAISE));
  return { timeoutSeconds: Math.min(LONGEST_TIMEOUT_SECONDS, raised), sessionId: resumes ? last.sessionId : null };
}

/** Throws unless a contract may resume the conversation that it names. `sessionRuns` are all the runs known to have had it. */
export function checkSession(
  contract: Contract,
  history: TaskHistory,
  continuation: Continuation,
  sessionRuns: RunRecord[],
): void {
  const { sessionId, sessionReason, taskType } = contract;
  if (sessionId === null) return;

  const fresh = 'Remove `session_id` to start with a fresh context.';
  const refuse = (message: string, hint = fresh) => refusal('SESSION_REUSE', message, hint);
  const ownRuns = new Set(history.runs.map(({ id }) => id));
  const [owner] = sessionRuns;

  if (taskType === 'validation')
    throw refuse('A validation must not know what the author intended, so it resumes no conversation.');
  if (owner !== undefined && !sessionRuns.some(({ id }) => ownRuns.has(id)))
    throw refuse(`That conversation belongs to the task ${owner.phaseId}/${owner.taskId}.`);
  if (!sessionReason?.trim() && sessionId !== continuation.sessionId) {
    const hint = `Add \`session_reason\`. Or: ${fresh}`;
    throw refuse('Except after a timeout, resuming a conversation needs a reason.', hint);
  }
}
