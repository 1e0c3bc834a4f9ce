/*
 * In JSON and in YAML's double quotes, the `\t` of `docs\tasks` is a tab. The flaws here do not quote the value, which
 * may be a secret.
 */
import type { Flaw } from './problems.ts';
import { isProgram } from './programs.ts';

const LETTERS: Record<string, string> = {
  '\x07': 'a',
  '\b': 'b',
  '\x1b': 'e',
  '\f': 'f',
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
  '\v': 'v',
  '\x85': 'N',
  '\u2028': 'L',
  '\u2029': 'P',
};

// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const NEVER_MEANT = /[\x07\b\f\v\x85\u2028\u2029]|\x1b(?![[\]])/;

/** A tab or a line break within a word, and the rest of that word. */
const WITHIN_WORD = /(?<=[\p{L}\p{N}_.:*-])([\t\r\n])(?=([\p{L}\p{N}_][^\s'";&|<>)]{0,255}))/gu;
const USUAL_NAMES = /^(tests?|tasks|tools|te?mp|target|types|run|release|reports?|new|node_modules|notes|net|native)$/;

/** For a path, which never holds a control character on purpose. */
export function flawOfPathEscapes(path: string): Flaw | null {
  return escapeFlaw(/[\p{Cc}\u2028\u2029]/u.exec(path.replace(/\r?\n$/, ''))?.[0]);
}

/** For a command, where `\n` and `\t` can be intended. Only one that seems to come from a Windows path is a flaw. */
export function flawOfEscapes(text: string): Flaw | null {
  const splitting = Array.from(text.matchAll(WITHIN_WORD)).find(({ 1: control = '', 2: rest = '', index }) => {
    if (control === '\n' && isProgram(rest.replace(/\.\w+$/, ''))) return false;

    const isUnquoted = control !== '\n' && !/['"\n]/.test(text);
    const followsDrive = /(^|[\s"'=])[A-Za-z]:$/.test(text.slice(Math.max(0, index - 3), index));
    const continuesPath = /^[\w.-]+\\|^[\w.-]+\.[a-z]\w{0,4}$/.test(rest) || USUAL_NAMES.test(LETTERS[control] + rest);
    return isUnquoted || followsDrive || continuesPath;
  });
  return escapeFlaw(NEVER_MEANT.exec(text)?.[0] ?? splitting?.[1]);
}

/** A line break that is neither in `C:\new`, nor before the rest of a path, as in `my tools\new.js`. */
const LINE_BREAK_IN_TEXT = /(?<!(?:^|=)[A-Za-z]:)\n(?![\w.-]+\\|[\w-]+\.[a-z]\w{0,4}$)/g;

/** For one argument of a program. With spaces in it, it may be text of several lines. */
export function flawOfArgumentEscapes(argument: string): Flaw | null {
  return flawOfEscapes(argument.includes(' ') ? argument.replace(LINE_BREAK_IN_TEXT, '\n ') : argument);
}

/** `written` is the escape as it stands in the file, such as `\t`. */
export function flawOfEscape(written: string): Flaw {
  const message = `${written} is an escape, and stands for another character than a backslash`;
  return { message, fix: `Use forward slashes in a path, or double the backslash: \\${written}.` };
}

function escapeFlaw(control: string | undefined): Flaw | null {
  if (control === undefined) return null;
  return flawOfEscape(`\\${LETTERS[control] ?? `x${control.charCodeAt(0).toString(16).padStart(2, '0')}`}`);
}
