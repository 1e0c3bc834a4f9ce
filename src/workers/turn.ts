import { monotonicMs } from '../system/clock.ts';
import { writeAtomically } from '../system/files.ts';
import { Tail } from '../system/lines.ts';
import type { Launch, ProgramExit } from '../system/processes/launch.ts';
import type { Adapter, Assignment, WorkerProgress } from './adapter.ts';
import { programOf, workerEnvironment } from './command-line.ts';
import type { ObservedTurn } from './outcome.ts';
import { Transcript } from './transcript.ts';

/** How long an agent may take to exit after its turn has ended. It saves its conversation in that time. */
const EXIT_SECONDS = 3;
const STDERR_TAIL_LENGTH = 8192;

/** Starts the agent once, and listens until no process of it is left. */
export async function observeTurn(
  adapter: Adapter,
  assignment: Assignment,
  launch: Launch,
  onProgress: (progress: WorkerProgress) => void,
): Promise<ObservedTurn> {
  const { worker, cwd, idleSeconds } = assignment;
  const { args, input = '', env, files = {}, keepsDeadline = false } = adapter.invoke(assignment);
  for (const [file, content] of Object.entries(files)) writeAtomically(file, content, { durable: false });

  const timeoutSeconds = assignment.timeoutSeconds + (keepsDeadline ? assignment.graceSeconds : 0);
  const transcript = new Transcript(onProgress);
  const stderr = new Tail(STDERR_TAIL_LENGTH);

  // An agent that does not exit after its turn is stopped, early enough that the idle limit does not report it as stuck.
  const exitSeconds = idleSeconds ? Math.min(EXIT_SECONDS, idleSeconds / 2) : EXIT_SECONDS;
  const stop = new AbortController();
  const startedAt = monotonicMs();
  let turnEnd: { afterMs: number; exitTimer: NodeJS.Timeout } | undefined;

  const listener = adapter.listen(assignment, (event) => {
    transcript.record(event);
    if (event.type === 'finished' || event.type === 'failure') {
      turnEnd ??= { afterMs: monotonicMs() - startedAt, exitTimer: setTimeout(() => stop.abort(), exitSeconds * 1000) };
    } else if (event.type === 'continued') {
      clearTimeout(turnEnd?.exitTimer);
      turnEnd = undefined;
    }
  });

  try {
    const rawExit = await launch({
      command: [...programOf(worker), ...args],
      cwd,
      env: { ...workerEnvironment(worker, assignment.env, cwd), ...env },
      input: listener.input ?? input,
      timeoutSeconds,
      idleSeconds: idleSeconds ?? undefined,
      stop: stop.signal,
      askToStop: listener.askToStop,
      isKilledAtLimit: listener.isKilledAtLimit,
      onOutput(stream, text) {
        if (stream === 'stderr') stderr.write(text);
        listener.write(stream, text);
      },
    });
    const turnEndedMs = turnEnd?.afterMs ?? Number.POSITIVE_INFINITY;
    await listener.end(rawExit);

    // The agent finished its turn in time, and the deadline passed while it was exiting.
    const wasInTime = rawExit.stoppedBy === 'deadline' && turnEndedMs < timeoutSeconds * 1000;
    const exit: ProgramExit = wasInTime ? { ...rawExit, stoppedBy: 'request' } : rawExit;
    return { exit, transcript, stderrTail: stderr.text(), keptDeadline: keepsDeadline, turnEndedMs };
  } finally {
    clearTimeout(turnEnd?.exitTimer);
    transcript.close();
  }
}
