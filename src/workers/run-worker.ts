import type { Launch } from '../system/processes/launch.ts';
import type { Adapter, Assignment, WorkerOutcome, WorkerProgress } from './adapter.ts';
import { acp } from './agents/acp/acp.ts';
import { agy } from './agents/agy.ts';
import { claude } from './agents/claude.ts';
import { codex } from './agents/codex.ts';
import { gemini } from './agents/gemini.ts';
import { opencode } from './agents/opencode.ts';
import { plain } from './agents/plain.ts';
import { programOf } from './command-line.ts';
import { flagFailure, flagRejection, LOST_CONVERSATION } from './failures.ts';
import { askerFor, versionIn, whyWorkerCannotStart } from './installed.ts';
import type { WorkerKind } from './kinds.ts';
import { outcomeOf } from './outcome.ts';
import { observeTurn } from './turn.ts';
import { NO_WORKER, UNKNOWN_USAGE, type WorkerFailure } from './worker.ts';

const ADAPTERS: Record<WorkerKind, Adapter> = { agy, codex, claude, gemini, opencode, acp, plain };

/** Runs a worker to its end, and says what it claimed or why it failed. */
export async function runWorker(
  assignment: Assignment,
  launch: Launch,
  onProgress: (progress: WorkerProgress) => void,
): Promise<WorkerOutcome> {
  const { worker, cwd, env, resume } = assignment;
  if (worker.kind === NO_WORKER) return notStarted(null);

  const missing = whyWorkerCannotStart(worker, cwd, env);
  if (missing) return notStarted(missing);

  const adapter = ADAPTERS[worker.kind];
  const ask = askerFor(launch, assignment);
  let spentMs = 0;

  const takeTurn = async (given: Assignment) => {
    const turn = await observeTurn(adapter, given, launch, onProgress);
    const outcome = outcomeOf(given, turn);
    spentMs += turn.exit.durationMs;

    const rejection = outcome.failure && flagRejection(describeCommand(given), turn.transcript.startupError);
    if (!rejection) return outcome;
    return { ...outcome, failure: flagFailure(worker, rejection, versionIn(await ask(['--version']))) };
  };

  if (resume === null) return takeTurn(assignment);

  if ((await adapter.canResume?.(resume.sessionId, assignment, ask)) !== false) {
    const outcome = await takeTurn(assignment);
    if (!lostConversation(outcome)) return warnIfNotResumed(outcome, resume.sessionId);
  }
  return warnIfNotResumed(await takeTurn(inNewConversation(assignment, spentMs)), resume.sessionId, true);
}

/** The command line that `runWorker` would start. Writes nothing. */
export function describeCommand(assignment: Assignment): string[] {
  const { worker } = assignment;
  return worker.kind === NO_WORKER ? [] : [...programOf(worker), ...ADAPTERS[worker.kind].invoke(assignment).args];
}

function notStarted(failure: WorkerFailure | null): WorkerOutcome {
  const usage = UNKNOWN_USAGE;
  return { exitCode: null, sessionId: null, usage, failure, answer: null, writtenFiles: [], warnings: [] };
}

/** Whether the worker stopped because it could not find the conversation to resume. */
function lostConversation({ failure, sessionId }: WorkerOutcome): boolean {
  // The standard error of a crash may come from a tool, unless the worker crashed before it had a conversation.
  const isOwnError = failure?.code === 'WORKER_SETUP' || (failure?.code === 'WORKER_CRASHED' && sessionId === null);
  return isOwnError && LOST_CONVERSATION.test(failure.message);
}

/** The same work in a new conversation, in the time that is left. */
function inNewConversation(assignment: Assignment, spentMs: number): Assignment {
  const { AGENTCTL_SESSION_ID: _lost, ...env } = assignment.env;
  const timeoutSeconds = Math.max(1, Math.round(assignment.timeoutSeconds - spentMs / 1000));
  return { ...assignment, env, timeoutSeconds, resume: null };
}

/** Given an id that they do not know, some agents start a new conversation without saying so. */
function warnIfNotResumed(outcome: WorkerOutcome, wantedId: string, wasRestarted = false): WorkerOutcome {
  const isSame = !wasRestarted && (outcome.sessionId === null || outcome.sessionId === wantedId);
  if (isSame) return outcome;

  const message = `The conversation ${wantedId} could not be resumed, so the worker started a new one.`;
  return { ...outcome, warnings: [{ code: 'SESSION_NOT_RESUMED', message }, ...outcome.warnings] };
}
