import { type ExecFileException, execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { type AgentctlError, machineError, pathTooLong } from '../system/errors.ts';
import { encodeName, splitAtNul } from '../system/file-names.ts';
import { isFolder } from '../system/paths.ts';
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

interface GitExit {
  failed: boolean;
  exitCode: number | undefined;
  output: Buffer;
  stderr: string;
}

const execFileAsync = promisify(execFile);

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

async function runGit(args: string[], options: GitOptions): Promise<GitExit> {
  const allArgs = ['-c', 'core.fsmonitor=false', '-c', 'core.quotePath=false', ...args];
  const common = {
    cwd: options.cwd,
    // Failures are told apart by git's English words.
    env: { ...process.env, ...GIT_ENVIRONMENT, LANGUAGE: 'en', ...options.env },
    encoding: 'buffer',
    maxBuffer: LARGEST_OUTPUT_BYTES,
    timeout: TIMEOUT_MS,
    windowsHide: true,
  } as const;

  const { input, inputFile, outputFile } = options;
  if (inputFile !== undefined || outputFile !== undefined) return runWithFiles(allArgs, common, options);

  // A flow asks git hundreds of small questions, and execa would nearly double what each costs.
  try {
    const running = execFileAsync('git', allArgs, common);
    // Git is free to exit without reading its input.
    running.child.stdin?.on('error', () => {}).end(bytesOf(input));
    const { stdout, stderr } = await running;
    return { failed: false, exitCode: 0, output: stdout, stderr: stderr.toString() };
  } catch (error) {
    return failedExit(error as ExecFileException, options.cwd);
  }
}

function failedExit({ code, signal, message, stdout, stderr }: ExecFileException, cwd: string): GitExit {
  const exitCode = typeof code === 'number' ? code : undefined;
  const reason = () => {
    if (exitCode !== undefined) return `It exited with ${exitCode}.`;
    if (signal) return `It was ended by ${signal}.`;
    // Node reports a missing folder in the same words as a missing program.
    return isFolder(cwd) ? message : `That is not a folder (${code}).`;
  };
  return { failed: true, exitCode, output: toBuffer(stdout), stderr: toBuffer(stderr).toString() || reason() };
}

async function runWithFiles(
  args: string[],
  common: { cwd: string; env: NodeJS.ProcessEnv },
  { input, inputFile, outputFile }: GitOptions,
) {
  const { execa } = await import('execa');
  const result = await execa('git', args, {
    ...common,
    encoding: 'buffer',
    stdin: inputFile === undefined ? (bytesOf(input) ?? 'ignore') : { file: inputFile },
    stdout: outputFile === undefined ? 'pipe' : { file: outputFile },
    buffer: { stdout: outputFile === undefined },
    stripFinalNewline: false,
    reject: false,
    // execa's exit hook would make a write past `ulimit -f` fatal, where Node makes it an error.
    cleanup: false,
  });

  const stderr = toBuffer(result.stderr).toString() || (result.originalMessage ?? result.shortMessage ?? '');
  return { failed: result.failed, exitCode: result.exitCode, output: toBuffer(result.stdout), stderr };
}

function bytesOf(input: GitOptions['input']): Buffer | undefined {
  if (Array.isArray(input)) return Buffer.concat(input.map((item) => encodeName(`${item}\0`)));
  return typeof input === 'string' ? Buffer.from(input) : input;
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
