import { hasWildcard } from '../contract/glob.ts';
import { isCommit, isTracked } from '../git/ask-sync.ts';
import type { Command } from './commands.ts';
import { kindOf, pathOf } from './expand-paths.ts';
import { type Arguments, readArguments } from './options.ts';

export interface GitCommand extends Arguments {
  subcommand: string;
  cwd: string | null;
  /** The words after `--`, if there is one. */
  separated: string[] | null;
}

/** `.`, `..` and git's own names for the root. */
export const WHOLE_TREE = /^(\.{1,2}\/?|:\/|:\(top\))$/;

const GLOBAL_VALUED = '-C -c --git-dir --work-tree --namespace --config-env';
const VALUED = '-e --exclude -s --source -m --message -b -B -o --push-option';

export function asGitCommand({ program, args, cwd }: Command): GitCommand | null {
  if (program !== 'git') return null;

  const global = readArguments(args, { valued: GLOBAL_VALUED, stopsAtOperand: true });
  const [subcommand = '', ...rest] = global.operands;
  const separated = rest.includes('--') ? rest.slice(rest.indexOf('--') + 1) : null;
  const folder = pathOf(global.options.get('-C') ?? '.', cwd);
  return { ...readArguments(rest, { valued: VALUED }), subcommand, separated, cwd: folder };
}

/** Help, or a dry run. For `commit`, `-n` is no dry run. */
export function changesNothing({ subcommand, has }: GitCommand): boolean {
  return has('-h', '--help', '--dry-run') || (has('-n') && (subcommand === 'clean' || subcommand === 'rm'));
}

/** The words that name what `restore`, `checkout` or `rm` would overwrite or remove in the working tree. */
export function pathsRewrittenBy(git: GitCommand): string[] {
  const { subcommand, has, operands, separated, cwd } = git;
  if (changesNothing(git)) return [];

  if (subcommand === 'rm') return has('--cached') ? [] : operands;
  if (subcommand === 'restore') return has('-S', '--staged') && !has('-W', '--worktree') ? [] : operands;
  if (subcommand !== 'checkout' || has('-b', '-B', '--orphan', '--detach')) return [];
  return separated ?? (operands[0] !== undefined && isPathspec(operands[0], cwd) ? operands : operands.slice(1));
}

/** As in git, a revision wins over a path of the same name. A word whose value is unknown is more likely a branch. */
function isPathspec(word: string, cwd: string | null): boolean {
  if (hasWildcard(word) || WHOLE_TREE.test(word)) return true;

  const file = pathOf(word, cwd);
  if (file === null || cwd === null || isCommit(word, cwd)) return false;
  return kindOf(file) !== null || isTracked(word, cwd);
}
