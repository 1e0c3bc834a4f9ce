import { execa } from 'execa';
import { machineError, pathTooLong } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';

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

export async function git(args: string[], options: GitOptions): Promise<Buffer> {
  const result = await runGit(args, options);
  if (!result.failed) return result.output;
  if (/file ?name too long/i.test(result.complaint)) throw pathTooLong(oneLine(result.complaint, 5000));

  throw machineError(
    'GIT_FAILED',
    `\`git ${args[0]}\` failed in ${options.cwd}: ${oneLine(result.complaint, 500)}`,
    'Make sure that git is installed and that `git status` works there, then repeat the command.',
  );
}

/** For questions that git answers with a failure: the trimmed output, or null. */
export async function askGit(args: string[], options: GitOptions): Promise<string | null> {
  const result = await runGit(args, options);
  return result.failed ? null : result.output.toString().trim();
}

async function runGit(args: string[], { cwd, input, inputFile, outputFile, env }: GitOptions) {
  const result = await execa('git', ['-c', 'core.fsmonitor=false', '-c', 'core.quotePath=false', ...args], {
    cwd,
    env: { ...GIT_ENVIRONMENT, ...env },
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
    output: toBuffer(result.stdout),
    complaint: toBuffer(result.stderr).toString() || (result.originalMessage ?? result.shortMessage ?? ''),
  };
}

function toBuffer(output: unknown): Buffer {
  return output instanceof Uint8Array ? Buffer.from(output.buffer, output.byteOffset, output.length) : Buffer.alloc(0);
}
