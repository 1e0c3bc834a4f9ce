import { monotonicMs } from '../system/clock.ts';
import { writeAtomically } from '../system/files.ts';
import type { Launch } from '../system/processes/launch.ts';
import type { Adapter } from './adapter.ts';
import type { Assignment, WorkerProgress } from './assignment.ts';
import { programOf, workerEnvironment } from './environment.ts';
import type { Observation } from './outcome.ts';
import { Tail } from './tail.ts';
import { Transcript } from './transcript.ts';

/** How long an agent may take to exit after its last word. It saves its conversation in that time. */
const LINGER_SECONDS = 3;
const STDERR_TAIL_LENGTH = 8192;

/** Starts the agent once, and listens until no process of it is left. */
export async function observeTurn(
  adapter: Adapter,
  assignment: Assignment,
  launch: Launch,
  onProgress: (progress: WorkerProgress) => void,
): Promise<Observation> {
  const { worker, cwd, idleSeconds } = assignment;
  const { args, input = '', env, files = {}, keepsDeadline = false } = adapter.invoke(assignment);
  for (const [file, content] of Object.entries(files)) writeAtomically(file, content, { durable: false });

  const timeoutSeconds = assignment.timeoutSeconds + (keepsDeadline ? assignment.graceSeconds : 0);
  const transcript = new Transcript(onProgress);
  const dismissal = new Dismissal(idleSeconds);
  const stderr = new Tail(STDERR_TAIL_LENGTH);
  const listener = adapter.listen(assignment, (event) => {
    transcript.record(event);
    if (event.type === 'finished' || event.type === 'failure') dismissal.schedule();
    if (event.type === 'continued') dismissal.cancel();
  });

  try {
    const ending = await launch({
      command: [...programOf(worker), ...args],
      cwd,
      env: { ...workerEnvironment(worker, assignment.env, cwd), ...env },
      input: listener.input ?? input,
      timeoutSeconds,
      idleSeconds: idleSeconds ?? undefined,
      stop: dismissal.signal,
      askToStop: listener.askToStop,
      isKilledAtLimit: listener.isKilledAtLimit,
      onOutput(stream, text) {
        if (stream === 'stderr') stderr.write(text);
        listener.write(stream, text);
      },
    });
    const { lastWordMs } = dismissal;
    await listener.end(ending);

    // The deadline came while an agent that had finished in time was being waited for.
    const wasInTime = ending.stoppedBy === 'deadline' && lastWordMs < timeoutSeconds * 1000;
    return {
      ending: wasInTime ? { ...ending, stoppedBy: 'request' } : ending,
      transcript,
      stderrTail: stderr.text(),
      keptDeadline: keepsDeadline,
      lastWordMs,
    };
  } finally {
    dismissal.cancel();
    transcript.close();
  }
}

/** Stops an agent that lingers after its last word, and before the idle limit could take it for one that is stuck. */
class Dismissal {
  lastWordMs = Number.POSITIVE_INFINITY;
  readonly #controller = new AbortController();
  readonly #startedAt = monotonicMs();
  readonly #seconds: number;
  #timer: NodeJS.Timeout | undefined;

  constructor(idleSeconds: number | null) {
    this.#seconds = idleSeconds ? Math.min(LINGER_SECONDS, idleSeconds / 2) : LINGER_SECONDS;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  schedule(): void {
    if (this.#timer !== undefined) return;
    this.lastWordMs = monotonicMs() - this.#startedAt;
    this.#timer = setTimeout(() => this.#controller.abort(), this.#seconds * 1000);
  }

  cancel(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.lastWordMs = Number.POSITIVE_INFINITY;
  }
}
