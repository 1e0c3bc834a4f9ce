import type { Argument, Command, Option } from 'commander';

export interface Completion {
  value: string;
  description?: string;
}

/** What the command table cannot list. `folder` is the value of `-C`. */
export type NameLookup = (
  kind: 'runs' | 'tasks' | 'workers' | 'event-types',
  typed: string,
  folder: string | undefined,
) => Promise<Completion[]>;

/** What the words before the cursor have led to. */
interface Position {
  command: Command;
  argumentCount: number;
  /** The flag that takes the next word as its value. */
  option?: Option | undefined;
  /** Whether that flag must have it. */
  needsValue?: boolean;
  isPastFlags?: boolean;
  folder?: string;
}

/** What the last of `words` could become. They are those after `agentctl`. */
export async function complete(program: Command, words: string[], lookUp: NameLookup): Promise<Completion[]> {
  const typed = (words.at(-1) ?? '').normalize('NFC');
  const position = words.slice(0, -1).reduce(advance, { command: program, argumentCount: 0 });
  const all = await candidatesAt(position, typed, lookUp);
  return all.filter(({ value }) => value.startsWith(typed));
}

function advance(position: Position, word: string): Position {
  const { command, option, argumentCount } = position;
  const after = { ...position, option: undefined, needsValue: false };

  if (isFlag(position, word)) {
    if (word === '--') return { ...after, isPastFlags: true };
    const flag = optionNamed(command, word);
    return flag?.required || flag?.optional ? { ...after, option: flag, needsValue: flag.required } : after;
  }
  if (option?.short === '-C') return { ...after, folder: word };
  if (option !== undefined) return option.variadic ? { ...after, option } : after;
  if (word === 'help' && command.commands.length > 0) return after;

  const subcommand = command.commands.find((one) => [one.name(), ...one.aliases()].includes(word));
  return subcommand === undefined ? { ...after, argumentCount: argumentCount + 1 } : { ...after, command: subcommand };
}

async function candidatesAt(position: Position, typed: string, lookUp: NameLookup): Promise<Completion[]> {
  const { command, option, argumentCount } = position;
  const help = command.createHelp();

  if (isFlag(position, typed)) {
    const [, name = '', value = ''] = /^(--[^=]+)=(.*)$/s.exec(typed) ?? [];
    const joined = optionNamed(command, name);
    if (joined !== undefined) return withPrefix(`${name}=`, await valuesOfOption(joined, position, value, lookUp));

    const options = [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
    return options.map(({ long, short = '', description }) => ({ value: long ?? short, description }));
  }
  if (option !== undefined) return valuesOfOption(option, position, typed, lookUp);

  const subcommands = argumentCount === 0 ? help.visibleCommands(command) : [];
  if (subcommands.length > 0) return subcommands.map((one) => ({ value: one.name(), description: one.description() }));

  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[argumentCount] ?? (last?.variadic ? last : undefined);
  return argument === undefined ? [] : valuesOfArgument(argument, position, typed, lookUp);
}

async function valuesOfOption(option: Option, { command, folder }: Position, typed: string, lookUp: NameLookup) {
  if (option.long === '--race') {
    const earlier = typed.slice(0, typed.lastIndexOf(',') + 1);
    return withPrefix(earlier, await lookUp('workers', '', folder));
  }
  if (option.long === '--worker' || option.flags.endsWith('<worker>')) return lookUp('workers', typed, folder);
  if (option.long === '--type' && isOfPipeline(command)) return lookUp('event-types', typed, folder);
  return choicesOf(option);
}

/** The pipeline's tasks have names of their own, which are not completed. */
async function valuesOfArgument(argument: Argument, { command, folder }: Position, typed: string, lookUp: NameLookup) {
  if (/^runs?$/.test(argument.name())) return lookUp('runs', typed, folder);
  if (/^tasks?$/.test(argument.name()) && !isOfPipeline(command)) return lookUp('tasks', typed, folder);
  return choicesOf(argument);
}

/** Commander's own choices, or those of `oneOf`. */
function choicesOf({ argChoices, parseArg }: Option | Argument): Completion[] {
  const choices = argChoices ?? (parseArg !== undefined && 'choices' in parseArg ? parseArg.choices : []);
  return Array.isArray(choices) ? choices.map((value) => ({ value })) : [];
}

function optionNamed(command: Command | null, flag: string): Option | undefined {
  if (command === null) return undefined;
  return (
    command.options.find(({ long, short }) => long === flag || short === flag) ?? optionNamed(command.parent, flag)
  );
}

function isOfPipeline(command: Command | null): boolean {
  return command !== null && (command.name() === 'pipeline' || isOfPipeline(command.parent));
}

function isFlag({ isPastFlags, needsValue }: Position, word: string): boolean {
  return word.startsWith('-') && !isPastFlags && !needsValue;
}

function withPrefix(prefix: string, completions: Completion[]): Completion[] {
  return completions.map((completion) => ({ ...completion, value: prefix + completion.value }));
}
