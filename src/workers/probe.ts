import { randomBytes } from 'node:crypto';
import os from 'node:os';
import type { Ending, Program } from '../system/processes/launch.ts';
import { supervise } from '../system/processes/supervise.ts';
import { askThrough, versionIn } from './ask.ts';
import type { Assignment } from './assignment.ts';
import { programOf } from './environment.ts';
import { describeCommand } from './run-worker.ts';
import type { Worker } from './worker.ts';

export interface Probe {
  /** Null when it did not say. */
  version: string | null;
  /** The flags that agentctl passes and the agent's help does not list. Null when it printed no help. */
  unlistedFlags: string[] | null;
}

/** Asks an agent for its version and its help. Neither calls a model. */
export async function probeWorker(worker: Worker, cwd: string): Promise<Probe> {
  const lines = commandLinesOf(worker, cwd);
  const subcommand = lines[0]?.slice(0, Math.max(0, lines[0].findIndex(isFlag))) ?? [];
  const ask = askThrough(launchAlone, { worker, cwd, env: process.env });
  const [version, help] = await Promise.all([ask(['--version']), ask([...subcommand, '--help'])]);

  // Go's flag package lists every flag with one dash, and takes it with two.
  const listed = new Set(help?.match(/(?<![\w-])--?[a-z][\w-]*/gi)?.map(withoutDashes));
  const flags = new Set(
    lines
      .flat()
      .filter(isFlag)
      .map((flag) => flag.replace(/=.*/s, '')),
  );

  return {
    version: versionIn(version),
    unlistedFlags: help === null ? null : [...flags].filter((flag) => !listed.has(withoutDashes(flag))),
  };
}

/** What follows the program when it writes, reads, validates and resumes. The user's own `args` are their affair. */
function commandLinesOf(worker: Worker, cwd: string): string[][] {
  const base: Assignment = {
    worker: { ...worker, args: [], model: 'model' },
    taskType: 'implementation',
    access: 'write',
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

function launchAlone(program: Program): Promise<Ending> {
  const mark = `AGENTCTL_MARK_${randomBytes(6).toString('hex')}`;
  return supervise(program, { mark, graceSeconds: 0, spoolFolder: os.tmpdir(), cancel: new AbortController().signal });
}

function isFlag(word: string): boolean {
  return /^--?[a-z]/i.test(word);
}

function withoutDashes(flag: string): string {
  return flag.replace(/^-+/, '');
}
