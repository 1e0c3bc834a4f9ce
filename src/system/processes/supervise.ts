import path from 'node:path';
import { setImmediate as yieldToEvents } from 'node:timers/promises';
import { execa } from 'execa';
import { sleep, waitUntil, wakingStopwatch } from '../clock.ts';
import { type Family, stopFamily, trySignal } from './family.ts';
import type { Ending, Program } from './launch.ts';
import { Spool } from './spool.ts';
import { listProcesses, type ProcessIdentity } from './table.ts';

export interface Supervision {
  /** See `Family`. */
  mark: string;
  graceSeconds: number;
  spoolFolder: string;
  cancel: AbortSignal;
  onStart?(leader: ProcessIdentity): void;
}

export interface SupervisedEnding extends Ending {
  /** How many processes outlived a program that ended by itself. */
  leftovers: number;
}

const READ_STEP_BYTES = 4 * 1024 * 1024;
const SPOOL_LIMIT_BYTES = 256 * 1024 * 1024;
const DISMISSAL_GRACE_SECONDS = 2;
const SHORTEST_PAUSE_MS = 5;
const LONGEST_PAUSE_MS = 250;

/** Runs a program within its limits, delivers all of its output, and leaves none of its processes behind. */
export async function supervise(program: Program, supervision: Supervision): Promise<SupervisedEnding> {
  const spoolFor = (stream: 'stdout' | 'stderr') =>
    new Spool(path.join(supervision.spoolFolder, `${supervision.mark}.${stream}`), (text) =>
      program.onOutput(stream, text),
    );
  const spools = [spoolFor('stdout'), spoolFor('stderr')] as const;

  try {
    const child = start(program, supervision.mark, spools);
    const ending = await follow(child, program, supervision, spools);

    for (const spool of spools) {
      spool.read(spool.size);
      spool.end();
    }
    return ending;
  } finally {
    for (const spool of spools) spool.close();
  }
}

type Exit = Pick<Ending, 'exitCode' | 'signal' | 'startError'>;

interface Child {
  pid: number | undefined;
  exit: Exit | undefined;
  /** Aborted on exit, to cut a pause short. */
  exited: AbortSignal;
}

function start(program: Program, mark: string, [stdout, stderr]: readonly [Spool, Spool]): Child {
  const [file = '', ...args] = program.command;
  const subprocess = execa(file, args, {
    cwd: program.cwd,
    env: { ...program.env, [mark]: '1' },
    extendEnv: false,
    stdio: [program.input === undefined ? 'ignore' : 'pipe', asStdio(stdout.descriptor), asStdio(stderr.descriptor)],
    detached: process.platform !== 'win32',
    cleanup: false,
    reject: false,
  });

  const exited = new AbortController();
  const child: Child = { pid: subprocess.pid, exit: undefined, exited: exited.signal };
  const settle = (exit: Exit) => {
    child.exit ??= exit;
    subprocess.stdin?.destroy();
    exited.abort();
  };

  // execa's promise also waits for the streams, and a leftover process can hold standard input open.
  subprocess.once('exit', (exitCode, signal) => settle({ exitCode, signal, startError: null }));
  if (subprocess.pid === undefined) {
    void subprocess.then((result) =>
      settle({ exitCode: null, signal: null, startError: result.originalMessage ?? 'unknown cause' }),
    );
  }

  // A program is free to exit without reading its input.
  subprocess.stdin?.on('error', () => {});
  if (typeof program.input === 'string') subprocess.stdin?.end(program.input);
  else if (subprocess.stdin) program.input?.pipe(subprocess.stdin);
  return child;
}

/** execa takes any descriptor, though its types stop at 9. */
function asStdio(descriptor: number): 9 {
  return descriptor as 9;
}

