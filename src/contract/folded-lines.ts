/*
 * YAML and Markdown join the lines of a value with spaces. That is right for one long command, and turns two commands
 * into one whose arguments are the second. `continuesCommand` has the rules that tell them apart.
 */
import { splitScript } from '../shell/lines.ts';
import { hasOpenQuote } from './command-flaws.ts';
import { type Flaw, quoted } from './problems.ts';
import {
  commandsOfLine,
  firstWord,
  isProgram,
  looksLikeCommand,
  startsWithProjectScript,
  USUAL_FOLDER,
} from './programs.ts';

/** A line of a value, and the column in which it ends in the file. */
export interface FoldedLine {
  text: string;
  endColumn: number;
}

/** Why a value has several lines: joining was asked for, as with `>`; a library may have wrapped it; or neither. */
type LineJoining = 'requested' | 'maybeWrapped' | 'typed';

/** `index` is that of the line which should not have been joined. */
export type FoldFlaw = Flaw & { index: number };

/** Libraries wrap at 80 columns, and differ in whether they count the indentation. */
const WRAP_COLUMNS = { earliest: 78, latest: 86 };
/** Of a longer command only the start is looked at, which keeps the time linear. */
const LONGEST_JOINED = 4000;

/** As in `echo let's check`, where no quotation is meant. */
const APOSTROPHE = /(?<=[a-z]{2})'(?=(?:s|t|d|re|ll|ve)(?: |$))/gi;
const ENDS_IN_REDIRECTION = / [\d&]?(?:<|>>?)$/;
const STARTS_WITH_OPERATOR = /^(?:[;&|)}<>\]]|\d>)/;
/** These succeed whatever follows them. */
const IGNORES_ARGUMENTS = /^(?:echo|printf|true|exit|cd|pwd|set|:)(?: |$)/;

export function flawOfFoldedCommand(lines: readonly FoldedLine[], joining: LineJoining): FoldFlaw | null {
  let joined = '';

  for (const [index, line] of lines.entries()) {
    const previous = lines[index - 1];
    const isWrapped = previous !== undefined && joining !== 'typed' && wasWrapped(previous, line);
    if (previous !== undefined && !continuesCommand(joined, line.text, joining, isWrapped)) {
      const message = `${quoted(line.text)} would be joined to the line before it, and the two run as one command`;
      const fix = 'Give each command a list item of its own, starting with "- ". Write a single command on one line.';
      return { index, message, fix };
    }
    joined = `${joined} ${line.text}`.trimStart();
    if (joined.length > LONGEST_JOINED) break;
  }
  return null;
}

/** `isList` when the value is one that is split at commas. */
export function flawOfFoldedPath(lines: readonly FoldedLine[], isList: boolean): FoldFlaw | null {
  const index = lines.findIndex((line, position) => {
    const previous = lines[position - 1];
    if (previous === undefined || wasWrapped(previous, line)) return false;
    return !(isList && (/[,，]$/.test(previous.text) || line.text.startsWith(',')));
  });
  if (index === -1) return null;

  const message = `${quoted(lines[index]?.text ?? '')} would be joined to the line before it, and the two read as one path`;
  const fix = 'Give each path a list item of its own, starting with "- ". In brackets, put a comma between them.';
  return { index, message, fix };
}

/** The first rule that applies decides. */
function continuesCommand(joined: string, next: string, joining: LineJoining, isWrapped: boolean): boolean {
  if (hasOpenQuote(joined) && hasOpenQuote(joined.replace(APOSTROPHE, ''))) return true;

  // After a comment the next line is lost, and after a backslash its first word starts with a space.
  const { command = '', syntax = '' } = splitScript(joined).at(-1) ?? {};
  if (command === '' || !joined.endsWith(command) || joined.endsWith('\\')) return false;

  // An operator on either side of the break shows how the lines belong together.
  const current = commandsOfLine(syntax).at(-1) ?? '';
  if (current === '' || ENDS_IN_REDIRECTION.test(syntax) || STARTS_WITH_OPERATOR.test(next)) return true;

  // `echo` would hide the next command. A library may still wrap between `echo` or `cd` and its first argument.
  if (IGNORES_ARGUMENTS.test(current)) return isWrapped && !current.includes(' ') && !looksLikeCommand(next);

  if (next.startsWith('-')) return !isListItem(next);

  if (isFileFor(next, current)) return true;

  // Other words are joined only on request or where a library wraps, and only if they start no second command.
  if (joining !== 'requested' && !isWrapped) return false;
  if (awaitsProgram(current)) return true;
  if (looksLikeCommand(next) || startsWithProjectScript(next, current)) return false;
  return isWrapped || !mayHideProgram(next, current);
}

