/* Commands that a shell would run as something other than what was typed. A flaw never quotes the command, which may hold a secret. */
import { commandLines, type ScriptLine, splitScript } from '../shell/lines.ts';
import { usageError } from '../system/errors.ts';
import { flawOfEscapes } from './escapes.ts';
import { codePointOf, type Flaw, quoted } from './problems.ts';
import { commandsOfLine, firstWord, looksLikeCommand, startsWithProjectScript } from './programs.ts';

interface Lookalike {
  /** Tried on what stands outside the shell's quotes. */
  pattern: RegExp;
  name: string;
  plain: string;
  /** PowerShell reads it as the plain character, and `echo` only prints it. */
  canBeHarmless?: true;
}

/** Characters that look like shell syntax, where they stand in its place. In `Bob’s–notes.md` they are part of a name. */
const LOOKALIKES: Lookalike[] = [
  {
    pattern: /(?<=^|[\s=])[“”„‘’‚«＂＇](?=.{0,1000}?[“”‘’»＂＇](?:$|[\s;&|)]))/,
    name: 'a curly quote',
    plain: 'a straight quote',
    canBeHarmless: true,
  },
  {
    pattern: /(?<=(?:^|\s)-?)[\u2010-\u2015\u2212\uFF0D](?=[-A-Za-z]|\s+-)|(?<=\s--[a-z-]{1,40})[\u2010-\u2015]/,
    name: 'a typographic dash',
    plain: '"-" or "--"',
    canBeHarmless: true,
  },
  { pattern: /(?<=\/)…(?=$|\s)/, name: 'an ellipsis', plain: 'three dots' },
  { pattern: /[\u00A0\u2000-\u200A\u205F]|(?<=[ -~])\u3000|(?<!\d)\u202F/, name: 'a special space', plain: 'a space' },
  {
    pattern: /[\u00AD\u200B\u200E\u200F\u202A-\u202E\u2060\uFEFF]|(?<=^|[ -~])[\u200C\u200D]/,
    name: 'an invisible character',
    plain: 'the command again without it',
  },
  {
    pattern: /＆＆|｜｜|(?<=^|[ -~])(?:[＆｜；＜＞＄＊／．＝](?=$|[ -~]))|^！/,
    name: 'a full-width sign',
    plain: 'the ASCII sign',
  },
];

const ONLY_PRINTS = /(?<=^|[;&|] ?)(?:echo|printf) [^;&|>]*(?=$|;|&&|\|\|)/g;

export function flawOfCommand(command: string): Flaw | null {
  const lines = commandLines(command);
  const [first] = lines;
  if (first === undefined) {
    if (command.trim() === '') return null;
    return { message: 'the command is only a comment, which always passes', fix: 'Remove the "#", or the entry.' };
  }

  const flaws = [
    flawOfStart(first.command),
    ...lines.slice(0, -1).map(flawOfContinuation),
    ...lines.flatMap(({ syntax }) => [flawOfLookalikes(syntax), flawOfCommandList(syntax)]),
  ];
  return flaws.find(Boolean) ?? null;
}

/** For a command that came through JSON, double quotes or a shell, any of which may have read its backslashes. */
export function flawOfEscapedCommand(command: string): Flaw | null {
  return flawOfEscapes(command) ?? flawOfCommand(command);
}

/** For the checks that a flag or a tool's argument gives. */
export function refuseFlawedChecks(commands: readonly string[], code = 'USAGE'): void {
  for (const command of commands) {
    const flaw = flawOfEscapedCommand(command);
    if (flaw !== null) throw usageError(code, `In the check ${quoted(command)}, ${flaw.message}.`, flaw.fix);
  }
}

/** Whether the shell would still be inside a quotation at the end. */
export function hasOpenQuote(command: string): boolean {
  // A mark after the command stays in its `syntax` only if it is outside all quotes.
  const last = splitScript(`${command} \0`).at(-1);
  return last?.command.endsWith('\0') === true && !last.syntax.endsWith('\0');
}

function flawOfStart(command: string): Flaw | null {
  if (/^`[^`]*`$|^```|^``[^`]+``$/.test(command)) {
    const message = 'the command is in backticks, so the shell would run what it prints';
    return { message, fix: 'Remove the backticks.' };
  }
  if (/^(! +)?-|^([*+•·–—]|\d+[.)])\s|^•/.test(command)) {
    const fix = 'Start each item of a YAML list with "- ", with the space. Write a test such as [ -f a ] as: test -f a';
    return { message: 'the command starts with a dash or a list mark, and not with a program', fix };
  }
  if (/^![\w.]/.test(command)) return { message: '"!" is joined to the program', fix: 'Put a space after the "!".' };
  return null;
}

function flawOfContinuation({ source }: ScriptLine): Flaw | null {
  if (!/ \\[ \t]+\n$/.test(source) || source.includes(' #')) return null;
  return { message: 'a space follows the "\\" that ends a line, so the next line would run alone', fix: 'Remove it.' };
}

function flawOfLookalikes(syntax: string): Flaw | null {
  const meaningful = process.platform === 'win32' ? '' : syntax.replace(ONLY_PRINTS, '');

  for (const { pattern, name, plain, canBeHarmless } of LOOKALIKES) {
    const found = pattern.exec(canBeHarmless ? meaningful : syntax)?.[0];
    if (found === undefined) continue;

    const message = `the shell would take ${name} (${codePointOf(found)}) for part of a word`;
    return { message, fix: `Type ${plain}. If that very character is meant, put the word in straight quotes.` };
  }
  return null;
}

function flawOfCommandList(syntax: string): Flaw | null {
  const parts = commandsOfLine(syntax).flatMap(laterItems);
  const second = parts.find((part) => looksLikeCommand(part) || startsWithProjectScript(part, syntax));
  if (second === undefined) return null;

  const message = `a comma does not separate commands, nor does "and" or "then", so ${quoted(firstWord(second))} would be an argument and never run`;
  return { message, fix: 'Give each command an entry of its own in a list. If it is an argument, put it in quotes.' };
}

/** What follows each comma, "and" or "then". A printed list, as in `echo Running tsc, jest and eslint`, does not count. */
function laterItems(command: string): string[] {
  if (!/^(echo|printf) /.test(command)) return command.split(/,? (?:and then|and|then) +|, +|[，、]/).slice(1);

  const parts = command.split(/[,，、] */).slice(1);
  return parts.filter((part) => /^\S+ +(?!(and|or|then) )\S/.test(part));
}
