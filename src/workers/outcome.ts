import { warningsFrom } from '../system/errors.ts';
import type { ProgramExit } from '../system/processes/launch.ts';
import { lastCharacters, listSome, oneLine } from '../system/text.ts';
import type { Assignment, WorkerOutcome } from './adapter.ts';
import { findAnswer, readAnswer } from './answer/read.ts';
import { crashFailure, deadlineFailure, deniedFailure, idleFailure, startFailure } from './failures.ts';
import type { Transcript } from './transcript.ts';
import type { WorkerFailure } from './worker.ts';

const QUOTED_STDERR_LENGTH = 400;

export interface ObservedTurn {
  exit: ProgramExit;
  transcript: Transcript;
  stderrTail: string;
  /** The agent was told the time limit: see `Invocation.keepsDeadline`. */
  keptDeadline: boolean;
  /** How long after its start the agent reported that it had finished or failed. Infinite if it did not. */
  turnEndedMs: number;
}

export function outcomeOf(assignment: Assignment, turn: ObservedTurn): WorkerOutcome {
  const { exit, transcript } = turn;
  const { sessionId, usage, deniedTools } = transcript;
  const exitCode = exit.stoppedBy === 'request' ? null : exit.exitCode;
  const facts = { exitCode, sessionId, usage, writtenFiles: transcript.written.list(assignment.cwd) };
  if (exit.stoppedBy === 'cancel') return { ...facts, failure: null, answer: null, warnings: [] };

  const failure = failureOf(assignment, turn);
  const { output, isExcerpt } = transcript.answer;
  const answer = (failure ? findAnswer : readAnswer)(output, assignment.taskType, isExcerpt);
  const isWarned = deniedTools.length > 0 && failure?.code !== 'PERMISSION_DENIED';
  const warnings = warningsFrom({ TOOLS_DENIED: isWarned && `The worker was denied ${listSome(deniedTools)}.` });
  return { ...facts, failure, answer, warnings };
}

/** The first that applies decides. */
function failureOf(assignment: Assignment, turn: ObservedTurn): WorkerFailure | null {
  const { worker, timeoutSeconds, idleSeconds } = assignment;
  const { exit, transcript, keptDeadline, turnEndedMs } = turn;
  const { activity, answer, deniedTools } = transcript;

  // An agent that stops itself at the deadline may call that an error, or a success.
  const stoppedItself = keptDeadline && Math.min(turnEndedMs, exit.durationMs) >= timeoutSeconds * 1000;

  if (exit.startError !== null) return startFailure(worker, exit.startError);
  if (exit.stoppedBy === 'deadline' || stoppedItself) return deadlineFailure(worker, timeoutSeconds, activity);
  if (exit.stoppedBy === 'idle') return idleFailure(worker, idleSeconds ?? 0, activity);
  if (transcript.failure) return transcript.failure;

  const crash = describeCrash(turn);
  if (crash !== null) return crashFailure(worker, crash, endOfStderr(turn.stderrTail));

  const isSilent = typeof answer.output === 'string' && answer.output.trim() === '';
  return isSilent && deniedTools.length > 0 ? deniedFailure(worker, deniedTools) : null;
}

function describeCrash({ exit, transcript: { finish } }: ObservedTurn): string | null {
  if (finish && (finish.exitsWithError || exit.stoppedBy === 'request')) return null;
  if (exit.exitCode === null) return `was killed by ${exit.signal ?? 'a signal'}`;
  if (exit.exitCode !== 0) return `exited with ${exit.exitCode}`;
  return finish ? null : 'exited before it had finished its turn';
}

/** The end of standard error, without the frames of a stack trace. */
function endOfStderr(stderr: string): string {
  const lines = stderr.split('\n').filter((line) => !/^\s+at |^Node\.js v|^[\s^]*$/.test(line));
  return oneLine(lastCharacters(lines.slice(-3).join(' '), QUOTED_STDERR_LENGTH), QUOTED_STDERR_LENGTH);
}
