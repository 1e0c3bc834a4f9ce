import { type ChildProcess, type ExecFileException, execFile } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { promisify } from 'node:util';
import { type AgentctlError, machineError, pathTooLong } from '../system/errors.ts';
import { encodeName, splitAtNul } from '../system/file-names.ts';
import { whyNotStarted } from '../system/processes/start-error.ts';
import { oneLine } from '../system/text.ts';

interface GitOptions {
  cwd: string;
  /** A list is sent as git's `-z` wants it: each item ends in a NUL. */
  input?: string | Buffer | string[];
  inputFile?: string;
  /** Where standard output goes, when it may be too large for memory. Git then gets no input. */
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
    killSignal: 'SIGKILL',
    windowsHide: true,
  } as const;

  if (options.outputFile !== undefined) return runIntoFile(allArgs, common, options.outputFile);

  // A flow asks git hundreds of small questions, and execa would nearly double what each costs.
  try {
    const running = execFileAsync('git', allArgs, common);
    const [{ stdout, stderr }] = await Promise.all([running, sendInput(running.child, options)]);
    return { failed: false, exitCode: 0, output: stdout, stderr: stderr.toString() };
  } catch (error) {
    return failedExit(error as ExecFileException, options.cwd);
  }
}

/** Rejects only if the file cannot be read. Git is free to exit without reading its input. */
async function sendInput({ stdin }: ChildProcess, { input, inputFile }: GitOptions): Promise<void> {
  if (!stdin) return;
  stdin.on('error', () => {});
  if (inputFile === undefined) {
    stdin.end(Array.isArray(input) ? Buffer.concat(input.map((item) => encodeName(`${item}\0`))) : input);
    return;
  }

  const file = fs.createReadStream(inputFile);
  stdin.on('close', () => file.destroy());
  file.pipe(stdin, { end: false });
  await once(file, 'close').finally(() => stdin.end());
}

function failedExit(error: ExecFileException, cwd: string): GitExit {
  const exitCode = typeof error.code === 'number' ? error.code : undefined;
  const reason = () => {
    if (exitCode !== undefined) return `It exited with ${exitCode}.`;
    if (error.killed && error.code == null) return `It did not end within ${TIMEOUT_MS / 60_000} minutes.`;
    return error.signal ? `It was ended by ${error.signal}.` : whyNotStarted(error, cwd);
  };
  const stderr = toBuffer(error.stderr).toString() || reason();
  return { failed: true, exitCode, output: toBuffer(error.stdout), stderr };
}

async function runIntoFile(args: string[], common: { cwd: string; env: NodeJS.ProcessEnv }, file: string) {
  const { execa } = await import('execa');
  const result = await execa('git', args, {
    ...common,
    encoding: 'buffer',
    stdin: 'ignore',
    stdout: { file },
    buffer: { stdout: false },
    reject: false,
    // execa's exit hook would make a write past `ulimit -f` fatal, where Node makes it an error.
    cleanup: false,
  });

  const stderr = toBuffer(result.stderr).toString() || (result.originalMessage ?? result.shortMessage ?? '');
  return { failed: result.failed, exitCode: result.exitCode, output: Buffer.alloc(0), stderr };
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
