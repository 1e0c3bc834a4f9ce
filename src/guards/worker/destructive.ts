import { type Command, pathOf } from '../../shell/commands.ts';
import { asGitCommand, changesNothing, type GitCommand, pathsRewrittenBy } from '../../shell/git.ts';
import { programName, readArguments } from '../../shell/options.ts';
import { alternativesOf, kindOf } from '../../shell/sweep.ts';
import { isFolder } from '../../system/paths.ts';
import { oneLine } from '../../system/text.ts';
import { isDisposable, type Places } from './disposable.ts';

const DATABASE_CLIENT = /^(psql|pgcli|mysql|mariadb|sqlite3?|duckdb|sqlcmd|sqlplus|clickhouse(-client)?|cockroach)$/;
const STARTS_ELSEWHERE = /^(docker|docker-compose|podman|kubectl)$/;
const DROPPING_SQL = /(?:^|[;=\n]|\*\/|^-[a-z])[ \t]*(?:drop\s+(?:table|database|schema)|truncate\s+\w+)\b/i;

const ONE_FILE_INSTEAD = 'To put one file back, name it: `git restore <file>`.';

/** Why a command must not run, or null. */
export function dangerOf(command: Command, places: Places): string | null {
  const git = asGitCommand(command);
  return git === null ? (removalDanger(command, places) ?? databaseDanger(command)) : gitDanger(git);
}

function removalDanger({ program, args, cwd }: Command, places: Places): string | null {
  if (program !== 'rm' && program !== 'rimraf') return null;

  const { operands, options } = readArguments(args);
  const isRecursive = program === 'rimraf' || [...options.keys()].some((name) => /^(-[rR]$|--r)/.test(name));
  if (!isRecursive) return null;

  // One file is an edit like any other. A trailing slash makes `rm` go through a link.
  const isOneFile = (word: string) => !word.endsWith('/') && kindOf(pathOf(word, cwd) ?? '') === 'file';
  const kept = operands.flatMap(alternativesOf).find((word) => !isOneFile(word) && !isDisposable(word, cwd, places));
  return kept === undefined
    ? null
    : `\`rm -r\` is only for build output and temporary folders, and "${oneLine(kept)}" is not known to be either. Remove files by name.`;
}

function gitDanger(git: GitCommand): string | null {
  if (changesNothing(git)) return null;

  const { subcommand, has, operands } = git;
  const isForced = has('-f', '--force');
  const discards = (what: string) =>
    `\`git ${what}\` discards uncommitted work, which may not be yours. ${ONE_FILE_INSTEAD}`;

  switch (subcommand) {
    case 'reset':
      return has('--hard') ? discards('reset --hard') : null;
    case 'clean':
      return isForced
        ? '`git clean -f` deletes untracked files, which may not be yours. Remove your own by name.'
        : null;
    case 'restore':
      return namesTree(git, pathsRewrittenBy(git)) ? discards('restore <folder>') : null;
    case 'checkout': {
      const paths = pathsRewrittenBy(git);
      return namesTree(git, paths) || (isForced && paths.length === 0) ? discards('checkout') : null;
    }
    case 'switch':
      return isForced || has('--discard-changes') ? discards('switch --force') : null;
    case 'stash':
      return operands[0] === 'clear' || operands[0] === 'drop' ? discards(`stash ${operands[0]}`) : null;
    case 'push': {
      const rewrites = isForced || has('--force-with-lease', '--mirror', '--delete', '-d');
      return rewrites || operands.some((refspec) => /^[+:]./.test(refspec))
        ? 'A forced or deleting `git push` destroys history that others share. Leave that to the lead.'
        : null;
    }
    default:
      return null;
  }
}

function namesTree({ cwd, subcommand }: GitCommand, paths: string[]): boolean {
  return paths.some((word) => {
    if (/^(\.{1,2}\/?|:\/|:\(top\))$|\*/.test(word)) return true;
    const file = pathOf(word, cwd);
    // To `checkout`, a word that cannot be told is more likely a branch.
    return file === null ? subcommand === 'restore' && cwd !== null : isFolder(file);
  });
}

function databaseDanger({ program, args, input }: Command): string | null {
  const isInMemory = /^(sqlite3?|duckdb)$/.test(program) && args.includes(':memory:');
  if (isInMemory && ![...args, input ?? ''].some((sql) => /\battach\b|\.open\b/i.test(sql))) return null;

  const isClient =
    DATABASE_CLIENT.test(program) ||
    (STARTS_ELSEWHERE.test(program) && args.some((word) => DATABASE_CLIENT.test(programName(word))));
  const scripts = isClient ? [...args, input ?? ''] : program === 'drop' ? [`drop ${args[0]}`] : [];

  const drops = program === 'dropdb' || scripts.some((sql) => DROPPING_SQL.test(sql.replace(/'[^']*'/g, "''")));
  return drops ? 'Dropping or truncating a table or a database cannot be undone. Leave that to the lead.' : null;
}
