/* Finds the paths and commands that YAML reads as something other than what they look like. */
import { splitScript } from '../shell/lines.ts';
import { flawOfCommand, flawOfEscapedCommand, hasOpenQuote } from './command-flaws.ts';
import { flawOfEscape, flawOfPathEscapes } from './escapes.ts';
import { type FoldedLine, type FoldFlaw, flawOfFoldedCommand, flawOfFoldedPath } from './folded-lines.ts';
import { type Flaw, quoted } from './problems.ts';
import { firstWord, isProgram, startsWithProgram } from './programs.ts';
import { flawOfQuotedPath } from './respell-paths.ts';

export type ValueKind = 'command' | 'path' | 'folder' | 'prose';

/** A YAML scalar as it stands in the file. */
export interface WrittenValue {
  /** Empty when nothing was written. */
  text: string;
  style: 'plain' | 'single' | 'double' | 'folded' | 'literal';
  /** Its lines in the file, without a block's header, each with its number. */
  lines: (FoldedLine & { number: number; indent: number })[];
  /** What follows the `#` on its last line. */
  comment: string | undefined;
  place: 'key' | 'list' | 'brackets';
  /** Whether a comma comes directly before it, with no space. */
  followsComma: boolean;
  /** Whether nothing stands before it on its first line. */
  startsLine: boolean;
}

/** Without a line, the flaw is where the value starts. */
type PlacedFlaw = Flaw & { line?: number | undefined };

const KEY_LINE =
  /^(out_of_scope|expect_red|timeout_seconds|task_type|depends_on|scope|verify|cwd|junit|once|holdout|changes_tests|known_failures):(?: |$)/;

/** An escape such as `\u201C` shows that those very characters are meant. agentctl writes odd values in that way. */
export function isExact({ style, lines }: WrittenValue): boolean {
  return style === 'double' && lines.some(({ text }) => /\\u[\da-f]{4}/i.test(text.replaceAll('\\\\', '')));
}

export function flawOfValue(kind: ValueKind, value: WrittenValue): PlacedFlaw | null {
  if (isExact(value)) return null;
  if (kind === 'prose') return flawOfIndentedKey(value, (key) => key.includes('_'));

  const flawOfKind = kind === 'command' ? flawOfCommandValue(value) : flawOfPathValue(kind, value);
  return flawOfYamlEscapes(value) ?? flawOfKind;
}

function flawOfCommandValue(value: WrittenValue): PlacedFlaw | null {
  const { text, style, place } = value;
  if (style === 'plain' && place === 'key' && /^(yes|no|on|off|none)$/i.test(text)) {
    return { message: `${quoted(text)} would be run as a command`, fix: 'Write the command, or [] for no checks.' };
  }

  const startsCommand = (line: string) => splitScript(text).some(({ command }) => command === line);
  return (
    flawOfIndentedKey(value, (_, line) => startsCommand(line)) ??
    flawOfCutCommand(value) ??
    flawOfFolding(value, (lines) => flawOfFoldedCommand(lines, joiningOf(value))) ??
    (style === 'double' ? flawOfEscapedCommand(text) : flawOfCommand(text))
  );
}

/** A YAML library starts a value on the line of its key, so a value that starts below its key was typed. */
function joiningOf({ style, place, startsLine }: WrittenValue) {
  if (style === 'folded') return 'requested';
  return place === 'key' && startsLine ? 'typed' : 'maybeWrapped';
}

function flawOfPathValue(kind: ValueKind, value: WrittenValue): PlacedFlaw | null {
  const { text, style, place, comment = '' } = value;
  if (style === 'plain' && place !== 'key' && /^(null|Null|NULL)$/.test(text)) {
    return { message: `YAML reads ${text} as no value`, fix: `Write '${text}' for a path of that name, or remove it.` };
  }

  const isComplete = /\*|\/$|\.\w+$/.test(text);
  const endsPath = /^(\S*|\d.*| \d\S*)(\.[a-z]\w*|\/\S*)$/i.test(comment.slice(0, 1024));
  if (style === 'plain' && !isComplete && endsPath) return cutByComment(comment);

  return (
    flawOfFolding(value, (lines) => flawOfFoldedPath(lines, place === 'key')) ??
    (kind === 'folder' ? flawOfPathEscapes(text) : flawOfQuotedPath(text.slice(0, 2048)))
  );
}

