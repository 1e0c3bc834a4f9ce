import fs from 'node:fs';
import type { Check } from '../../contract/contract.ts';
import type { TaskName } from '../../ledger/tasks.ts';
import type { NotificationReport } from '../../notify/send.ts';
import { currentPathOf, firstPathOf, projectOf } from '../../project/identity.ts';
import { type ExitCode, machineError } from '../../system/errors.ts';
import { ifPresent, readOwnJson, writeAtomically } from '../../system/files.ts';
import { sha256 } from '../../system/hash.ts';
import { homePath } from '../../system/home.ts';
import { isFolder } from '../../system/paths.ts';
import type { SandboxMode } from '../../workers/worker.ts';
import type { LongrunLimits } from './limits.ts';

/* The supervisor's own record of an objective. It is in the home, apart from the notebook that workers write. */

const FORMAT_VERSION = 1;

export interface LongrunRecord {
  root: string;
  /** Set if it works in its task's worktree, and not in `root` itself. */
  worktree?: true | undefined;
  objective: string;
  /** Every run for the objective belongs to this one task, so violations and weakened tests are remembered throughout. */
  task: TaskName;
  startedAt: string;
  /** Who works and who reviews. The record on disk has this name for it. */
  crew: LongrunWorkers;
  /** Where the checks come from: `--verify`, a file of the project, or `none`. */
  checkSource: string;
  checks: Check[];
  /** The commands that failed when the checks were first run. Null until they have been. */
  failingAtStart: string[] | null;
  excused: string[];
  iterations: Iteration[];
  /** A `done` that passed the checks and waits for a review or an acknowledgement. */
  hasPendingClaim: boolean;
  /** For the next worker: from the user, and from the supervisor. */
  note: string | null;
  feedback: string[];
  /** The current or latest period of supervision. The record on disk has this name for it. */
  stretch: SupervisionPeriod;
}

export interface LongrunWorkers {
  worker: string;
  model: string | null;
  reviewer: string | null;
  sandbox: SandboxMode | null;
}

/** The time from one `longrun run` to the next stop, to which the guards apply. A kill does not end it, and so resets none. */
interface SupervisionPeriod {
  guards: LongrunLimits;
  /** How many iterations, and which runs, came before it. */
  afterIteration: number;
  afterSequence: number;
  elapsedMs: number;
  pid: number | null;
  ending: LongrunEnding | null;
}

/** What the supervisor made of one run. */
export interface Iteration {
  runId: string;
  sequence: number;
  /** Whether it counts as an iteration. False when it only verified an earlier claim, or the worker never got to work. */
  counts: boolean;
  summary: string;
  /** A hash of everything that the task has changed so far. */
  tree: string;
  /** Null when the checks did not run. */
  checks: { passed: string[]; failed: string[]; signature: string } | null;
  /** Whether it set out to mend a failure, rather than to build on. */
  isFix: boolean;
  hasCrashed: boolean;
  criteria: Criterion[];
  review: ReviewRemarks | null;
  /** Set when this run is a reason to stop. */
  stop: LongrunStop | null;
}

export interface Criterion {
  text: string;
  status: 'confirmed' | 'claimed' | 'unconfirmed';
}

/** What a review said of a `done`. */
export interface ReviewRemarks {
  runId: string;
  remarks: string[];
}

export interface LongrunStop {
  outcome: 'done' | 'blocked' | 'limit' | 'stopped' | 'failed';
  exitCode: ExitCode;
  code: string;
  message: string;
  /** The command to type next, if there is one. */
  next: string | null;
}

interface LongrunEnding extends LongrunStop {
  at: string;
  notification: NotificationReport;
  isNotificationDismissed?: true;
}

export function sessionPath(root: string, ...parts: string[]): string {
  const { key } = projectOf(root);
  return homePath('longruns', sha256(`${key}\0${firstPathOf(key, root)}`).slice(0, 16), ...parts);
}

export function loadSession(root: string): LongrunRecord | undefined {
  return readSession(sessionPath(root, 'session.json'));
}

/** Those of every project that is still there. One that cannot be read hides no other. */
export function allSessions(onUnreadable?: (error: unknown) => void): LongrunRecord[] {
  return (ifPresent(() => fs.readdirSync(homePath('longruns'))) ?? []).flatMap((folder) => {
    const file = homePath('longruns', folder, 'session.json');
    try {
      const session = readSession(file);
      return session && isFolder(session.root) && sessionPath(session.root, 'session.json') === file ? session : [];
    } catch (error) {
      onUnreadable?.(error);
      return [];
    }
  });
}

function readSession(file: string): LongrunRecord | undefined {
  const session = readOwnJson<LongrunRecord & { formatVersion: number }>(file);
  if (session === undefined) return undefined;
  if (session.formatVersion <= FORMAT_VERSION)
    return { ...session, root: currentPathOf(session.task.projectKey, session.root) };
  throw machineError('LEDGER_TOO_NEW', `${file} was written by a newer agentctl.`, 'Upgrade agentctl.');
}

export function saveSession(session: LongrunRecord): void {
  const root = firstPathOf(session.task.projectKey, session.root);
  const text = JSON.stringify({ ...session, root, formatVersion: FORMAT_VERSION });
  writeAtomically(sessionPath(session.root, 'session.json'), text);
}

/** Those since the current period of supervision began. */
export function iterationsOfPeriod({ iterations, stretch }: LongrunRecord): Iteration[] {
  return iterations.slice(stretch.afterIteration);
}
