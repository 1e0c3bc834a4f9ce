import { removeAbandonedTemporaries } from '../system/files.ts';
import { sha256 } from '../system/hash.ts';
import { homePath } from '../system/home.ts';
import type { OutputStream } from '../system/processes/launch.ts';
import { stopProcessTree } from '../system/processes/process-tree.ts';
import { supervise } from '../system/processes/supervise.ts';
import { lastCharacters, printable } from '../system/text.ts';
import { GIT_ENVIRONMENT } from './git.ts';
import { gitFoldersOf } from './locate.ts';

/** Where and for how long `superviseGit` runs a command. */
export interface SupervisedGit {
  /** For this command alone, each as `key=value`. */
  settings?: string[];
  /** The root of the work tree. */
  cwd: string;
  timeoutSeconds: number;
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal | undefined;
  onStdout?(text: string): void;
}

const OUTPUT_CHARACTERS = 2000;

const markFor = (key: string) => `AGENTCTL_MARK_${sha256(key).slice(0, 16)}`;

/**
 * For git commands that run the user's hooks or signer, or reach a remote, and so may hang or leave processes behind.
 * Returns what went wrong, with the end of the output, or null. Commands that may run at once need a `key` each.
 */
export async function superviseGit(args: string[], options: SupervisedGit, key = options.cwd): Promise<string | null> {
  const { cwd, timeoutSeconds, env, signal, onStdout } = options;
  let output = '';
  const onOutput = (stream: OutputStream, text: string) => {
    output = lastCharacters(output + text, OUTPUT_CHARACTERS);
    if (stream === 'stdout') onStdout?.(text);
  };

  const { stoppedBy, exitCode, startError } = await supervise(
    {
      command: ['git', ...(options.settings ?? []).flatMap((setting) => ['-c', setting]), ...args],
      cwd,
      env: { ...process.env, ...GIT_ENVIRONMENT, ...env },
      timeoutSeconds,
      onOutput,
    },
    { mark: markFor(key), graceSeconds: 2, spoolFolder: homePath(), cancel: signal ?? new AbortController().signal },
  );
  if (stoppedBy === null && exitCode === 0) return null;

  const how =
    stoppedBy === 'deadline'
      ? `did not finish within ${timeoutSeconds} s`
      : (startError ?? (stoppedBy === null ? `exited with ${exitCode}` : 'was interrupted'));
  return `\`git ${args[0]}\` ${how}.\n${printable(output)}`.trim();
}

/** Stops what a killed agentctl left running in this work tree, before it can make a commit that nobody expects. */
export async function stopAbandonedGit(tree: string): Promise<void> {
  await stopProcessTree({ mark: markFor(tree), isFresh: false }, 0);

  // Only now: a commit that was still running would find its temporary index gone, and commit no file.
  const folders = gitFoldersOf(tree);
  if (folders !== null) removeAbandonedTemporaries(folders.gitDir);
}
