import type { Assignment, WorkerOutcome } from './assignment.ts';
import { LOST_CONVERSATION } from './failures.ts';

/** Whether the worker stopped because it could not find the conversation to resume. */
export function lostConversation({ failure, sessionId }: WorkerOutcome): boolean {
  // A crash's last words can be a tool's, unless the worker never got as far as its conversation.
  const isOwnError = failure?.code === 'WORKER_SETUP' || (failure?.code === 'WORKER_CRASHED' && sessionId === null);
  return isOwnError && LOST_CONVERSATION.test(failure.message);
}

/** The same work in a new conversation, in the time that is left. */
export function afresh(assignment: Assignment, spentMs: number): Assignment {
  const { AGENTCTL_SESSION_ID: _lost, ...env } = assignment.env;
  const timeoutSeconds = Math.max(1, Math.round(assignment.timeoutSeconds - spentMs / 1000));
  return { ...assignment, env, timeoutSeconds, resume: null };
}

/** Given an id that they do not know, some agents start a new conversation by themselves, without a word. */
export function withResumeDisclosed(outcome: WorkerOutcome, wantedId: string, wasRestarted = false): WorkerOutcome {
  const isSame = !wasRestarted && (outcome.sessionId === null || outcome.sessionId === wantedId);
  if (isSame) return outcome;

  const message = `The conversation ${wantedId} could not be resumed, so the worker started a new one.`;
  return { ...outcome, warnings: [{ code: 'SESSION_NOT_RESUMED', message }, ...outcome.warnings] };
}
