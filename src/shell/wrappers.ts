import { readArguments } from './options.ts';
import { UNKNOWN_VALUE } from './statements.ts';

/** What a program that only starts another would start: a command, or a script for a shell. */
type Wrapped = { words: string[]; folder?: string | undefined } | { script: string };

interface Wrapper {
  /** The options that take a value, between spaces. */
  valued?: string;
  /** Operands of its own, before the command. */
  skips?: number;
  folderOptions?: string[];
  scriptOptions?: string[];
}

const WRAPPERS = new Map<string, Wrapper>([
  ['sudo', { valued: '-u -g -h -p -C -D -R -T -U --user --group --chdir', folderOptions: ['-D', '--chdir'] }],
  ['doas', { valued: '-u -C' }],
  ['env', { valued: '-u -C -S --unset --chdir', folderOptions: ['-C', '--chdir'], scriptOptions: ['-S'] }],
  ['xargs', { valued: '-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs' }],
  ['timeout', { valued: '-k -s --kill-after --signal', skips: 1 }],
  ['flock', { valued: '-w -E', skips: 1 }],
  ['nice', { valued: '-n --adjustment' }],
  ['ionice', { valued: '-c -n' }],
  ['stdbuf', { valued: '-i -o -e' }],
  ['time', { valued: '-f -o' }],
  ['exec', { valued: '-a' }],
  ['npx', { valued: '-p -c --package --call', scriptOptions: ['-c', '--call'] }],
]);

/** These have no option that takes a value. */
const PLAIN_WRAPPERS = new Set(['command', 'builtin', 'nohup', 'setsid', 'busybox', 'bunx', 'cross-env']);
const SHELLS = new Set(['sh', 'bash', 'zsh', 'dash', 'ksh', 'ash', 'fish']);
const RUNNING_SUBCOMMAND = /^(?:(?:npm|pnpm|yarn|bundle) (?:exec|dlx)|(?:uv|poetry|pipenv) run)$/;

/** Null for a program that does its own work. `input` is its standard input, where that is known. */
export function unwrap(program: string, args: string[], input: string | null): Wrapped | null {
  if (program === 'eval') return { script: args.join(' ') };
  if (SHELLS.has(program)) return scriptOfShell(args, input);
  if (program === 'command' && /^-[vV]$/.test(args[0] ?? '')) return null;
  if (RUNNING_SUBCOMMAND.test(`${program} ${args[0]}`)) return unwrap('npx', args.slice(1), input);

  const wrapper = PLAIN_WRAPPERS.has(program) ? {} : WRAPPERS.get(program);
  if (wrapper === undefined) return null;

  const { options, operands } = readArguments(args, { valued: wrapper.valued, stopsAtOperand: true });
  const valueAmong = (names: string[] = []) => names.map((name) => options.get(name)).find(Boolean);
  const script = valueAmong(wrapper.scriptOptions);
  if (script !== undefined) return { script: [script, ...operands].join(' ') };

  const words = operands.slice(wrapper.skips ?? 0);
  const folder = valueAmong(wrapper.folderOptions);
  return { words: program === 'xargs' ? withInput(words, options.get('-I'), input) : words, folder };
}

function scriptOfShell(args: string[], input: string | null): Wrapped | null {
  const { operands, has } = readArguments(args, { valued: '-o -O --rcfile', stopsAtOperand: true });
  if (has('-c')) return { script: operands[0] ?? '' };
  return input !== null && (operands.length === 0 || has('-s')) ? { script: input } : null;
}

function withInput(words: string[], placeholder: string | undefined, input: string | null): string[] {
  const items = input === null ? [UNKNOWN_VALUE] : input.trim().split(/\s+/);
  if (words.length === 0) return [];
  return words.filter((word) => word !== placeholder).concat(items);
}
