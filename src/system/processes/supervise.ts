import type { ChildProcess } from 'node:child_process';
import os from 'node:os';
import path from 'node:path';
import { setImmediate as yieldToEvents } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { sleep, stopwatchWithoutSleep, waitUntil } from '../clock.ts';
import { newId } from '../id.ts';
import type { Program, ProgramExit } from './launch.ts';
import { type ProcessTree, stopProcessTree, trySignal } from './process-tree.ts';
import { Spool } from './spool.ts';
import { whyNotStarted } from './start-error.ts';
import { listProcesses, type ProcessIdentity } from './table.ts';

interface SuperviseOptions {
  /** The environment variable by which the program's processes are found: see `ProcessTree`. */
  mark: string;
  graceSeconds: number;
  /** Where the files that take the program's output are created. */
  spoolFolder: string;
  cancel?: AbortSignal | undefined;
  onStart?(leader: ProcessIdentity): void;
}

interface SupervisedExit extends ProgramExit {
  /** How many processes outlived a program that ended by itself. */
  leftovers: number;
}

const READ_STEP_BYTES = 4 * 1024 * 1024;
const SPOOL_LIMIT_BYTES = 256 * 1024 * 1024;
const REQUESTED_STOP_GRACE_SECONDS = 2;
const SHORTEST_PAUSE_MS = 5;
const LONGEST_PAUSE_MS = 250;

/** Runs a program within its limits, delivers all of its output, and leaves none of its processes behind. */
export async function supervise(program: Program, options: SuperviseOptions): Promise<SupervisedExit> {
  const spoolFor = (stream: 'stdout' | 'stderr') =>
    new Spool(path.join(options.spoolFolder, `${options.mark}.${stream}`), (text) => program.onOutput(stream, text));
  const spools = [spoolFor('stdout'), spoolFor('stderr')] as const;

  try {
    const exit = await waitForEnd(start(program, options.mark, spools), options);

    for (const spool of spools) {
      spool.read(spool.size);
      spool.end();
    }
    return exit;
  } finally {
    for (const spool of spools) spool.close();
  }
}

/** `supervise` for a program that is no part of a run. It does not use the home, which may be unwritable. */
export function superviseOutsideRun(program: Program, graceSeconds: number, cancel?: AbortSignal) {
  return supervise(program, { mark: `AGENTCTL_MARK_${newId()}`, graceSeconds, spoolFolder: os.tmpdir(), cancel });
}

type StoppedBy = ProgramExit['stoppedBy'];
type Exit = Pick<ProgramExit, 'exitCode' | 'signal' | 'startError'>;

interface Child {
  program: Program;
  spools: readonly Spool[];
  pid: number | undefined;
  exit: Exit | undefined;
  /** Aborted on exit, to cut a pause short. */
  exited: AbortSignal;
}

function start(program: Program, mark: string, spools: readonly [Spool, Spool]): Child {
  const [stdout, stderr] = spools;
  const [file = '', ...args] = program.command;
  const exited = new AbortController();
  const child: Child = { program, spools, pid: undefined, exit: undefined, exited: exited.signal };

  let subprocess: ChildProcess | undefined;
  const recordExit = (exit: Exit) => {
    child.exit ??= exit;
    subprocess?.stdin?.destroy();
    exited.abort();
  };
  const failToStart = (error: unknown) =>
    recordExit({ exitCode: null, signal: null, startError: whyNotStarted(error, program.cwd) });

  try {
    subprocess = spawn(file, args, {
      cwd: program.cwd,
      env: { ...program.env, [mark]: '1' },
      stdio: [program.input === undefined ? 'ignore' : 'pipe', stdout.descriptor, stderr.descriptor],
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
  } catch (error) {
    // Node throws for some causes, such as a command line that is too long, and emits the others.
    failToStart(error);
    return child;
  }

  child.pid = subprocess.pid;
  subprocess.on('error', failToStart);
  // Not `close`, which also waits for the streams: a leftover process can hold standard input open.
  subprocess.once('exit', (exitCode, signal) => recordExit({ exitCode, signal, startError: null }));

  // A program is free to exit without reading its input.
  subprocess.stdin?.on('error', () => {});
  if (typeof program.input === 'string') subprocess.stdin?.end(program.input);
  else if (subprocess.stdin) program.input?.pipe(subprocess.stdin);
  return child;
}

async function waitForEnd(child: Child, options: SuperviseOptions): Promise<SupervisedExit> {
  const elapsed = stopwatchWithoutSleep();
  const tree: ProcessTree = { mark: options.mark, isFresh: true };

  try {
    if (child.pid !== undefined) {
      const [row] = await listProcesses(child.pid);
      tree.leader = { pid: child.pid, startTime: row?.startTime ?? '' };
      options.onStart?.(tree.leader);
    }

    const stoppedBy = await readUntilEnd(child, options, elapsed);
    const durationMs = Math.round(elapsed());
    const isAtLimit = stoppedBy === 'deadline' || stoppedBy === 'idle';
    const isKilled = isAtLimit && child.program.isKilledAtLimit?.() === true;
    if ((isAtLimit || stoppedBy === 'cancel') && !isKilled) await askToStop(child, options);

    const members = await stopProcessTree(tree, graceFor(stoppedBy, options) * 1000, isKilled);
    if (child.exit === undefined) await pause(1000, child);

    const exit = child.exit ?? { exitCode: null, signal: 'SIGKILL', startError: null };
    return { ...exit, stoppedBy, durationMs, leftovers: stoppedBy === null ? members : 0 };
  } catch (error) {
    await stopProcessTree(tree, 0);
    throw error;
  }
}

async function askToStop(child: Child, options: SuperviseOptions): Promise<void> {
  if (child.program.askToStop === undefined) return;

  child.program.askToStop();
  const hasExited = () => {
    for (const spool of child.spools) spool.read(READ_STEP_BYTES);
    return child.exit !== undefined;
  };
  await waitUntil(hasExited, graceFor('request', options) * 1000);
}

function graceFor(stoppedBy: StoppedBy, { graceSeconds }: SuperviseOptions): number {
  if (stoppedBy === null) return 0;
  return stoppedBy === 'request' ? Math.min(graceSeconds, REQUESTED_STOP_GRACE_SECONDS) : graceSeconds;
}

/** Returns why the program must be stopped, or null once it has ended by itself. */
async function readUntilEnd(child: Child, options: SuperviseOptions, elapsed: () => number): Promise<StoppedBy> {
  const { program, spools } = child;
  let lastOutputAt = 0;

  while (child.exit === undefined) {
    const hadOutput = spools.map((spool) => spool.read(READ_STEP_BYTES)).includes(true);
    const now = elapsed();
    if (hadOutput) lastOutputAt = now;

    if (options.cancel?.aborted) return 'cancel';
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

/** Pauses the writer while its output is read, as a full pipe would, so that it cannot fill the disk. */
function catchUp(spool: Spool, { pid }: Child, tick: () => void): void {
  const canPause = pid !== undefined && process.platform !== 'win32';
  if (canPause) trySignal(-pid, 'SIGSTOP');
  try {
    // Bounded, since a writer in another session is not paused.
    for (let steps = spool.size / READ_STEP_BYTES + 2; steps > 0 && spool.read(READ_STEP_BYTES); steps--) tick();
    spool.rewind();
  } finally {
    if (canPause) trySignal(-pid, 'SIGCONT');
  }
}

function pause(milliseconds: number, child: Child): Promise<void> {
  return sleep(milliseconds, undefined, { signal: child.exited }).catch(() => {});
}
