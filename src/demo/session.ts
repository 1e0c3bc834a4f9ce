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

interface Expectation {
  exit: ExitCode;
  /** Text that the output must hold, such as the verdict. */
  shows: string[];
  /** For output of a kind that the reader has already seen: how many of its first lines are worth showing. */
  headLines?: number;
}

const COMMAND_LIMIT_MS = 5 * 60 * 1000;

/** What a scene can do: narrate, edit files and run commands. Paths start at the copy of the example. */
export class DemoSession {
  readonly #scratch: Scratch;
  readonly #signal: AbortSignal;
  readonly #emit: (event: DemoEvent) => void;

  constructor(scratch: Scratch, signal: AbortSignal, emit: (event: DemoEvent) => void) {
    this.#scratch = scratch;
    this.#signal = signal;
    this.#emit = emit;
  }

  say(text: string): void {
    this.#emit({ type: 'narration', text });
  }

  show(file: string): void {
    this.#emit({ type: 'file', path: file, content: this.read(file) });
  }

  read(file: string): string {
    return fs.readFileSync(path.join(this.#scratch.project, file), 'utf8');
  }

  write(file: string, content: string): void {
    fs.writeFileSync(path.join(this.#scratch.project, file), content);
  }

  /** Replaces a piece of a file, and shows the edit. */
  edit(file: string, before: string, after: string): void {
    const content = this.read(file);
    if (!content.includes(before)) throw demoFailed(`${file} does not hold "${before}".`);

    this.write(file, content.split(before).join(after));
    this.#emit({ type: 'edit', path: file, before, after });
  }

  /** Runs the real command and shows its output. The demo fails unless the command does what is expected. */
  async agentctl(args: string[], { exit, shows, headLines }: Expectation): Promise<string> {
    const command = ['agentctl', ...args.map((word) => (word.includes(' ') ? JSON.stringify(word) : word))].join(' ');
    this.#signal.throwIfAborted();
    this.#emit({ type: 'command', command });

    const { all: output, exitCode = null } = await this.#run(args, this.#signal);
    this.#signal.throwIfAborted();
    this.#emit({ type: 'output', output, exitCode, headLines });

    const missing = shows.find((text) => !output.includes(text));
    if (exitCode === exit && missing === undefined) return output;

    const difference = exitCode === exit ? `did not show "${missing}"` : `exited with ${exitCode} instead of ${exit}`;
    throw demoFailed(`\`${command}\` ${difference}. It printed: ${oneLine(output, 600)}`);
  }

  /** A run outlives the command that started it, so a demo that ends early must stop it. */
  async cancelLiveRuns(): Promise<void> {
    const { stdout, failed } = await this.#run(['status', '--json']);
    if (failed) return;

    const { runs }: { runs: { runId: string; finishedAt: string | null }[] } = JSON.parse(stdout);
    for (const { runId, finishedAt } of runs) {
      if (finishedAt === null) await this.#run(['cancel', runId]);
    }
  }

  #run(args: string[], cancelSignal?: AbortSignal) {
    return execa(process.execPath, [packagePath('bin', 'agentctl.js'), ...args], {
      cwd: this.#scratch.project,
      env: this.#scratch.env,
      stdin: 'ignore',
      all: true,
      reject: false,
      timeout: COMMAND_LIMIT_MS,
      cancelSignal,
    });
  }
}

function demoFailed(message: string): AgentctlError {
  return machineError(
    'DEMO_FAILED',
    message,
    `Undo any changes to ${packagePath('examples', 'paginate')}. If there are none, look around with \`agentctl demo --keep\`.`,
  );
}
