import type { Launch } from '../system/processes/launch.ts';
import { printable } from '../system/text.ts';
import type { Ask } from './adapter.ts';
import type { Assignment } from './assignment.ts';
import { programOf, workerEnvironment } from './command-line.ts';

const TIMEOUT_SECONDS = 20;
const LONGEST_OUTPUT = 4 * 1024 * 1024;

/** Makes the function that asks the worker's program for its version, its help or its sessions. */
export function askerFor(launch: Launch, { worker, cwd, env }: Pick<Assignment, 'worker' | 'cwd' | 'env'>): Ask {
  return async (args) => {
    const output = { stdout: '', stderr: '' };
    const { stoppedBy, exitCode } = await launch({
      command: [...programOf(worker), ...args],
      cwd,
      env: workerEnvironment(worker, env, cwd),
      timeoutSeconds: TIMEOUT_SECONDS,
      onOutput(stream, text) {
        if (output[stream].length < LONGEST_OUTPUT) output[stream] += text;
      },
    });

    const text = printable(output.stdout).trim() || printable(output.stderr).trim();
    return stoppedBy === null && exitCode === 0 && text !== '' ? text : null;
  };
}

export function versionIn(output: string | null): string | null {
  return /(?<!\d)\d+\.\d+[\w.+-]*/.exec(output ?? '')?.[0] ?? null;
}