async function follow(
  child: Child,
  program: Program,
  supervision: Supervision,
  spools: readonly Spool[],
): Promise<SupervisedEnding> {
  const elapsed = wakingStopwatch();
  const family: Family = { mark: supervision.mark, isFresh: true };

  try {
    if (child.pid !== undefined) {
      const [row] = await listProcesses(child.pid);
      family.leader = { pid: child.pid, startTime: row?.startTime ?? '' };
      supervision.onStart?.(family.leader);
    }

    const stoppedBy = await readUntilEnd(child, program, supervision.cancel, spools, elapsed);
    const durationMs = Math.round(elapsed());
    const isAtLimit = stoppedBy === 'deadline' || stoppedBy === 'idle';
    const isKilled = isAtLimit && program.isKilledAtLimit?.() === true;
    if ((isAtLimit || stoppedBy === 'cancel') && !isKilled) await askToStop(child, program, supervision, spools);

    const members = await stopFamily(family, graceFor(stoppedBy, supervision) * 1000, isKilled);
    if (child.exit === undefined) await pause(1000, child);

    const exit = child.exit ?? { exitCode: null, signal: 'SIGKILL', startError: null };
    return { ...exit, stoppedBy, durationMs, leftovers: stoppedBy === null ? members : 0 };
  } catch (error) {
    await stopFamily(family, 0);
    throw error;
  }
}

async function askToStop(child: Child, program: Program, supervision: Supervision, spools: readonly Spool[]) {
  if (program.askToStop === undefined) return;

  program.askToStop();
  const hasExited = () => {
    for (const spool of spools) spool.read(READ_STEP_BYTES);
    return child.exit !== undefined;
  };
  await waitUntil(hasExited, graceFor('request', supervision) * 1000);
}

function graceFor(stoppedBy: Ending['stoppedBy'], { graceSeconds }: Supervision): number {
  if (stoppedBy === null) return 0;
  return stoppedBy === 'request' ? Math.min(graceSeconds, DISMISSAL_GRACE_SECONDS) : graceSeconds;
}

/** Returns why the program must be stopped, or null once it has ended by itself. */
async function readUntilEnd(
  child: Child,
  program: Program,
  cancel: AbortSignal,
  spools: readonly Spool[],
  elapsed: () => number,
): Promise<Ending['stoppedBy']> {
  const readSome = () => spools.map((spool) => spool.read(READ_STEP_BYTES)).includes(true);
  let lastOutputAt = 0;

  while (child.exit === undefined) {
    const hadOutput = readSome();
    const now = elapsed();
    if (hadOutput) lastOutputAt = now;

    if (cancel.aborted) return 'cancel';
    if (program.stop?.aborted) return 'request';
    if (now >= program.timeoutSeconds * 1000) return 'deadline';
    if (isIdle(program, now - lastOutputAt)) return 'idle';

    for (const spool of spools) if (spool.size > SPOOL_LIMIT_BYTES) catchUp(spool, child, elapsed);

    if (hadOutput) await yieldToEvents();
    else await pause(Math.min(LONGEST_PAUSE_MS, SHORTEST_PAUSE_MS + (now - lastOutputAt) / 4), child);
  }
  return null;
}

function isIdle({ idleSeconds, msSinceBusy }: Program, silentMs: number): boolean {
  if (!idleSeconds || silentMs < idleSeconds * 1000) return false;
  return msSinceBusy === undefined || msSinceBusy() >= idleSeconds * 1000;
}

/** The back pressure that a pipe would give: holds the writer while its output is read, so that it cannot fill the disk. */
function catchUp(spool: Spool, { pid }: Child, tick: () => void): void {
  const canHold = pid !== undefined && process.platform !== 'win32';
  if (canHold) trySignal(-pid, 'SIGSTOP');
  try {
    // Bounded, since a writer in another session is not held.
    for (let steps = spool.size / READ_STEP_BYTES + 2; steps > 0 && spool.read(READ_STEP_BYTES); steps--) tick();
    spool.rewind();
  } finally {
    if (canHold) trySignal(-pid, 'SIGCONT');
  }
}

function pause(milliseconds: number, child: Child): Promise<void> {
  return sleep(milliseconds, undefined, { signal: child.exited }).catch(() => {});
}
