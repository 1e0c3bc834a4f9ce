/*
 * YAML and Markdown join the lines of a value with spaces. That is right for one long command, and turns two commands
 * into one whose arguments are the second. So a line is joined to the one before only where something shows that it
 * continues it.
 */
import { splitScript } from '../checks/script.ts';
import { hasOpenQuote } from './command-flaws.ts';
import { type Flaw, quoted } from './problems.ts';
import { firstWord, isProgram } from './programs.ts';

/** A line of a value, and the column in which it ends in the file. */
export interface FoldedLine {
  text: string;
  endColumn: number;
}

/** `index` is that of the line which should not have been joined. */
export type FoldFlaw = Flaw & { index: number };

/** Where YAML writers and formatters wrap a long value, at whatever space comes. */
const WRAP_COLUMN = 80;
/** Some do not count the key or the indentation. */
const LATEST_WRAP_COLUMN = 92;
/** Of a longer command only the end is looked at, which keeps the time linear. */
const LONGEST_JOINED = 4000;

const ENDS_UNFINISHED = /(?:[;&|({<>!]|(?:^|\s)(?:if|then|else|elif|do|in|while|until))$/;
const STARTS_WITH_OPERATOR = /^(?:[;&|)}<>\]]|\d>)/;
const TAKES_PROGRAM = /^(?:npm|pnpm|yarn|bun|deno|uv|poetry|pipenv|bundle) (?:\S+ )*(?:run|exec)$| (?:-m|--)$/;
const LAUNCHERS = /^(?:npm|npx|pnpm|yarn|bun|deno|go|cargo|mvn|dotnet|git|sh|bash)$/;
const RUNS_CONTAINER = /^(?:docker|podman|kubectl) .*\b(?:run|exec)\b/;
/** What may stand before the program itself, as in `CI=1 timeout 60`. */
const PRELUDE = /^(?:(?:env|cross-env|timeout|time|xargs|sudo|\w+=\S*|-\S+|\d+[sm]?)(?: |$))+/;
const IGNORES_ARGUMENTS = /^(?:echo|printf|true|exit|cd|:)(?: |$)/;
const FILE_OR_TEXT =
  /^["'$]|[*=]|\/(?:\.\.\.)?$|\.[a-z]\w*(?:::\S+)?$|^[\d.]+$|^(?:src|lib|app|tests?|spec|docs)(?:\/|$)/i;
const PROJECT_SCRIPT = /^\.\/[^/]*[^/.]$|^(?:\.\/)?(?:scripts?|bin|tools)\//;
const ENDS_IN_SWITCH = / --(?:silent|verbose|noEmit|check|fix|all|coverage)$/;
const TAKES_FILES =
  /(?:^| )(?:eslint|prettier|biome|pytest|ruff|mypy|flake8|black|grep|cat|diff|--test|--check)(?: |$)/;
const TAKES_SCRIPTS = /^(?:shellcheck|shfmt|sh|bash|chmod)(?: |$)/;
/** These fail on a word that they do not know. */
const TAKES_TARGETS = /^(?:\.\/)?(?:make|mvnw?|gradlew?|rake|just) /;

export function flawOfFoldedCommand(lines: readonly FoldedLine[]): FoldFlaw | null {
  let joined = '';

  for (const [index, line] of lines.entries()) {
    const previous = lines[index - 1];
    if (previous !== undefined && !continuesCommand(joined, line.text, wasWrapped(previous, line))) {
      return {
        index,
        message: `${quoted(line.text)} would be joined to the line before it, and the two run as one command`,
        fix: 'Give each command a list item of its own, starting with "- ". Write a single command on one line.',
      };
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

  return {
    index,
    message: `${quoted(lines[index]?.text ?? '')} would be joined to the line before it, and the two read as one path`,
    fix: 'Give each path a list item of its own, starting with "- ". In brackets, put a comma between them.',
  };
}

/** Whether the next word did not fit, and the one before it was begun in time. */
function wasWrapped({ text, endColumn }: FoldedLine, next: FoldedLine): boolean {
  const lastWord = text.slice(text.lastIndexOf(' ') + 1);
  return (
    endColumn + 1 + firstWord(next.text).length >= WRAP_COLUMN && endColumn - lastWord.length <= LATEST_WRAP_COLUMN
  );
}

function continuesCommand(joined: string, next: string, isWrapped: boolean): boolean {
  if (hasOpenQuote(joined)) return true;

  // After a comment the next line is lost, and after a backslash its first word starts with a space.
  const { command = '', syntax = '' } = splitScript(joined).at(-1) ?? {};
  if (command === '' || !joined.endsWith(command) || joined.endsWith('\\')) return false;
  if (ENDS_UNFINISHED.test(syntax) || STARTS_WITH_OPERATOR.test(next)) return true;

  const current = (syntax.split(/[;&|] /).at(-1) ?? '').trim();
  const word = firstWord(next);
  const isListItem = word === '-' || (word.startsWith('-') && isProgram(word.slice(1)) && word !== next);
  if (isListItem) return false;

  // Without a condition after it, `test` is a folder or a target.
  const isName =
    word === 'test'
      ? !/^test +(-[a-zA-Z] |[!"'$])/.test(next)
      : word.endsWith('.sh') && (isWrapped || TAKES_SCRIPTS.test(current));
  const isCommand = isProgram(word) && !isName;
  if (IGNORES_ARGUMENTS.test(current)) return isWrapped && !isCommand;
  if (isCommand || (/^[A-Z_]+=\S* /.test(next) && !isWrapped)) return word !== current && awaitsProgram(current);
  return isWrapped || word.startsWith('-') || isArgument(word, current);
}

/** Whether a word that is no well-known program is more likely an argument of `command` than a program of the project. */
function isArgument(word: string, command: string): boolean {
  if (awaitsProgram(command)) return true;
  if (/^\.\/[\w-]+$/.test(word)) return FILE_OR_TEXT.test(word.slice(2));

  const awaitsArgument = /^[\w-]+$/.test(command) || (/ -[\w-]+$/.test(command) && !ENDS_IN_SWITCH.test(command));
  if (awaitsArgument) return true;
  return PROJECT_SCRIPT.test(word) ? TAKES_FILES.test(command) : TAKES_TARGETS.test(command) || FILE_OR_TEXT.test(word);
}

/** As `npm run` does, or `docker run --rm app`. */
function awaitsProgram(typed: string): boolean {
  const command = typed.replace(PRELUDE, '');
  if (RUNS_CONTAINER.test(command)) return !command.split(' ').slice(1).some(isProgram);
  return command === '' || LAUNCHERS.test(command) || TAKES_PROGRAM.test(command);
}
