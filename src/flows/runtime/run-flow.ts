import type { Lock } from '../../ledger/locks.ts';
import { EXIT, toAgentctlError } from '../../system/errors.ts';
import type { FlowObserver } from './driver.ts';
import { type FlowEnding, type FlowSubject, type Notified, notifyEnding } from './ending-notification.ts';
import { withLock } from './lock.ts';

/**
 * Runs a flow under its lock, and sends one notification of how it ended. `work` calls `begin` once nothing can refuse
 * it any more. An error is notified too, except for one that the person who typed the command sees at once: a refusal to
 * begin, or bad usage before the first run.
 */
export async function runFlow<End extends FlowEnding>(
  subject: FlowSubject & { lock(): Lock },
  observer: FlowObserver,
  work: (observer: FlowObserver, begin: () => void) => Promise<End>,
): Promise<End & Notified> {
  let hasBegun = false;
  let hasRun = false;

  const watching: FlowObserver = {
    ...observer,
    onProgress(...progress) {
      hasRun = true;
      observer.onProgress?.(...progress);
    },
    onResult(result) {
      hasRun = true;
      observer.onResult?.(result);
    },
  };

  const begin = () => {
    hasBegun = true;
  };

  const ending = await withLock(subject.lock(), () => work(watching, begin)).catch(async (error) => {
    const { exitCode, code, message, hint } = toAgentctlError(error);
    if (hasRun || (hasBegun && exitCode !== EXIT.usage))
      await notifyEnding(subject, { exitCode, message: `${code}: ${message}\n${hint}`, next: null }, observer);
    throw error;
  });
  return { ...ending, notification: await notifyEnding(subject, ending, observer) };
}
