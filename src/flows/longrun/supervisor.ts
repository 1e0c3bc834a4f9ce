import { historyOf } from '../../attempts/history.ts';
import type { Config } from '../../config/config.ts';
import { isLive, requestCancel } from '../../ledger/runs.ts';
import { stopwatchWithoutSleep } from '../../system/clock.ts';
import { type FlowObserver, RunDriver } from '../runtime/driver.ts';
import { type LongrunSession, saveSession } from './session.ts';
import { budgetReached, interruption, isOutOfTime } from './stops.ts';
import { requestedStop } from './supervisor-control.ts';

const TICK_MS = 200;
const SAVE_EVERY_MS = 30_000;

/** A supervisor at work. It measures the runtime, and cancels the live run when that is used up or the user asks. */
export class Supervisor {
  readonly session: LongrunSession;
  /** As it was when this process began. It is not read again, since workers can edit the file. */
  readonly config: Config;
  readonly observer: FlowObserver;
  readonly driver: RunDriver;
  readonly #timer: NodeJS.Timeout;

  constructor(session: LongrunSession, config: Config, observer: FlowObserver) {
    this.session = session;
    this.config = config;
    this.observer = observer;
    this.driver = new RunDriver(observer, {
      budgetReached: () => budgetReached(session),
      mayGoOn: () => interruption(session) === null,
    });

    const earlierMs = session.stretch.elapsedMs;
    const elapsed = stopwatchWithoutSleep();
    let savedAt = 0;
    this.#timer = setInterval(() => {
      session.stretch.elapsedMs = earlierMs + Math.round(elapsed());
      try {
        if (this.mustEndNow()) for (const run of historyOf(session.task).runs.filter(isLive)) requestCancel(run.id);
        if (elapsed() - savedAt < SAVE_EVERY_MS) return;

        savedAt = elapsed();
        saveSession(session);
      } catch {
        // The loop meets the same fault at its next step, and reports it.
      }
    }, TICK_MS);
  }

  mustEndNow(): boolean {
    return isOutOfTime(this.session) || requestedStop(this.session.root) === 'now';
  }

  end(): void {
    clearInterval(this.#timer);
  }
}
