import { type Command, pathOf } from './commands.ts';
import { type Arguments, readArguments } from './options.ts';

export interface GitCommand extends Arguments {
  subcommand: string;
  cwd: string | null;
}

const GLOBAL_VALUED = '-C -c --git-dir --work-tree --namespace --config-env';
const VALUED = '-e --exclude -s --source -m --message -b -B -o --push-option';

export function asGitCommand({ program, args, cwd }: Command): GitCommand | null {
  if (program !== 'git') return null;

  const global = readArguments(args, { valued: GLOBAL_VALUED, stopsAtOperand: true });
  const [subcommand = '', ...rest] = global.operands;
  return { ...readArguments(rest, { valued: VALUED }), subcommand, cwd: pathOf(global.options.get('-C') ?? '.', cwd) };
}
