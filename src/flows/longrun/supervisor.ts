import { historyOf } from '../../attempts/history.ts';
import type { Config } from '../../config/schema.ts';
import { isLive, requestCancel } from '../../ledger/runs.ts';
import { wakingStopwatch } from '../../system/clock.ts';
import { Driver, type FlowObserver } from '../runtime/driver.ts';
import { requestedStop } from './lock.ts';
import { type Session, saveSession } from './session.ts';
import { budgetReached, interruption, isOutOfTime } from './stops.ts';

const TICK_MS = 200;
const SAVE_EVERY_MS = 30_000;

/** A supervisor at work. It measures the runtime, and cancels the live run when that is used up or the user asks. */
export class Supervisor {
  readonly session: Session;
  /** As it was when this process began. It is not read again, since workers can edit the file. */
  readonly config: Config;
  readonly observer: FlowObserver;
  readonly driver: Driver;
  readonly #timer: NodeJS.Timeout;

  constructor(session: Session, config: Config, observer: FlowObserver) {
    this.session = session;
    this.config = config;
    this.observer = observer;
    this.driver = new Driver(observer, {
      budgetReached: () => budgetReached(session),
      mayGoOn: () => interruption(session) === null,
    });

    const earlierMs = session.stretch.elapsedMs;
    const elapsed = wakingStopwatch();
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
