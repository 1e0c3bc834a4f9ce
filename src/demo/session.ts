import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { type AgentctlError, type ExitCode, machineError } from '../system/errors.ts';
import { packagePath } from '../system/package.ts';
import { oneLine } from '../system/text.ts';
import type { Scratch } from './scratch.ts';

export type DemoEvent =
  | { type: 'scene'; number: number; title: string }
  | { type: 'narration'; text: string }
  | { type: 'file'; path: string; content: string }
  | { type: 'edit'; path: string; before: string; after: string }
  | { type: 'command'; command: string }
  | { type: 'output'; output: string; exitCode: number | null; headLines?: number | undefined };

const COMMAND_LIMIT_MS = 5 * 60 * 1000;

export type DemoSession = ReturnType<typeof createSession>;

/** What a scene can do: narrate, edit files and run commands. Paths start at the copy of the example. */
export function createSession({ project, env }: Scratch, signal: AbortSignal, emit: (event: DemoEvent) => void) {
  const read = (file: string) => fs.readFileSync(path.join(project, file), 'utf8');
  const write = (file: string, content: string) => fs.writeFileSync(path.join(project, file), content);
  const options = { cwd: project, env, stdin: 'ignore', all: true, reject: false, timeout: COMMAND_LIMIT_MS } as const;
  const run = (args: string[], cancelSignal?: AbortSignal) =>
    execa(process.execPath, [packagePath('bin', 'agentctl.js'), ...args], { ...options, cancelSignal });

  return {
    read,
    write,
    say: (text: string) => emit({ type: 'narration', text }),
    show: (file: string) => emit({ type: 'file', path: file, content: read(file) }),

    /** Replaces a piece of a file, and shows the edit. */
    edit(file: string, before: string, after: string): void {
      const content = read(file);
      if (!content.includes(before)) throw demoFailed(`${file} does not hold "${before}".`);

      write(file, content.split(before).join(after));
      emit({ type: 'edit', path: file, before, after });
    },

    /**
     * Runs the real command and shows its output, or only `headLines` of it if the reader has seen the like before.
     * The demo fails unless the command ends with `exit`, and its output holds each text of `shows`.
     */
    async agentctl(args: string[], exit: ExitCode, shows: string[], headLines?: number): Promise<void> {
      const command = ['agentctl', ...args.map((word) => (word.includes(' ') ? JSON.stringify(word) : word))].join(' ');
      signal.throwIfAborted();
      emit({ type: 'command', command });

      const { all: output, exitCode = null } = await run(args, signal);
      signal.throwIfAborted();
      emit({ type: 'output', output, exitCode, headLines });

      const missing = shows.find((text) => !output.includes(text));
      if (exitCode === exit && missing === undefined) return;

      const difference = exitCode === exit ? `did not show "${missing}"` : `exited with ${exitCode} instead of ${exit}`;
      throw demoFailed(`\`${command}\` ${difference}. It printed: ${oneLine(output, 600)}`);
    },

    /** A run outlives the command that started it, so a demo that ends early must stop it. */
    async cancelLiveRuns(): Promise<void> {
      const { stdout, failed } = await run(['status', '--json']);
      if (failed) return;

      const { runs }: { runs: { runId: string; finishedAt: string | null }[] } = JSON.parse(stdout);
      for (const { runId, finishedAt } of runs) if (finishedAt === null) await run(['cancel', runId]);
    },
  };
}

function demoFailed(message: string): AgentctlError {
  const hint = `Undo any changes to ${packagePath('examples', 'paginate')}. If there are none, look around with \`agentctl demo --keep\`.`;
  return machineError('DEMO_FAILED', message, hint);
}
