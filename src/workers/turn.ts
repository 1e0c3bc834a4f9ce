import { monotonicMs } from '../system/clock.ts';
import { writeAtomically } from '../system/files.ts';
import { Tail } from '../system/lines.ts';
import type { Launch } from '../system/processes/launch.ts';
import type { Adapter } from './adapter.ts';
import type { Assignment, WorkerProgress } from './assignment.ts';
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
  const exitTimer = new ExitTimer(idleSeconds);
  const stderr = new Tail(STDERR_TAIL_LENGTH);
  const listener = adapter.listen(assignment, (event) => {
    transcript.record(event);
    if (event.type === 'finished' || event.type === 'failure') exitTimer.schedule();
    if (event.type === 'continued') exitTimer.cancel();
  });

  try {
    const exit = await launch({
      command: [...programOf(worker), ...args],
      cwd,
      env: { ...workerEnvironment(worker, assignment.env, cwd), ...env },
      input: listener.input ?? input,
      timeoutSeconds,
      idleSeconds: idleSeconds ?? undefined,
      stop: exitTimer.signal,
      askToStop: listener.askToStop,
      isKilledAtLimit: listener.isKilledAtLimit,
      onOutput(stream, text) {
        if (stream === 'stderr') stderr.write(text);
        listener.write(stream, text);
      },
    });
    const { turnEndedMs } = exitTimer;
    await listener.end(exit);

    // The agent finished its turn in time, and the deadline passed while it was exiting.
    const wasInTime = exit.stoppedBy === 'deadline' && turnEndedMs < timeoutSeconds * 1000;
    return {
      exit: wasInTime ? { ...exit, stoppedBy: 'request' } : exit,
      transcript,
      stderrTail: stderr.text(),
      keptDeadline: keepsDeadline,
      turnEndedMs,
    };
  } finally {
    exitTimer.cancel();
    transcript.close();
  }
}

/** Stops an agent that does not exit after its turn, early enough that the idle limit does not report it as stuck. */
class ExitTimer {
  turnEndedMs = Number.POSITIVE_INFINITY;
  readonly #controller = new AbortController();
  readonly #startedAt = monotonicMs();
  readonly #seconds: number;
  #timer: NodeJS.Timeout | undefined;

  constructor(idleSeconds: number | null) {
    this.#seconds = idleSeconds ? Math.min(EXIT_SECONDS, idleSeconds / 2) : EXIT_SECONDS;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  schedule(): void {
    if (this.#timer !== undefined) return;
    this.turnEndedMs = monotonicMs() - this.#startedAt;
    this.#timer = setTimeout(() => this.#controller.abort(), this.#seconds * 1000);
  }

  cancel(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.turnEndedMs = Number.POSITIVE_INFINITY;
  }
}
