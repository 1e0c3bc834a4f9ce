import type { Webhook } from '../../../ledger/pipeline/outbox.ts';
import type { SendFailure } from '../../../notify/notification.ts';

const UNHEALTHY_AFTER = 10;

const RETRY_DELAYS_MS = [1000, 2000, 4000, 8000];
const TRIES_PER_DELIVERY = RETRY_DELAYS_MS.length + 1;
const BETWEEN_DELIVERIES_MS = 8000;
const JITTER_MS = 200;
const FIRST_BACKOFF_MS = 5000;
const LONGEST_BACKOFF_MS = 15 * 60_000;

type FailureCounts = Pick<Webhook, 'failedTries' | 'failureCount'>;

interface RetryDecision extends FailureCounts {
  /** A `kept` event is tried again. */
  event: 'delivered' | 'refused' | 'kept';
  delayMs: number;
}

export const isHealthy = ({ failureCount }: Pick<Webhook, 'failureCount'>): boolean => failureCount < UNHEALTHY_AFTER;

/** What follows from one try. A delivery has failed after five tries, or after one if the webhook is unhealthy. */
export function decideRetry(hook: FailureCounts, failure: SendFailure | null, random = Math.random): RetryDecision {
  if (failure === null) return { event: 'delivered', failedTries: 0, failureCount: 0, delayMs: 0 };

  const failureCount = hook.failureCount + 1;
  const probeDelayMs = isHealthy({ failureCount }) ? undefined : backoffMs(failureCount - UNHEALTHY_AFTER);
  if (!isRetryable(failure)) return { event: 'refused', failedTries: 0, failureCount, delayMs: probeDelayMs ?? 0 };

  const failedTries = hook.failedTries + 1;
  const retryDelayMs = isHealthy(hook) ? RETRY_DELAYS_MS[hook.failedTries % TRIES_PER_DELIVERY] : undefined;
  if (retryDelayMs === undefined)
    return { event: 'kept', failedTries, failureCount, delayMs: probeDelayMs ?? BETWEEN_DELIVERIES_MS };

  const jitterMs = Math.round((random() * 2 - 1) * JITTER_MS);
  return { event: 'kept', failedTries, failureCount: hook.failureCount, delayMs: retryDelayMs + jitterMs };
}

export function backoffMs(earlierWaits: number): number {
  return Math.min(FIRST_BACKOFF_MS * 2 ** earlierWaits, LONGEST_BACKOFF_MS);
}

/** A failure with no HTTP status is a network failure. */
function isRetryable({ status }: SendFailure): boolean {
  return status === undefined || status === 429 || status >= 500;
}

/** The next thing to send to one receiver. */
export interface PendingDelivery {
  /** Names the receiver. Each has one delivery under way at a time, which keeps its order, and waits for no other. */
  receiver: string;
  /** In milliseconds since the epoch. */
  dueAt: number;
  /** Whether the receiver seems to be up, so that a command may wait for it. */
  isReceiverUp: boolean;
  /** Sends, and records how it went. Records nothing once it is cancelled. */
  run(cancel: AbortSignal): Promise<void>;
}
