import { waitUntil } from '../clock.ts';
import { orUndefined } from '../errors.ts';
import { listProcesses, type ProcessIdentity, type ProcessRow } from './table.ts';

/**
 * Every process that one program started. Agents run each shell command in a new session, so a process group alone
 * misses most of them. A member is the leader, a process in its group, one that has the mark, or a descendant of these.
 */
export interface ProcessTree {
  /** The name of an environment variable that only these processes have. */
  mark: string;
  /** The program's own process. */
  leader?: ProcessIdentity | undefined;
  /** The leader ran a moment ago, so its pid cannot have been reused for another process group yet. */
  isFresh: boolean;
}

const LEFTOVER_GRACE_MS = 200;
const KILL_LIMIT_MS = 5000;

/**
 * Asks every member to stop, gives the leader's group `graceMs` to do so, then kills what is left. Returns how many
 * members there were. With `killsGroup`, the leader's group is killed at once.
 */
export async function stopProcessTree(tree: ProcessTree, graceMs: number, killsGroup = false): Promise<number> {
  // Once its parent has died, nothing may link a process to the tree, so every member that was seen is remembered.
  const seen = new Set<string>();
  const members = async () => findMembers(tree, await listProcesses(), seen);

  const atFirst = await members();
  if (atFirst.length === 0) return 0;

  const isInLeadersGroup = (row: ProcessRow) => (row.group ?? row.pid) === tree.leader?.pid;
  if (killsGroup) signalAll(atFirst.filter(isInLeadersGroup), 'SIGKILL');
  signalAll(atFirst, 'SIGTERM');
  await waitUntil(async () => !(await members()).some(isInLeadersGroup), graceMs, 50);
  await waitUntil(async () => (await members()).length === 0, LEFTOVER_GRACE_MS);

  const killRemaining = async () => signalAll(await members(), 'SIGKILL') === 0;
  await waitUntil(killRemaining, KILL_LIMIT_MS, 10);
  return atFirst.length;
}

export function findMembers(tree: ProcessTree, table: ProcessRow[], seen = new Set<string>()): ProcessRow[] {
  const { leader, mark, isFresh } = tree;
  const holderOfPid = table.find((row) => row.pid === leader?.pid);
  const groupIsOurs = holderOfPid === undefined ? isFresh : holderOfPid.startTime === leader?.startTime;

  // Reading every process's environment is most of the cost of a short program.
  const isTooOld = (row: ProcessRow) => isFresh && leader !== undefined && row.isOlderThan(leader);
  const isMember = (row: ProcessRow) =>
    seen.has(keyOf(row)) ||
    (groupIsOurs && leader !== undefined && (row === holderOfPid || isInGroup(row, leader))) ||
    (!isTooOld(row) && row.hasMark(mark));
  const others = table.filter((row) => row.pid !== process.pid);
  const members = new Set(others.filter(isMember));

  // A set's iterator also visits what is added on the way, so this reaches every generation.
  for (const member of members) {
    seen.add(keyOf(member));
    for (const row of others) if (isChild(row, member)) members.add(row);
  }
  return [...members];
}

function isInGroup(row: ProcessRow, leader: ProcessIdentity): boolean {
  return row.group === null ? isChild(row, leader) : row.group === leader.pid;
}

/** On Windows an orphan keeps its dead parent's id, which a younger process may since have been given. */
function isChild(row: ProcessRow, parent: ProcessIdentity): boolean {
  if (row.parent !== parent.pid) return false;
  return row.group !== null || (parent.startTime !== '' && row.startTime >= parent.startTime);
}

function keyOf({ pid, startTime }: ProcessIdentity): string {
  return `${pid}@${startTime}`;
}

/** Returns how many could be signalled. */
function signalAll(rows: ProcessRow[], signal: NodeJS.Signals): number {
  return rows.filter((row) => trySignal(row.pid, signal)).length;
}

export function trySignal(pid: number, signal: NodeJS.Signals): boolean {
  return orUndefined(() => process.kill(pid, signal)) ?? false;
}
