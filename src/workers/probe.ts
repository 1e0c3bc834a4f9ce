import os from 'node:os';
import { superviseOutsideRun } from '../system/processes/supervise.ts';
import type { Assignment } from './adapter.ts';
import { programOf } from './command-line.ts';
import { askerFor, versionIn } from './installed.ts';
import { describeCommand } from './run-worker.ts';
import type { Worker } from './worker.ts';

interface AgentProbe {
  /** Null when it did not say. */
  version: string | null;
  /** The flags that agentctl passes and the agent's help does not list. Null when it printed no help. */
  unlistedFlags: string[] | null;
}

/** Asks an agent for its version and its help. Neither calls a model. */
export async function probeWorker(worker: Worker, cwd: string, env: NodeJS.ProcessEnv): Promise<AgentProbe> {
  const lines = commandLinesOf(worker, cwd);
  const subcommand = lines[0]?.slice(0, Math.max(0, lines[0].findIndex(isFlag))) ?? [];
  const ask = askerFor((program) => superviseOutsideRun(program, 0), { worker, cwd, env });
  const [version, help] = await Promise.all([ask(['--version']), ask([...subcommand, '--help'])]);

  // Go's flag package lists every flag with one dash, and takes it with two.
  const listed = new Set(help?.match(/(?<![\w-])--?[a-z][\w-]*/gi)?.map(withoutDashes));
  const passed = lines.flat().filter(isFlag);
  const flags = new Set(passed.map((flag) => flag.replace(/=.*/s, '')));

  return {
    version: versionIn(version),
    unlistedFlags: help === null ? null : [...flags].filter((flag) => !listed.has(withoutDashes(flag))),
  };
}

/** The arguments that agentctl passes for each kind of access, and to resume. The user's own `args` are not checked. */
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
  const resume = { sessionId: 'id', usageSoFar: null };
  const variants: Partial<Assignment>[] = [{}, { access: 'read-only' }, { access: 'no-edits' }, { resume }];
  return variants.map((variant) => describeCommand({ ...base, ...variant }).slice(programOf(worker).length));
}

const isFlag = (word: string) => /^--?[a-z]/i.test(word);
const withoutDashes = (flag: string) => flag.replace(/^-+/, '');