/** Such as `- npm test` or `-npm test`. */
function isListItem(line: string): boolean {
  return line.startsWith('- ') || (line.includes(' ') && isProgram(firstWord(line).slice(1)));
}

/** Some libraries break before the word that would cross the column, and some after it. */
function wasWrapped({ text, endColumn }: FoldedLine, next: FoldedLine): boolean {
  const lastWordStart = endColumn - (text.length - text.lastIndexOf(' ') - 1);
  const nextWordEnd = endColumn + 1 + firstWord(next.text).length;
  return lastWordStart <= WRAP_COLUMNS.latest && nextWordEnd >= WRAP_COLUMNS.earliest;
}

/** These run a program in a container or an environment, whose name comes first. */
const RUNS_IN_CONTAINER = /^(?:docker|podman|kubectl|conda|mamba|micromamba) (?:\S+ )*?(?:run|exec)(?: |$)/;
/** These run the next word that is not one of their options or numbers. */
const LAUNCHER = new RegExp(
  '^(?:npx|bunx|uvx|c8|nyc|xvfb-run|env|cross-env|dotenv|time|timeout|nice|xargs|sudo|valgrind' +
    String.raw`|(?:npm|pnpm|yarn) (?:\S+ )*?(?:exec|dlx)|(?:uv|poetry|pipenv|pdm|hatch|bundle|coverage) (?:\S+ )*?(?:run|exec))` +
    String.raw`(?: (?:-\S+|\w+=\S*|\d\S*))*(?: |$)`,
);
/** These still lack their script, subcommand or pattern, which may have a program's name. */
const INCOMPLETE = /^(?:npm|pnpm|yarn|bun|git|grep|sh|bash)(?: run| -\S+)*$|^shellcheck(?: |$)/;
/** Options whose value is often a program's name, as in `--import tsx`. */
const ENDS_IN_NAMING_OPTION =
  / (?:-m|--|--(?:[a-z]+-)?(?:import|require|loader|env|environment|reporter|runner|project|workspace|filter))$/;

/** These may well succeed with words that were not meant for them. */
const ACCEPTS_ANY_WORD =
  /^(?:rm|mkdir|touch|export|source|\.) |^\.\/|^(?:npm|pnpm|yarn) run \S|^(?:node|tsx|python[\d.]*|ruby|php|(?:ba)?sh) .*\.\w+(?: |$)/;
const TAKES_FILES = /(?:^| )(?:eslint|prettier|biome|tsc|jest|vitest|mocha|pytest|ruff|mypy|grep|--test)(?: |$)/;

/** Whether `line` could start with a program that is not well known, which `command` would take without complaint. */
function mayHideProgram(line: string, command: string): boolean {
  const word = firstWord(line);
  const isPlainWord = /^[a-z][\w-]*$/.test(word) && !USUAL_FOLDER.test(word);
  return isPlainWord && ACCEPTS_ANY_WORD.test(command) && !/ -[\w-]+$/.test(command);
}

/** Whether `line` starts with one more file for a tool that takes files, as `src/a.js` after `npx eslint`. */
function isFileFor(line: string, command: string): boolean {
  return TAKES_FILES.test(command) && /^\w[\w./*-]*\.[a-z]\w*$/.test(firstWord(line)) && !looksLikeCommand(line);
}

/** Whether the next word of `command` may be a program's name, as after `npx c8` or `python -m`. */
function awaitsProgram(command: string): boolean {
  if (command === '' || INCOMPLETE.test(command) || ENDS_IN_NAMING_OPTION.test(command)) return true;
  if (LAUNCHER.test(command)) return awaitsProgram(command.replace(LAUNCHER, ''));
  if (!RUNS_IN_CONTAINER.test(command)) return false;

  const words = command.replace(RUNS_IN_CONTAINER, '').split(' ');
  const start = words.findIndex((word) => word !== 'test' && isProgram(word));
  return start === -1 || awaitsProgram(words.slice(start).join(' '));
}
