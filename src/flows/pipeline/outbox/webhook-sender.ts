import fs from 'node:fs';
import { ledgerPath } from '../../../ledger/database.ts';
import { isLocked, tryLock } from '../../../ledger/locks.ts';
import { claimSenderStart, releaseSenderClaim } from '../../../ledger/pipeline/outbox.ts';
import { sleep, waitUntil } from '../../../system/clock.ts';
import { orUndefined } from '../../../system/errors.ts';
import { homePath } from '../../../system/home.ts';
import { detach } from '../../runtime/detach.ts';
import { withLock } from '../../runtime/lock.ts';
import { chatDeliveries, queueChatMessages } from './chat.ts';
import type { PendingDelivery } from './retries.ts';
import { webhookDeliveries } from './webhook-delivery.ts';

/*
 * The webhook sender: one detached process per home, which sends webhooks and chat so that the work never waits for them.
 * Its command, lock and log are named `courier`.
 *
 * No event is missed. A caller starts no sender in two cases, and in both a sender has yet to read the ledger: one holds
 * the lock, and reads again after releasing it; or a start is claimed, and the new sender releases that claim first.
 */

const LOCK = 'courier';
const LOCK_WAIT_MS = 2000;
const START_ALLOWANCE_MS = 10_000;
const POLL_MS = 100;

/** What is due later is left to the next wake. Backoff outgrows this, which bounds a sender's life. */
const SOON_MS = 30_000;

/**
 * Call it outside any transaction, after whatever may have made an event. It is cheap, and never throws: the events are
 * safe in the ledger, and trouble with that is reported by the work itself.
 */
export function wakeWebhookSender(): void {
  orUndefined(queueChatMessages);
  resumeDeliveries();
}

/** Wakes the sender, and returns once every receiver that answers has had everything, or at the limit. */
export async function awaitWebhookSender(limitMs: number): Promise<void> {
  const isDrained = () => {
    wakeWebhookSender();
    return !orUndefined(deliveriesDueSoon)?.some(({ isReceiverUp }) => isReceiverUp);
  };
  await waitUntil(isDrained, limitMs, POLL_MS);
}

/** Like `wakeWebhookSender`, for a command that made no event. It queues no chat: its environment may lack the channel. */
export function resumeDeliveries(): void {
  orUndefined(() => {
    if (deliveriesDueSoon().length === 0 || isLocked(LOCK) || !claimSenderStart(START_ALLOWANCE_MS)) return;
    // If it does not start, the claim lapses and a later wake tries again.
    detach(['pipeline', 'courier'], homePath('courier.log'), () => true).catch(() => {});
  });
}

/** The sender's process. It ends once nothing is due soon. */
export async function runWebhookSender(): Promise<void> {
  const ledger = ledgerIdentity();
  if (ledger === undefined) return;
  const isHomeThere = () => ledgerIdentity() === ledger;

  releaseSenderClaim();
  while (isHomeThere() && deliveriesDueSoon().length > 0) {
    const lock = tryLock(LOCK, LOCK_WAIT_MS);
    if (lock === undefined) return;

    await withLock(lock, () => deliverAll(isHomeThere).catch(holdOffNextSender));
  }
}

/** The next sender would probably fail alike, so it is not to start at once. */
function holdOffNextSender(error: unknown): never {
  orUndefined(() => claimSenderStart(START_ALLOWANCE_MS));
  throw error;
}

async function deliverAll(isHomeThere: () => boolean): Promise<void> {
  const underWay = new Map<string, Promise<void>>();
  const ending = new AbortController();
  const errors: unknown[] = [];
  let stopSleeping = () => {};

  const start = ({ receiver, run }: PendingDelivery) => {
    const finish = () => {
      underWay.delete(receiver);
      stopSleeping();
    };
    const sending = run(ending.signal).catch((error) => void errors.push(error));
    underWay.set(receiver, sending.finally(finish));
  };

  try {
    while (isHomeThere()) {
      if (errors.length > 0) throw errors[0];

      const deliveries = deliveriesDueSoon().filter(({ receiver }) => !underWay.has(receiver));
      if (deliveries.length === 0 && underWay.size === 0) return;

      const now = Date.now();
      for (const delivery of deliveries) if (delivery.dueAt <= now) start(delivery);

      const sleepMs = Math.min(POLL_MS, ...deliveries.map(({ dueAt }) => dueAt - now).filter((delay) => delay > 0));
      await new Promise<void>((resolve) => {
        stopSleeping = resolve;
        void sleep(sleepMs).then(resolve);
      });
    }
  } finally {
    ending.abort();
    await Promise.all(underWay.values());
  }
}

function deliveriesDueSoon(): PendingDelivery[] {
  return [...webhookDeliveries(), ...chatDeliveries()].filter(({ dueAt }) => dueAt <= Date.now() + SOON_MS);
}

/** An open ledger goes on working after it is deleted, even when a new one has taken its place. */
function ledgerIdentity(): bigint | undefined {
  return fs.statSync(ledgerPath(), { bigint: true, throwIfNoEntry: false })?.ino;
}
