/*
 * YAML and Markdown join the lines of a value with spaces. That is right for one long command, and turns two commands
 * into one whose arguments are the second. `continuesCommand` has the rules that tell them apart.
 */
import { splitScript } from '../checks/script.ts';
import { hasOpenQuote } from './command-flaws.ts';
import { awaitsProgram, isFileFor, mayHideProgram, startsWithProjectScript } from './next-argument.ts';
import { type Flaw, quoted } from './problems.ts';
import { commandsIn, firstWord, isProgram, looksLikeCommand } from './programs.ts';

/** A line of a value, and the column in which it ends in the file. */
export interface FoldedLine {
  text: string;
  endColumn: number;
}

/** Why a value has several lines: joining was asked for, as with `>`; a library may have wrapped it; or neither. */
export type Folding = 'requested' | 'maybeWrapped' | 'typed';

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

export function flawOfFoldedCommand(lines: readonly FoldedLine[], folding: Folding): FoldFlaw | null {
  let joined = '';

  for (const [index, line] of lines.entries()) {
    const previous = lines[index - 1];
    const isWrapped = previous !== undefined && folding !== 'typed' && wasWrapped(previous, line);
    if (previous !== undefined && !continuesCommand(joined, line.text, folding, isWrapped)) {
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

/** The first rule that applies decides. */
function continuesCommand(joined: string, next: string, folding: Folding, isWrapped: boolean): boolean {
  if (hasOpenQuote(joined) && hasOpenQuote(joined.replace(APOSTROPHE, ''))) return true;

  // After a comment the next line is lost, and after a backslash its first word starts with a space.
  const { command = '', syntax = '' } = splitScript(joined).at(-1) ?? {};
  if (command === '' || !joined.endsWith(command) || joined.endsWith('\\')) return false;

  // An operator on either side of the break shows how the lines belong together.
  const current = commandsIn(syntax).at(-1) ?? '';
  if (current === '' || ENDS_IN_REDIRECTION.test(syntax) || STARTS_WITH_OPERATOR.test(next)) return true;

  // `echo` would hide the next command. A library may still wrap between `echo` or `cd` and its first argument.
  if (IGNORES_ARGUMENTS.test(current)) return isWrapped && !current.includes(' ') && !looksLikeCommand(next);

  if (next.startsWith('-')) return !isListItem(next);

  if (isFileFor(next, current)) return true;

  // Other words are joined only on request or where a library wraps, and only if they start no second command.
  if (folding !== 'requested' && !isWrapped) return false;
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
