import path from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import type { Overrides } from '../job/plan.ts';
import { EXIT, type ExitCode, usageError } from '../system/errors.ts';
import { isFolder } from '../system/paths.ts';
import { FORMAT_NAMES } from '../task-lists/task-list.ts';

/** What every command receives, beside its own arguments and options under their camel-case names. */
export interface CommonInput {
  json?: boolean;
}

/** The input of a command whose argument is `<run>`. */
export interface RunInput extends CommonInput {
  run: string;
}

/** The input of a command whose argument is `<runs...>`. */
export interface RunsInput extends CommonInput {
  runs: string[];
}

/** Loads a command's code, which happens only when it runs. A `run` that returns no exit code has succeeded. */
type Load<Input> = () => Promise<{ run(input: Input): Promise<ExitCode> | Promise<void> | ExitCode | void }>;

/** Commander's `Command`, with examples in its help, and the flags that several commands share. */
export class CliCommand extends Command {
  override createCommand(name?: string): CliCommand {
    return new CliCommand(name);
  }

  /** Each is what follows `agentctl`. */
  examples(...examples: string[]): this {
    const heading = examples.length > 1 ? 'Examples' : 'Example';
    return this.addHelpText('after', `\n${heading}:\n${examples.map((example) => `  agentctl ${example}`).join('\n')}`);
  }

  byOption(): this {
    return this.option('--by <name>', 'who goes on the record (default: the user)');
  }

  overrideOptions(): this {
    return this.option('--worker <name>', 'the agent to use, over the contract and the configuration')
      .option('--model <name>', 'the model for that agent')
      .option('--workspace <dir>', 'the folder to work in')
      .option('--worktree', 'work in a copy, so that you can go on working. `accept` brings the change back')
      .option('--no-worktree', 'work in the workspace itself, whatever the contract and the configuration say')
      .confinementOptions();
  }

  /** Where the worker may write, and for how long. */
  confinementOptions(): this {
    return this.option('--sandbox', 'let the worker and the checks write only to their checkout')
      .option('--no-sandbox', 'do not confine them, whatever the contract and the configuration say')
      .option('--timeout <seconds>', "the worker's time limit, at most 7200", nonNegativeNumber);
  }

  /** For a command that reads a task list. */
  listOptions(): this {
    return this.option(
      '--verify <command>',
      "a check for each of the list's tasks; repeatable (default: the project's checks)",
      repeatable,
    )
      .option('--scope <paths...>', 'what they may change (default: everything)')
      .option('--worker <name>', 'the agent to use for them')
      .option('--optional', 'take the optional tasks too')
      .option('--format <name>', `read the list as ${FORMAT_NAMES.join(', ')}`, oneOf(FORMAT_NAMES))
      .option('--tag <name>', "Task Master's tag (default: the current one)");
  }

  /** `subject` is what the flow's budget is for. */
  budgetOptions(subject: string): this {
    this.option('--max-cost <usd>', `start no further run once ${subject} has cost this much`, nonNegativeNumber);
    return this.option('--max-tokens <n>', `start no further run once ${subject} has used this many`, positiveInteger);
  }
}

/** Adds a command, and returns it for its help and options to be added. `usage` is as in `await <run>`. */
export function define<Input extends CommonInput>(parent: CliCommand, usage: string, load: Load<Input>) {
  const command = parent.command(usage);

  return command.action(async () => {
    const named = command.registeredArguments.map((argument, at) => [argument.name(), command.processedArgs[at]]);
    const { C: directory, ...input } = { ...command.optsWithGlobals(), ...Object.fromEntries(named) };

    changeDirectory(directory);
    process.exitCode = (await (await load()).run(input)) ?? EXIT.ok;
  });
}

/** For a module that exports several commands: gives the `load` of each by its name. */
export function loaderOf<Module>(importModule: () => Promise<Module>) {
  return <Name extends keyof Module>(name: Name) =>
    async () => ({ run: (await importModule())[name] });
}

/** Carries out `-C`. A relative AGENTCTL_HOME is resolved first, since it starts at the folder that the user is in. */
function changeDirectory(directory: string | undefined): void {
  if (process.env.AGENTCTL_HOME) process.env.AGENTCTL_HOME = path.resolve(process.env.AGENTCTL_HOME);
  if (directory === undefined) return;

  if (!isFolder(directory)) throw usageError('USAGE', `-C ${directory} is not a folder.`, 'Check the path.');
  process.chdir(directory);
}

export function nonNegativeNumber(value: string): number {
  if (!/^\d+(\.\d+)?$/.test(value)) throw new InvalidArgumentError('Expected a number, 0 or more.');
  return Number(value);
}

export function wholeNumber(value: string): number {
  if (!/^\d+$/.test(value)) throw new InvalidArgumentError('Expected a whole number, 0 or more.');
  return Number(value);
}

export function positiveInteger(value: string): number {
  if (!/^0*[1-9]\d*$/.test(value)) throw new InvalidArgumentError('Expected a whole number, 1 or more.');
  return Number(value);
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** The parser carries its choices, for shell completion. */
export function oneOf<Choice extends string>(choices: readonly Choice[]): (value: string) => Choice {
  const parse = (value: string) => {
    const choice = choices.find((candidate) => candidate === value.toLowerCase());
    if (choice === undefined) throw new InvalidArgumentError(`Expected one of: ${choices.join(', ')}.`);
    return choice;
  };
  return Object.assign(parse, { choices });
}

/** The flags that `overrideOptions` adds to a command. */
export interface OverrideInput {
  worker?: string;
  model?: string;
  workspace?: string;
  worktree?: boolean;
  sandbox?: boolean;
  timeout?: number;
}

export function overridesFrom({ worker, model, workspace, worktree, sandbox, timeout }: OverrideInput): Overrides {
  return { worker, model, workspace, worktree, sandbox, timeoutSeconds: timeout };
}