/** YAML's own escapes that turn a Windows path into ordinary-looking text: `build\x64`, `src\_tests`. */
function flawOfYamlEscapes({ style, lines }: WrittenValue): Flaw | null {
  if (style !== 'double') return null;

  const source = lines.map(({ text }) => text.replaceAll('\\\\', '/')).join('\n');
  const written = /(?<=[\w.])\\(?:x[36]\d|x86|_(?=\w))/.exec(source)?.[0];
  return written === undefined ? null : flawOfEscape(written);
}

/** A key that is indented under a block of text is a line of that text. */
function flawOfIndentedKey(
  { style, lines }: WrittenValue,
  isMeantAsKey: (key: string, line: string) => boolean,
): PlacedFlaw | null {
  if (style !== 'literal' && style !== 'folded') return null;

  const indented = lines.find(({ text }) => KEY_LINE.test(text));
  const key = KEY_LINE.exec(indented?.text ?? '')?.[1];
  if (indented === undefined || key === undefined || !isMeantAsKey(key, indented.text)) return null;

  const fix = 'Indent it as far as the key that it belongs beside.';
  return { line: indented.number, message: `${quoted(key)} is indented into the text above it`, fix };
}

function flawOfCutCommand({ text, style, place, comment, followsComma }: WrittenValue): Flaw | null {
  if (style !== 'plain') return null;
  if (comment !== undefined && continuesInComment(text, comment)) return cutByComment(comment);

  const startsCommand = isProgram(firstWord(text)) || startsWithProgram(text) || /^[a-z][\w-]*$/.test(text);
  const wasCut = place === 'brackets' && (hasOpenQuote(text) || (followsComma && text !== '' && !startsCommand));
  if (!wasCut) return null;

  const fix = 'Between two commands, put a space after the comma. Put a command that holds a comma in single quotes.';
  return { message: `in brackets, a comma ends a command, and so leaves ${quoted(text)}`, fix };
}

/** `npm test # fast` has a comment. `grep "a #b" c` and `echo step #1 && npm test` have none. */
function continuesInComment(command: string, comment: string): boolean {
  if (hasOpenQuote(command)) return true;
  if (command === '' || /^\s*(&&|\|)/.test(comment)) return false;

  const current = command.split(/[;&|] /).at(-1) ?? '';
  const lacksPattern = /^(! )?(git )?(grep|rg)( -\S+)*$/.test(current);
  const takesText = /^echo\b/.test(current) || /^\d/.test(comment) || (/^\S/.test(comment) && / -\S+$/.test(current));
  return lacksPattern || (takesText && / (&&|\|\|?) /.test(comment));
}

function cutByComment(comment: string): Flaw {
  const message = `YAML takes ${quoted(`#${comment}`)} for a comment, and leaves it out`;
  return { message, fix: 'Put the whole value in single quotes.' };
}

/** Tries each run of lines that YAML joins. A blank line, and in a `>` block a deeper one, keeps its line break. */
function flawOfFolding(
  { style, lines }: WrittenValue,
  findFlaw: (lines: FoldedLine[]) => FoldFlaw | null,
): PlacedFlaw | null {
  if (style === 'literal') return null;

  const margin = lines.find(({ text }) => text !== '')?.indent ?? 0;
  const runs: WrittenValue['lines'][] = [[]];
  for (const line of lines) {
    const run = runs.at(-1) ?? [];
    const previous = run.at(-1);
    const isDeeper = style === 'folded' && line.indent > margin;

    if (isDeeper && /^(--?\w|&&|\|)/.test(line.text) && previous?.text.endsWith('\\') === false) {
      const message = `${quoted(line.text)} is indented further, so YAML keeps it on a line of its own`;
      return { line: line.number, message, fix: 'Start every line of a ">" block in the same column.' };
    }

    if (line.text === '') runs.push([]);
    else if (isDeeper || (style === 'folded' && (previous?.indent ?? margin) > margin)) runs.push([line]);
    else if (style === 'double' && previous !== undefined && endsInEscape(previous.text))
      run.splice(-1, 1, { ...line, text: previous.text.slice(0, -1) + line.text });
    else run.push(line);
  }

  for (const run of runs) {
    const flaw = findFlaw(run.map((line) => ({ ...line, text: unescaped(line.text, style) })));
    if (flaw !== null) return { ...flaw, line: run[flaw.index]?.number };
  }
  return null;
}

/** In double quotes, a backslash at the end of a line says that the value goes on. */
function endsInEscape(line: string): boolean {
  return line.replaceAll('\\\\', '').endsWith('\\');
}

/** Undoes only those YAML escapes that affect where the shell's quotes open and close. */
function unescaped(line: string, style: WrittenValue['style']): string {
  if (style === 'single') return line.replaceAll("''", "'");
  return style === 'double' ? line.replace(/\\(["\\])/g, '$1') : line;
}
