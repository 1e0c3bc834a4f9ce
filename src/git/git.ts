import { execa } from 'execa';
import { gitFailure } from './git-failure.ts';

export interface GitOptions {
  cwd: string;
  input?: string | Buffer;
  inputFile?: string;
  /** Where standard output goes, when it may be too large for memory. */
  outputFile?: string;
  env?: NodeJS.ProcessEnv;
}

const TIMEOUT_MS = 10 * 60 * 1000;
const LARGEST_OUTPUT_BYTES = 1024 ** 3;

/** Set inside a git hook, these would point every command at the hook's repository. */
export const REPOSITORY_VARIABLES = [
  'GIT_DIR',
  'GIT_WORK_TREE',
  'GIT_INDEX_FILE',
  'GIT_COMMON_DIR',
  'GIT_OBJECT_DIRECTORY',
  'GIT_PREFIX',
];

export const GIT_ENVIRONMENT = {
  ...Object.fromEntries(REPOSITORY_VARIABLES.map((name) => [name, undefined])),
  // Otherwise even `git status` rewrites the user's index.
  GIT_OPTIONAL_LOCKS: '0',
  GIT_TERMINAL_PROMPT: '0',
  GIT_NO_REPLACE_OBJECTS: '1',
};

/** Git also exits with 1 when, for instance, it cannot read a commit on its way to an answer. */
const TROUBLE = /^(error|fatal):|^warning: ignoring broken ref/m;

export async function git(args: string[], options: GitOptions): Promise<Buffer> {
  const { failed, output, complaint } = await runGit(args, options);
  if (failed) throw gitFailure(args, options.cwd, complaint);
  return output;
}

/** For a question to which git says "no" by exiting with 1: the trimmed output, or null. Any other failure is thrown. */
export async function askGit(args: string[], options: GitOptions): Promise<string | null> {
  const { failed, exitCode, output, complaint } = await runGit(args, options);
  if (!failed) return output.toString().trim();
  if (exitCode === 1 && !TROUBLE.test(complaint)) return null;
  throw gitFailure(args, options.cwd, complaint);
}

/** For what may fail without harm, such as tidying up: the trimmed output, or null. Never read that null as "no". */
export async function tryGit(args: string[], options: GitOptions): Promise<string | null> {
  const { failed, output } = await runGit(args, options);
  return failed ? null : output.toString().trim();
}

async function runGit(args: string[], { cwd, input, inputFile, outputFile, env }: GitOptions) {
  const result = await execa('git', ['-c', 'core.fsmonitor=false', '-c', 'core.quotePath=false', ...args], {
    cwd,
    // Failures are told apart by git's English words.
    env: { ...GIT_ENVIRONMENT, LANGUAGE: 'en', ...env },
    stdin: inputFile !== undefined ? { file: inputFile } : input !== undefined ? Buffer.from(input) : 'ignore',
    stdout: outputFile === undefined ? 'pipe' : { file: outputFile },
    buffer: { stdout: outputFile === undefined },
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: LARGEST_OUTPUT_BYTES,
    timeout: TIMEOUT_MS,
    reject: false,
    // Its exit hook would make a write past `ulimit -f` fatal, where Node makes it an error.
    cleanup: false,
  });

  return {
    failed: result.failed,
    exitCode: result.exitCode,
    output: toBuffer(result.stdout),
    complaint: toBuffer(result.stderr).toString() || (result.originalMessage ?? result.shortMessage ?? ''),
  };
}

function toBuffer(output: unknown): Buffer {
  return output instanceof Uint8Array ? Buffer.from(output.buffer, output.byteOffset, output.length) : Buffer.alloc(0);
}
