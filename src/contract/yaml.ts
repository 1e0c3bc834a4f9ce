import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, Scalar, type YAMLError } from 'yaml';
import { oneLine } from '../system/text.ts';
import { type Diagnostics, quoted } from './problems.ts';
import { resolveKey, type SourceEntry, type SourceNode } from './read-mapping.ts';
import { USER_KEY } from './schema.ts';
import { flawOfValue, isExact, type ValueKind, type WrittenValue } from './yaml-values.ts';

/** What YAML would take for an alias, a tag or a collection, where a contract means a glob or a shell's `!`. */
const GLOB_SYNTAX = /[*!]|(?<=[\w./*-])\{[^\s{}]*\}|\{[^\s{}:"']*\}(?=\/)|(?<=[./])(?:\[\[[\w.-]+\]\]|\[[\w.-]+\])/g;
const SYNTAX_CHARACTERS = [...'*!{}[],'];

const CONTRACT_VALUES: Record<string, ValueKind> = {
  verify: 'command',
  scope: 'path',
  out_of_scope: 'path',
  workspace: 'folder',
};
const CHECK_VALUES: Record<string, ValueKind> = { command: 'command', cwd: 'path', junit: 'path' };

const STYLES: Record<Scalar.Type, WrittenValue['style']> = {
  PLAIN: 'plain',
  QUOTE_SINGLE: 'single',
  QUOTE_DOUBLE: 'double',
  BLOCK_FOLDED: 'folded',
  BLOCK_LITERAL: 'literal',
};

/** Where a node stands: under which key, and how. */
interface Position {
  line: number;
  key: string | null;
  kind: ValueKind | null;
  place: WrittenValue['place'];
}

const QUOTE_IT = "Put the value in single quotes, and check the line's indentation and brackets.";
const FIXES: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  BAD_SCALAR_START:
    'Remove any backticks around the value. If it does start with that character, put it in single quotes.',
  BAD_DQ_ESCAPE: 'Use single quotes or forward slashes: in double quotes, a backslash starts an escape.',
  BLOCK_AS_IMPLICIT_KEY: 'Put a value that holds ": " in single quotes, and start every key in the same column.',
  MULTILINE_IMPLICIT_KEY: 'Write each line as "key: value", with an ASCII colon and a space after it.',
  MISSING_CHAR: 'Close every quote and bracket, and write each line as "key: value".',
};

/** The entries of the frontmatter, in which every value is text. Null when it is not a YAML mapping. */
export function readYaml(source: string, firstLine: number, diagnostics: Diagnostics): SourceEntry[] | null {
  const { masked, unmask } = maskGlobSyntax(source.split('\n').map(withPlainIndent).join('\n'));
  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => firstLine + lineCounter.linePos(offset).line - 1;
  const document = parseDocument(masked, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false, lineCounter });

  const errors = [...document.errors, ...document.warnings];
  const firstOnEachLine = new Map(errors.toReversed().map((error) => [lineAt(error.pos[0]), error]));
  for (const [line, { code, message }] of firstOnEachLine) {
    const fix = FIXES[code] ?? QUOTE_IT;
    diagnostics.problem(line, `The frontmatter is not valid YAML: ${oneLine(unmask(message))}.`, fix);
  }
  if (errors.length > 0) return null;

  const convertScalar = (node: Scalar, { line, key, kind, place }: Position): SourceNode => {
    const written = { ...writtenValueOf(node, masked, unmask, lineCounter), place };
    const flaw = kind && flawOfValue(kind, written);
    if (flaw) diagnostics.flaw(flaw.line ? firstLine + flaw.line - 1 : line, oneLine(key ?? '', 100), flaw);
    return { kind: 'scalar', line, value: textOf(written), isExact: isExact(written) };
  };

  const convert = (node: unknown, parent: Position): SourceNode => {
    const line = isNode(node) && node.range ? lineAt(node.range[0]) : parent.line;
    if (isNode(node) && node.anchor !== undefined) {
      const message = `${quoted(`&${unmask(node.anchor)}`)} is a YAML anchor, which a contract cannot use.`;
      diagnostics.problem(line, message, 'Write the value out, in single quotes if it starts with "&".');
    }

    if (isSeq(node)) {
      const inList: Position = { ...parent, line, place: node.flow ? 'brackets' : 'list' };
      return { kind: 'list', line, items: node.items.map((item) => convert(item, inList)).filter(isGiven) };
    }
    if (isScalar(node)) return convertScalar(node, { ...parent, line });
    if (!isMap(node)) return { kind: 'scalar', line, value: null };

    const entries = node.items.map((pair) => {
      const key = unmask(String(pair.key));
      const keyLine = convert(pair.key, { ...parent, line, kind: null }).line;
      const value = convert(pair.value, { line: keyLine, key, kind: kindOf(key, parent), place: 'key' });
      return { key, line: keyLine, value };
    });
    const inBraces = node.flow === true;
    return { kind: 'mapping', line, entries: entries.filter((entry) => isWritten(entry, inBraces, diagnostics)) };
  };

  const root = convert(document.contents, { line: firstLine, key: null, kind: null, place: 'key' });
  if (root.kind === 'mapping') return root.entries;
  if (!isGiven(root)) return [];

  diagnostics.problem(root.line, 'The frontmatter has no keys.', 'Write each line as "key: value", with the space.');
  return null;
}

