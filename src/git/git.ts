import { execa } from 'execa';
import { type AgentctlError, machineError, pathTooLong } from '../system/errors.ts';
import { encodeName, splitAtNul } from '../system/file-names.ts';
import { oneLine } from '../system/text.ts';

interface GitOptions {
  cwd: string;
  /** A list is sent as git's `-z` wants it: each item ends in a NUL. */
  input?: string | Buffer | string[];
  inputFile?: string;
  /** Where standard output goes, when it may be too large for memory. */
  outputFile?: string;
  env?: NodeJS.ProcessEnv;
}

const TIMEOUT_MS = 10 * 60 * 1000;
const LARGEST_OUTPUT_BYTES = 1024 ** 3;

/** Git sets these for its hooks. In an agentctl that a hook started, they would point git at the hook's repository. */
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

/** Exit code 1 does not always mean "no": git also uses it when, for instance, it cannot read a commit. */
const ERROR_MESSAGE = /^(error|fatal):|^warning: ignoring broken ref/m;

export async function git(args: string[], options: GitOptions): Promise<Buffer> {
  const { failed, output, stderr } = await runGit(args, options);
  if (failed) throw gitFailure(args, options.cwd, stderr);
  return output;
}

export async function gitText(args: string[], options: GitOptions): Promise<string> {
  return (await git(args, options)).toString().trim();
}

/** The records of a command that is run with `-z`. */
export async function gitRecords(args: string[], options: GitOptions): Promise<string[]> {
  return splitAtNul(await git(args, options));
}

/** Runs a command on exactly these paths, however many they are. With none, it does nothing. */
export async function gitOnPaths(cwd: string, args: string[], paths: string[]): Promise<void> {
  const fromInput = ['--pathspec-from-file=-', '--pathspec-file-nul'];
  if (paths.length > 0) await git(['--literal-pathspecs', ...args, ...fromInput], { cwd, input: paths });
}

/** For a question to which git says "no" by exiting with 1: the trimmed output, or null. Any other failure is thrown. */
export async function askGit(args: string[], options: GitOptions): Promise<string | null> {
  const { failed, exitCode, output, stderr } = await runGit(args, options);
  if (!failed) return output.toString().trim();
  if (exitCode === 1 && !ERROR_MESSAGE.test(stderr)) return null;
  throw gitFailure(args, options.cwd, stderr);
}

/** For what may fail without harm, such as tidying up: the trimmed output, or null. Never read that null as "no". */
export async function tryGit(args: string[], options: GitOptions): Promise<string | null> {
  const { failed, output } = await runGit(args, options);
  return failed ? null : output.toString().trim();
}

async function runGit(args: string[], { cwd, input, inputFile, outputFile, env }: GitOptions) {
  const bytes = Array.isArray(input) ? Buffer.concat(input.map((item) => encodeName(`${item}\0`))) : input;
  const result = await execa('git', ['-c', 'core.fsmonitor=false', '-c', 'core.quotePath=false', ...args], {
    cwd,
    // Failures are told apart by git's English words.
    env: { ...GIT_ENVIRONMENT, LANGUAGE: 'en', ...env },
    stdin: inputFile !== undefined ? { file: inputFile } : bytes !== undefined ? Buffer.from(bytes) : 'ignore',
    stdout: outputFile === undefined ? 'pipe' : { file: outputFile },
    buffer: { stdout: outputFile === undefined },
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: LARGEST_OUTPUT_BYTES,
    timeout: TIMEOUT_MS,
    reject: false,
    // execa's exit hook would make a write past `ulimit -f` fatal, where Node makes it an error.
    cleanup: false,
  });

  const stderr = toBuffer(result.stderr).toString() || (result.originalMessage ?? result.shortMessage ?? '');
  return { failed: result.failed, exitCode: result.exitCode, output: toBuffer(result.stdout), stderr };
}

function toBuffer(output: unknown): Buffer {
  return output instanceof Uint8Array ? Buffer.from(output.buffer, output.byteOffset, output.length) : Buffer.alloc(0);
}

/** What git says when it cannot work, and the fix. The first match wins. */
const FIXES: [RegExp, string][] = [
  [/^spawn git /, 'Install git and put it on PATH'],
  [
    /dubious ownership|unsafe repository/,
    'If you trust the repository, add it to `safe.directory` as git says, or take it over with `chown`',
  ],
  [/bad (\w+ )?config|unable to parse .*config/, 'Correct that setting in the configuration of git'],
  [
    /unknown repository extension|Expected git repo version|invalid value for 'extensions\./,
    'Put a git on PATH that is as new as the one that made the repository',
  ],
  [/\.lock\b/, 'Let the other git process finish, or remove the lock file if none is running'],
  [/Permission denied/, 'Check the permissions of that path'],
  [/index file|bad signature/, 'Rebuild the index: remove that file and run `git reset`'],
  [
    /corrupt|is empty|bad object|missing (\w+ )?object|unable to (read|unpack)|object info|broken ref|No such ref/,
    'The repository is damaged. Find out where with `git fsck`, and restore that from a clone or a backup',
  ],
  [/not a git repository/, 'Restore its `.git`. If a repository or a worktree was moved, run `git worktree repair`'],
];

function gitFailure(args: string[], cwd: string, stderr: string): AgentctlError {
  if (/file ?name too long/i.test(stderr)) return pathTooLong(oneLine(stderr, 5000));

  const fix = FIXES.find(([pattern]) => pattern.test(stderr))?.[1] ?? 'Make sure that `git status` works there';
  const isValue = (index: number) => args[index - 1] === '-c' || args[index - 1] === '--git-dir';
  const subcommand = args.find((word, index) => !word.startsWith('-') && !isValue(index)) ?? args[0];
  const message = `\`git ${subcommand}\` failed in ${cwd}: ${oneLine(stderr, 1000)}`;
  return machineError('GIT_FAILED', message, `${fix}, then repeat the command.`);
}
