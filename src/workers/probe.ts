import { randomBytes } from 'node:crypto';
import os from 'node:os';
import { supervise } from '../system/processes/supervise.ts';
import { printable } from '../system/text.ts';
import type { Assignment } from './assignment.ts';
import { programOf, workerEnvironment } from './environment.ts';
import { describeCommand } from './run-worker.ts';
import type { Worker } from './worker.ts';

export interface Probe {
  /** Null when it did not say. */
  version: string | null;
  /** The flags that agentctl passes and the agent's help does not list. Null when it printed no help. */
  unlistedFlags: string[] | null;
}

const TIMEOUT_SECONDS = 20;
const LONGEST_OUTPUT = 256 * 1024;

/** Asks an agent for its version and its help. Neither calls a model. */
export async function probeWorker(worker: Worker, cwd: string): Promise<Probe> {
  const lines = commandLinesOf(worker, cwd);
  const subcommand = lines[0]?.slice(0, Math.max(0, lines[0].findIndex(isFlag))) ?? [];
  const [version, help] = await Promise.all([
    ask(worker, ['--version'], cwd),
    ask(worker, [...subcommand, '--help'], cwd),
  ]);

  // Go's flag package lists every flag with one dash, and takes it with two.
  const listed = new Set(help?.match(/(?<![\w-])--?[a-z][\w-]*/gi)?.map(withoutDashes));
  const flags = new Set(
    lines
      .flat()
      .filter(isFlag)
      .map((flag) => flag.replace(/=.*/s, '')),
  );

  return {
    version: /\d+\.\d+[\w.+-]*/.exec(version ?? '')?.[0] ?? null,
    unlistedFlags: help === null ? null : [...flags].filter((flag) => !listed.has(withoutDashes(flag))),
  };
}

/** What follows the program when it writes, reads, validates and resumes. The user's own `args` are their affair. */
function commandLinesOf(worker: Worker, cwd: string): string[][] {
  const base: Assignment = {
    worker: { ...worker, args: [], model: 'model' },
    taskType: 'implementation',
    prompt: '',
    cwd,
    env: {},
    timeoutSeconds: 1,
    graceSeconds: 1,
    idleSeconds: null,
    resume: null,
    mayWrite: () => false,
    scratchFolder: os.tmpdir(),
  };
  const variants: Partial<Assignment>[] = [
    {},
    { taskType: 'review' },
    { taskType: 'validation' },
    { resume: { sessionId: 'id', usageSoFar: null } },
  ];
  return variants.map((variant) => describeCommand({ ...base, ...variant }).slice(programOf(worker).length));
}

async function ask(worker: Worker, args: string[], cwd: string): Promise<string | null> {
  let output = '';
  const ending = await supervise(
    {
      command: [...programOf(worker), ...args],
      cwd,
      env: workerEnvironment(worker, process.env, cwd),
      timeoutSeconds: TIMEOUT_SECONDS,
      onOutput: (_, text) => {
        if (output.length < LONGEST_OUTPUT) output += text;
      },
    },
    {
      mark: `AGENTCTL_MARK_${randomBytes(6).toString('hex')}`,
      graceSeconds: 0,
      spoolFolder: os.tmpdir(),
      cancel: new AbortController().signal,
    },
  );
  return ending.stoppedBy === null && ending.exitCode === 0 && output.trim() !== '' ? printable(output) : null;
}

function isFlag(word: string): boolean {
  return /^--?[a-z]/i.test(word);
}

function withoutDashes(flag: string): string {
  return flag.replace(/^-+/, '');
}
