import { historyOf } from '../../attempts/history.ts';
import type { Config } from '../../config/config.ts';
import { isLive, requestCancel } from '../../ledger/runs.ts';
import { stopwatchWithoutSleep } from '../../system/clock.ts';
import { type FlowObserver, RunDriver } from '../runtime/driver.ts';
import { type LongrunRecord, saveSession } from './record.ts';
import { budgetReached, interruption, isOutOfTime } from './stops.ts';
import { requestedStop } from './supervisor-control.ts';

const TICK_MS = 200;
const SAVE_EVERY_MS = 30_000;

export type Supervisor = ReturnType<typeof startSupervisor>;

/**
 * Measures the runtime until `end` is called, and cancels the live run when that is used up or the user asks. `config`
 * is as it was when this process began. It is not read again, since workers can edit the file.
 */
export function startSupervisor(session: LongrunRecord, config: Config, observer: FlowObserver) {
  const mustEndNow = () => isOutOfTime(session) || requestedStop(session.root) === 'now';
  const driver = new RunDriver(observer, {
    budgetReached: () => budgetReached(session),
    mayGoOn: () => interruption(session) === null,
  });

  const earlierMs = session.stretch.elapsedMs;
  const elapsed = stopwatchWithoutSleep();
  let savedAt = 0;
  const timer = setInterval(() => {
    session.stretch.elapsedMs = earlierMs + Math.round(elapsed());
    try {
      if (mustEndNow()) for (const run of historyOf(session.task).runs.filter(isLive)) requestCancel(run.id);
      if (elapsed() - savedAt < SAVE_EVERY_MS) return;

      savedAt = elapsed();
      saveSession(session);
    } catch {
      // The loop meets the same fault at its next step, and reports it.
    }
  }, TICK_MS);

  return { session, config, observer, driver, mustEndNow, end: () => clearInterval(timer) };
}
