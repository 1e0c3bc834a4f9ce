import type { Lock } from '../../ledger/locks.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { EXIT, toAgentctlError } from '../../system/errors.ts';
import { closeRivals, compareRace, type Racer } from '../../tasks/race.ts';
import { spendingOf } from '../../tasks/usage.ts';
import type { FlowObserver } from '../runtime/driver.ts';
import { runFlow } from '../runtime/run-flow.ts';
import { goalInterrupted, isInterruption } from '../solve/goal-endings.ts';
import { prepareSolve, type Solved, type SolveOptions } from '../solve/solve.ts';
import type { Goal } from './open.ts';

/* A race solves one task for each worker, side by side. Like solve, it keeps no state of its own. */

export interface Raced extends Solved {
  racers: Racer[];
}

type Entry = { task: Goal['tasks'][number]; solving: ReturnType<typeof prepareSolve>; lock?: Lock };
type Finish = Entry & { solved: Solved };

/** The ending that a race shows is the one from which a person can go on most easily. */
const MOST_USEFUL_FIRST: Solved['outcome'][] = [
  'accepted',
  'deliverable',
  'needs-decision',
  'limit',
  'takeover',
  'exhausted',
  'halted',
  'failed',
  'closed',
];

export async function race(goal: Goal, options: SolveOptions, observer: FlowObserver) {
  const countedRuns = (): RunRecord[] =>
    entries.flatMap(({ solving }) => solving.runs()).sort((one, other) => one.sequence - other.sequence);
  const entries: Entry[] = goal.tasks.map((task) => ({
    task,
    solving: prepareSolve(task.contract, { ...options, accept: false, countedRuns }, observer),
  }));
  const [first] = entries;
  if (first === undefined) throw new Error(`The race ${goal.name} has no task.`);

  const subject = { ...first.solving, name: `race ${goal.name}`, runs: countedRuns, lock: () => lockAll(entries) };
  return runFlow<Raced>(subject, observer, async (watching, begin) => {
    let { task, solved } = await solveSideBySide(goal, entries, watching, begin);

    if (hasWon(solved, goal)) {
      watching.onMessage?.(`${task.taskId} has won. The others are cancelled.`);
      await closeRivals(task.ref);
      // All that is left for the winner is to be accepted, if that is asked for.
      solved = await prepareSolve(task.contract, { ...options, countedRuns }, {}).work(watching, begin);
    } else if (solved.outcome === 'deliverable') {
      const message = 'Every worker has ended. Compare their work with `agentctl diff <task>`, and accept one.';
      solved = { ...solved, message };
    }

    const runs = countedRuns();
    return {
      ...solved,
      runs: runs.map(({ id }) => id),
      spending: spendingOf(runs),
      racers: await compareRace(task.ref),
    };
  });
}

const hasWon = ({ exitCode }: Solved, { options }: Goal) => exitCode === EXIT.ok && !options.pick;

/**
 * Returns the best ending, and of two that are as good the earlier. A winner interrupts the others. Any other task is
 * unlocked as it ends, so that `await`, `cancel` and `continue` need not wait for its rivals.
 */
async function solveSideBySide(goal: Goal, entries: Entry[], observer: FlowObserver, begin: () => void) {
  const won = new AbortController();
  const signal = AbortSignal.any([won.signal, observer.signal ?? []].flat());
  const finishes: Finish[] = [];
  const errors: unknown[] = [];

  const solveOne = async (entry: Entry) => {
    try {
      const solved = await entry.solving.work({ ...observer, signal }, begin);
      finishes.push({ ...entry, solved });
      if (hasWon(solved, goal)) return won.abort();
    } catch (error) {
      errors.push(error);
      const { code, message } = toAgentctlError(error);
      if (!isInterruption(error)) observer.onWarning?.({ code, message: `${entry.task.taskId} is out. ${message}` });
    }
    entry.lock?.release();
  };
  await Promise.all(entries.map(solveOne));

  if (observer.signal?.aborted) throw goalInterrupted(goal.name);

  const rank = ({ solved }: Finish) => MOST_USEFUL_FIRST.indexOf(solved.outcome);
  const [best] = finishes.sort((one, other) => rank(one) - rank(other));
  if (best === undefined) throw errors[0];
  return best;
}

function lockAll(entries: Entry[]): Lock {
  const release = () => {
    for (const { lock } of entries) lock?.release();
  };
  try {
    for (const entry of entries) entry.lock = entry.solving.lock();
  } catch (error) {
    release();
    throw error;
  }
  return { release };
}
