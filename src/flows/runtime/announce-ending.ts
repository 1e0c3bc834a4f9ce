import type { Config } from '../../config/schema.ts';
import { EXIT, type Notice, toAgentctlError } from '../../system/errors.ts';
import { announceUntil, type Delivery, hasChannel } from './announce.ts';
import type { FlowObserver } from './driver.ts';
import { announcementOf, type FlowEnding, type Subject } from './ending-text.ts';

export interface Announced {
  /** Null when nothing was sent, because no channel is set or the flow was interrupted. */
  notification: Delivery | null;
}

/**
 * Runs a flow, and announces how it ended if a channel is set. The flow calls `begin` once nothing refuses it any more.
 * What it throws is announced too, except for what the person who typed the command sees at once: a refusal to begin,
 * or bad usage before the first run.
 */
export async function announcingEnding<Ending extends FlowEnding>(
  subject: Subject & { config: Config },
  observer: FlowObserver,
  flow: (observer: FlowObserver, begin: () => void) => Promise<Ending>,
): Promise<Ending & Announced> {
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

  const ending = await flow(watching, () => {
    hasBegun = true;
  }).catch(async (error) => {
    const { exitCode, code, message, hint } = toAgentctlError(error);
    if (hasRun || (hasBegun && exitCode !== EXIT.usage))
      await tell(subject, { exitCode, message: `${code}: ${message}\n${hint}`, next: null }, observer);
    throw error;
  });
  return { ...ending, notification: await tell(subject, ending, observer) };
}

async function tell(
  subject: Subject & { config: Config },
  ending: FlowEnding,
  { signal, onWarning }: FlowObserver,
): Promise<Delivery | null> {
  if (signal?.aborted || !hasChannel(subject.config)) return null;

  const delivery = await announceUntil(signal, announcementOf(subject, ending), subject);
  for (const warning of deliveryWarnings(delivery)) onWarning?.(warning);
  return delivery;
}

function deliveryWarnings({ failures }: Delivery): Notice[] {
  return failures.map(({ channel, error }) => ({
    code: 'NOTIFY_FAILED',
    message: `The notification did not reach ${channel}. ${error}`,
  }));
}