/** Null for what agentctl does not read: the user's own keys, and all that is below unknown ones. */
function kindOf(key: string, parent: Position): ValueKind | null {
  const isTop = parent.key === null;
  if ((!isTop && parent.kind !== 'command') || USER_KEY.test(key)) return null;

  const kinds = isTop ? CONTRACT_VALUES : CHECK_VALUES;
  return kinds[resolveKey(key, { known: Object.keys(kinds) }) ?? ''] ?? 'prose';
}

function writtenValueOf(node: Scalar, source: string, unmask: (text: string) => string, lineCounter: LineCounter) {
  const [start = 0, end = 0] = node.range ?? [];
  const style = STYLES[node.type ?? Scalar.PLAIN];
  const inner = style === 'single' || style === 'double' ? source.slice(start + 1, end - 1) : source.slice(start, end);
  const { line, col } = lineCounter.linePos(start);

  const lines = unmask(inner)
    .split('\n')
    .map((text, index) => ({
      text: text.trim(),
      number: line + index,
      indent: text.length - text.trimStart().length,
      endColumn: text.length + (index === 0 ? col : 0),
    }));
  const comment = /^[ \t]*#(.*)/.exec(source.slice(end, end + 2000))?.[1];

  return {
    text: unmask(String(node.value ?? '')),
    style,
    lines: style === 'folded' || style === 'literal' ? lines.slice(1) : lines,
    comment: comment && unmask(comment).trimEnd(),
    followsComma: source[start - 1] === ',',
    startsLine: source.slice(start - col + 1, start).trim() === '',
  };
}

/** Text pasted from a web page has no-break spaces where YAML needs plain ones. */
function withPlainIndent(line: string): string {
  return line.replace(/^[ \u00A0-]*(\w[\w-]*:\u00A0)?/, (start) => start.replaceAll('\u00A0', ' '));
}

/** A key with no value counts as absent. In braces it is reported, since it is the rest of a value that a comma cut short. */
function isWritten({ key, line, value }: SourceEntry, inBraces: boolean, diagnostics: Diagnostics): boolean {
  if (isGiven(value)) return true;

  if (inBraces && value.kind === 'scalar' && !/^(?=\w+$).+_.|^(cwd|junit)$/.test(key)) {
    diagnostics.problem(line, `${quoted(key)} has no value.`, 'In braces, put a value that holds a comma in quotes.');
  }
  return false;
}

function isGiven(node: SourceNode): boolean {
  return node.kind !== 'scalar' || node.value !== null;
}

function textOf({ text, style }: WrittenValue): string | null {
  if (style === 'double' || style === 'single') return text === '' ? null : text;

  const trimmed = text.trim();
  return /^(~|null|Null|NULL)?$/.test(trimmed) ? null : trimmed;
}

/** Swaps glob syntax for private-use characters that the source does not hold, so that YAML reads it as text. */
function maskGlobSyntax(source: string): { masked: string; unmask(text: string): string } {
  const taken = new Set(source.match(/[\uE000-\uFFFF]/g));
  const masks = new Map<string, string>();
  const originals = new Map<string, string>();

  let code = 0xe000;
  for (const character of SYNTAX_CHARACTERS) {
    while (taken.has(String.fromCodePoint(code))) code++;
    const mask = String.fromCodePoint(code++);
    masks.set(character, mask);
    originals.set(mask, character);
  }

  const translate = (table: Map<string, string>) => (text: string) =>
    Array.from(text, (character) => table.get(character) ?? character).join('');
  return { masked: source.replace(GLOB_SYNTAX, translate(masks)), unmask: translate(originals) };
}
