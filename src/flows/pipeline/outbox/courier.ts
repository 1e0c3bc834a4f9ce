import fs from 'node:fs';
import { ledgerPath } from '../../../ledger/database.ts';
import { isLocked, tryLock } from '../../../ledger/locks.ts';
import { claimCourierStart, liftCourierClaim } from '../../../ledger/pipeline/courier.ts';
import { sleep, waitUntil } from '../../../system/clock.ts';
import { homePath } from '../../../system/home.ts';
import { detach } from '../../runtime/detach.ts';
import { chatErrands, queueNews } from './chat.ts';
import type { Errand } from './errand.ts';
import { webhookErrands } from './webhook-delivery.ts';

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

/** Cheap, and never throws. Call it outside any transaction, after whatever may have made an event. */
export function wakeCourier(): void {
  quietly(queueNews);
  resumeDeliveries();
}

/** Wakes the sender, and returns once every receiver that answers has had everything, or at the limit. */
export async function awaitCourier(limitMs: number): Promise<void> {
  const isDrained = () => {
    wakeCourier();
    return !quietly(deliveriesDueSoon)?.some(({ isPromising }) => isPromising);
  };
  await waitUntil(isDrained, limitMs, POLL_MS);
}

/** Like `wakeWebhookSender`, for a command that made no event. It queues no chat: its environment may lack the channel. */
export function resumeDeliveries(): void {
  quietly(() => {
    if (deliveriesDueSoon().length === 0 || isLocked(LOCK) || !claimCourierStart(START_ALLOWANCE_MS)) return;
    // If it does not start, the claim lapses and a later wake tries again.
    detach(['pipeline', 'courier'], homePath('courier.log'), () => true).catch(() => {});
  });
}

/** The sender's process. It ends once nothing is due soon. */
export async function runCourier(): Promise<void> {
  const ledger = ledgerIdentity();
  if (ledger === undefined) return;
  const isHomeThere = () => ledgerIdentity() === ledger;

  liftCourierClaim();
  while (isHomeThere() && deliveriesDueSoon().length > 0) {
    const lock = tryLock(LOCK, LOCK_WAIT_MS);
    if (lock === undefined) return;

    try {
      await deliverAll(isHomeThere);
    } catch (error) {
      // The next sender would probably fail alike, so it is not to start at once.
      quietly(() => claimCourierStart(START_ALLOWANCE_MS));
      throw error;
    } finally {
      lock.release();
    }
  }
}

async function deliverAll(isHomeThere: () => boolean): Promise<void> {
  const underWay = new Map<string, Promise<void>>();
  const ending = new AbortController();
  const faults: unknown[] = [];
  let stopSleeping = () => {};

  const start = ({ lane, run }: Errand) => {
    const finish = () => {
      underWay.delete(lane);
      stopSleeping();
    };
    underWay.set(
      lane,
      run(ending.signal)
        .catch((error) => void faults.push(error))
        .finally(finish),
    );
  };

  try {
    while (isHomeThere()) {
      if (faults.length > 0) throw faults[0];

      const deliveries = deliveriesDueSoon().filter(({ lane }) => !underWay.has(lane));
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

function deliveriesDueSoon(): Errand[] {
  return [...webhookErrands(), ...chatErrands()].filter(({ dueAt }) => dueAt <= Date.now() + SOON_MS);
}

/** An open ledger goes on working after it is deleted, even when a new one has taken its place. */
function ledgerIdentity(): bigint | undefined {
  return fs.statSync(ledgerPath(), { bigint: true, throwIfNoEntry: false })?.ino;
}

/** The events are safe in the ledger, and trouble with that is reported by the work itself. */
function quietly<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
