import { type AgentctlError, machineError, pathTooLong } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';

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

export function gitFailure(args: string[], cwd: string, complaint: string): AgentctlError {
  if (/file ?name too long/i.test(complaint)) return pathTooLong(oneLine(complaint, 5000));

  const fix = FIXES.find(([pattern]) => pattern.test(complaint))?.[1] ?? 'Make sure that `git status` works there';
  return machineError(
    'GIT_FAILED',
    `\`git ${subcommandOf(args)}\` failed in ${cwd}: ${oneLine(complaint, 1000)}`,
    `${fix}, then repeat the command.`,
  );
}

function subcommandOf(args: string[]): string | undefined {
  const isValue = (index: number) => args[index - 1] === '-c' || args[index - 1] === '--git-dir';
  return args.find((word, index) => !word.startsWith('-') && !isValue(index)) ?? args[0];
}
