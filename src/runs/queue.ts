import { randomUUID } from 'node:crypto';
import type { RunPlan } from '../job/plan.ts';
import { transaction } from '../ledger/database.ts';
import {
  findRunById,
  getRun,
  isLive,
  joinQueue,
  lastSequence,
  leaveQueue,
  liveRuns,
  type QueueEntry,
  queueEntries,
  type RunRecord,
} from '../ledger/runs.ts';
import { sleep } from '../system/clock.ts';
import { ifPresent } from '../system/files.ts';
import { isWithin } from '../system/paths.ts';
import { recoverIfAbandoned } from './abandoned.ts';
import { hasLiveProcess, lockAsRunner, removeLocks } from './locks.ts';
import { loadPlan } from './stored-run.ts';

export const EVERY_TREE = '*';

const POLL_MS = 50;
const FAR_BACK_POLL_MS = 250;

/** The earlier turns that must end before this holder's begins. A tree inside another is part of it. */
function turnsAhead(turns: readonly QueueEntry[], holder: string): QueueEntry[] {
  const position = turns.findIndex((turn) => turn.holder === holder);
  const own = turns[position];
  if (own === undefined) return [];

  return turns.slice(0, position).filter((turn) => !(turn.shared && own.shared) && overlap(turn.tree, own.tree));
}

function overlap(one: string, other: string): boolean {
  return one === EVERY_TREE || other === EVERY_TREE || isWithin(one, other) || isWithin(other, one);
}

/**
 * Does `work` with a working tree to itself, after the runs that are already queued for it. `work` is told the sequence
 * number of the last run that was dispatched before it.
 */
export async function withExclusiveTree<T>(tree: string, work: (afterSequence: number) => Promise<T>): Promise<T> {
  const holder = randomUUID();
  const lock = lockAsRunner(holder);
  try {
    const afterSequence = transaction(() => {
      joinQueue({ holder, tree, shared: false });
      return lastSequence();
    });
    await waitForTurn(holder);
    return await work(afterSequence);
  } finally {
    lock.release();
    removeLocks(holder);
    leaveQueue(holder);
  }
}

/** Waits until no earlier run or undo needs the same working tree. Returns early if `giveUp` fires. */
export async function waitForTurn(holder: string, giveUp?: AbortSignal): Promise<void> {
  while (!giveUp?.aborted) {
    const ahead = turnsAhead(queueEntries(), holder);
    const last = ahead.at(-1);
    if (last === undefined) return;

    // Each waiter watches the one before it, so a long queue is not probed by everyone in it.
    await clearIfDead(last.holder);
    await sleep(ahead.length > 1 ? FAR_BACK_POLL_MS : POLL_MS);
  }
}

/** Waits until fewer than `concurrency` of the project's other worktrees have an earlier run. `accept` waits for nobody. */
export async function waitForFreeSlot(plan: RunPlan, giveUp: AbortSignal): Promise<void> {
  if (plan.origin === undefined || plan.recheck?.beforeAccepting !== undefined) return;

  const { sequence, projectKey, workspace } = getRun(plan.runId);
  const isAhead = (run: RunRecord) =>
    run.sequence < sequence && run.projectKey === projectKey && run.workspace !== workspace;
  let ahead = liveRuns().filter((run) => isAhead(run) && ifPresent(() => loadPlan(run.id).origin));

  while (new Set(ahead.map((run) => run.workspace)).size >= plan.config.concurrency && !giveUp.aborted) {
    await sleep(FAR_BACK_POLL_MS);
    ahead = (await Promise.all(ahead.map(({ id }) => recoverIfAbandoned(getRun(id))))).filter(isLive);
  }
}

async function clearIfDead(holder: string): Promise<void> {
  const run = findRunById(holder);
  if (run !== undefined && isLive(run)) {
    await recoverIfAbandoned(run);
  } else if (!hasLiveProcess(holder)) {
    leaveQueue(holder);
    removeLocks(holder);
  }
}
