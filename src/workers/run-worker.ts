import { writeAtomically } from '../system/files.ts';
import type { Launch } from '../system/processes/launch.ts';
import type { Adapter } from './adapter.ts';
import { agy } from './agents/agy.ts';
import { claude } from './agents/claude.ts';
import { codex } from './agents/codex.ts';
import { plain } from './agents/plain.ts';
import type { Assignment, WorkerOutcome, WorkerProgress } from './assignment.ts';
import { programOf, workerEnvironment } from './environment.ts';
import { missingWorker } from './installed.ts';
import { outcomeOf } from './outcome.ts';
import { Tail } from './tail.ts';
import { Transcript } from './transcript.ts';
import { NO_WORKER, UNKNOWN_USAGE, type WorkerFailure, type WorkerKind } from './worker.ts';

export type { Assignment, WorkerOutcome, WorkerProgress };

const ADAPTERS: Record<WorkerKind, Adapter> = { agy, codex, claude, plain };

/** How long an agent may take to exit after its last word. It saves its conversation in that time. */
const LINGER_SECONDS = 3;
const STDERR_TAIL_LENGTH = 8192;

/** Runs a worker to its end, and says what it claimed or why it failed. */
export async function runWorker(
  assignment: Assignment,
  launch: Launch,
  onProgress: (progress: WorkerProgress) => void,
): Promise<WorkerOutcome> {
  const { worker, cwd, env, timeoutSeconds, graceSeconds, idleSeconds } = assignment;
  if (worker.kind === NO_WORKER) return notStarted(null);

  const missing = missingWorker(worker, cwd, env);
  if (missing) return notStarted(missing);

  const adapter = ADAPTERS[worker.kind];
  const { args, input, files = {}, keepsDeadline = false } = adapter.invoke(assignment);
  for (const [file, content] of Object.entries(files)) writeAtomically(file, content, { durable: false });

  const transcript = new Transcript(onProgress);
  const dismissal = dismissalWithin(idleSeconds);
  const stderr = new Tail(STDERR_TAIL_LENGTH);
  const listener = adapter.listen(assignment, (event) => {
    transcript.record(event);
    if (event.type === 'finished' || event.type === 'failure') dismissal.schedule();
  });

  try {
    const ending = await launch({
      command: [...programOf(worker), ...args],
      cwd,
      env: workerEnvironment(worker, env, cwd),
      input,
      timeoutSeconds: timeoutSeconds + (keepsDeadline ? graceSeconds : 0),
      idleSeconds: idleSeconds ?? undefined,
      stop: dismissal.signal,
      onOutput(stream, text) {
        if (stream === 'stderr') stderr.write(text);
        listener.write(stream, text);
      },
    });
    listener.end(ending);
    return outcomeOf(assignment, { ending, transcript, stderrTail: stderr.text(), keptDeadline: keepsDeadline });
  } finally {
    dismissal.cancel();
    transcript.close();
  }
}

/** The command line that `runWorker` would start. Writes nothing. */
export function describeCommand(assignment: Assignment): string[] {
  const { worker } = assignment;
  return worker.kind === NO_WORKER ? [] : [...programOf(worker), ...ADAPTERS[worker.kind].invoke(assignment).args];
}

function notStarted(failure: WorkerFailure | null): WorkerOutcome {
  return { exitCode: null, sessionId: null, usage: UNKNOWN_USAGE, failure, answer: null, warnings: [] };
}

/** It comes before the idle limit, so that an agent that has finished is never taken for one that is stuck. */
function dismissalWithin(idleSeconds: number | null) {
  const controller = new AbortController();
  const seconds = idleSeconds ? Math.min(LINGER_SECONDS, idleSeconds / 2) : LINGER_SECONDS;
  let timer: NodeJS.Timeout | undefined;

  return {
    signal: controller.signal,
    schedule() {
      timer ??= setTimeout(() => controller.abort(), seconds * 1000);
    },
    cancel: () => clearTimeout(timer),
  };
}
