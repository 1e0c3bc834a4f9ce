import type { Launch } from '../system/processes/launch.ts';
import type { Adapter } from './adapter.ts';
import { acp } from './agents/acp/acp.ts';
import { agy } from './agents/agy.ts';
import { claude } from './agents/claude.ts';
import { codex } from './agents/codex.ts';
import { gemini } from './agents/gemini.ts';
import { opencode } from './agents/opencode.ts';
import { plain } from './agents/plain.ts';
import { askThrough, versionIn } from './ask.ts';
import type { Assignment, WorkerOutcome, WorkerProgress } from './assignment.ts';
import { programOf } from './environment.ts';
import { missingWorker } from './installed.ts';
import { outcomeOf } from './outcome.ts';
import { flagFailure, flagRejection } from './rejected-flags.ts';
import { afresh, lostConversation, withResumeDisclosed } from './resume.ts';
import { observeTurn } from './turn.ts';
import { NO_WORKER, UNKNOWN_USAGE, type WorkerFailure, type WorkerKind } from './worker.ts';

export type { Assignment, WorkerOutcome, WorkerProgress };

const ADAPTERS: Record<WorkerKind, Adapter> = { agy, codex, claude, gemini, opencode, acp, plain };

/** Runs a worker to its end, and says what it claimed or why it failed. */
export async function runWorker(
  assignment: Assignment,
  launch: Launch,
  onProgress: (progress: WorkerProgress) => void,
): Promise<WorkerOutcome> {
  const { worker, cwd, env, resume } = assignment;
  if (worker.kind === NO_WORKER) return notStarted(null);

  const missing = missingWorker(worker, cwd, env);
  if (missing) return notStarted(missing);

  const adapter = ADAPTERS[worker.kind];
  const ask = askThrough(launch, assignment);
  let spentMs = 0;

  const takeTurn = async (given: Assignment) => {
    const observation = await observeTurn(adapter, given, launch, onProgress);
    const outcome = outcomeOf(given, observation);
    spentMs += observation.ending.durationMs;

    const { complaint } = observation.transcript;
    const rejection = outcome.failure && flagRejection(describeCommand(given), complaint);
    if (!rejection) return outcome;
    return { ...outcome, failure: flagFailure(worker, rejection, versionIn(await ask(['--version']))) };
  };

  if (resume === null) return takeTurn(assignment);

  if ((await adapter.canResume?.(resume.sessionId, assignment, ask)) !== false) {
    const outcome = await takeTurn(assignment);
    if (!lostConversation(outcome)) return withResumeDisclosed(outcome, resume.sessionId);
  }
  return withResumeDisclosed(await takeTurn(afresh(assignment, spentMs)), resume.sessionId, true);
}

/** The command line that `runWorker` would start. Writes nothing. */
export function describeCommand(assignment: Assignment): string[] {
  const { worker } = assignment;
  return worker.kind === NO_WORKER ? [] : [...programOf(worker), ...ADAPTERS[worker.kind].invoke(assignment).args];
}

function notStarted(failure: WorkerFailure | null): WorkerOutcome {
  return {
    exitCode: null,
    sessionId: null,
    usage: UNKNOWN_USAGE,
    failure,
    answer: null,
    writtenFiles: [],
    warnings: [],
  };
}
