import fs from 'node:fs';
import { flawOfEscapedCommand } from '../../../contract/command-flaws.ts';
import { type Flaw, type Problem, quoted } from '../../../contract/problems.ts';
import { decodeText } from '../../../system/decode.ts';
import { ifPresent } from '../../../system/files.ts';
import { shellWord } from '../../../system/text.ts';
import type { Step } from '../plan-files.ts';
import { isSurelyCommand, readsAsProse } from './command-text.ts';
import { doubtsAbout } from './doubts.ts';

const CHECK_KEY = /^(?:success_?metrics?|verify|(?:acceptance|verify|verification|validation|test|check)_?commands?)$/i;
const RUN_FOLDER = /(?:runs\/)?\{run_dir\}/g;

/** The commands in a step's entry in the index. A key holds one or a list, and each is a line or a list of words. */
export function checksInIndex(step: Step, indexFile: string): { commands: string[]; problems: Problem[] } {
  const entries = Object.entries(step)
    .filter(([key]) => CHECK_KEY.test(key))
    .flatMap(([key, value]) => [value ?? []].flat().map((item) => ({ key, command: commandOf(item) })))
    .filter(({ command }) => command !== '');

  const problems = entries.flatMap(({ key, command }) => {
    const flaw = flawOf(command);
    if (flaw === null) return [];

    const message = `In "${key}" of step ${step.step}, ${flaw.message}.`;
    return { file: indexFile, line: lineOfKey(indexFile, step, key), message, fix: flaw.fix };
  });
  return { commands: entries.map(({ command }) => withRunFolder(command, step)), problems };
}

function commandOf(item: unknown): string {
  if (Array.isArray(item)) return item.map((word) => shellWord(String(word))).join(' ');
  return typeof item === 'string' ? item.trim() : JSON.stringify(item);
}

/** `{run_dir}` is the newest folder in `runs/`. One from before the step began proves nothing about the step. */
function withRunFolder(command: string, { started_at: startedAt }: Step): string {
  if (!command.includes('{run_dir}')) return command;

  const time = /^[\d-]{10}T[\d:]{8}/.exec(String(startedAt))?.[0].replace('T', ' ');
  const since = time === undefined ? '' : ` -newermt '${time}'`;
  return [
    `run_dir=$(find runs -mindepth 1 -maxdepth 1 -type d${since} -exec ls -dt {} + | head -n 1)`,
    '[ -n "$run_dir" ] || { echo "The step has made no folder in runs/."; exit 1; }',
    command.replace(RUN_FOLDER, () => `\${run_dir}`),
  ].join('\n');
}

function flawOf(typed: string): Flaw | null {
  const command = typed.replace(RUN_FOLDER, 'runs/new');
  const isInQuotes = typed.match(/'[^']*'/g)?.some((text) => text.includes('{run_dir}'));
  if (isInQuotes || (command !== typed && process.platform === 'win32')) {
    const message = '"{run_dir}" cannot be filled in between single quotes, or on Windows';
    return { message, fix: "Write the folder's name there, and tell the worker that name in the step's file." };
  }
  if (isSurelyCommand(command) && !readsAsProse(command))
    return flawOfEscapedCommand(command) ?? doubtsAbout(command)[0]?.flaw ?? null;

  const fix = `Write a command that exits with 0 on success, or move this to the step's file: a command to "verify", words to its text.`;
  return { message: `${quoted(command)} does not look like a command`, fix };
}

function lineOfKey(indexFile: string, { step }: Step, key: string): number {
  const lines = ifPresent(() => decodeText(fs.readFileSync(indexFile), indexFile))?.split('\n') ?? [];
  const start = lines.findIndex((line) => /"step"\s*:\s*"?([^\s",}]+)/.exec(line)?.[1] === String(step));
  return (
    Math.max(
      0,
      start,
      lines.findIndex((line, index) => index >= start && line.includes(`"${key}"`)),
    ) + 1
  );
}
