import { findRunById, isLive } from '../ledger/runs.ts';
import { allTurns, leaveQueue, type Turn } from '../ledger/turns.ts';
import { sleep } from '../system/clock.ts';
import { isWithin } from '../system/paths.ts';
import { forgetLocks, isAttended } from './liveness.ts';
import { settle } from './settle.ts';

const POLL_MS = 50;
const FAR_BACK_POLL_MS = 250;

/** The earlier turns that must end before this holder's begins. A tree inside another is part of it. */
export function turnsAhead(turns: readonly Turn[], holder: string): Turn[] {
  const position = turns.findIndex((turn) => turn.holder === holder);
  const own = turns[position];
  if (own === undefined) return [];

  return turns
    .slice(0, position)
    .filter((turn) => !(turn.shared && own.shared) && (isWithin(turn.tree, own.tree) || isWithin(own.tree, turn.tree)));
}

/** Step 3. Returns early if `giveUp` fires. */
export async function waitForTurn(holder: string, giveUp?: AbortSignal): Promise<void> {
  while (!giveUp?.aborted) {
    const ahead = turnsAhead(allTurns(), holder);
    const last = ahead.at(-1);
    if (last === undefined) return;

    // Each waiter watches the one before it, so a long queue is not probed by everyone in it.
    await clearIfDead(last.holder);
    await sleep(ahead.length > 1 ? FAR_BACK_POLL_MS : POLL_MS);
  }
}

async function clearIfDead(holder: string): Promise<void> {
  const run = findRunById(holder);
  if (run !== undefined && isLive(run)) {
    await settle(run);
  } else if (!isAttended(holder)) {
    leaveQueue(holder);
    forgetLocks(holder);
  }
}
