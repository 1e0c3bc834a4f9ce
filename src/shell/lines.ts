import { mapPieces, type ParsedPiece, walk } from './parser.ts';

/** What a POSIX shell reads as one line: quotes, continuations and here-documents can make it span several. */
export interface ScriptLine {
  /** As written, with its final newline. */
  source: string;
  /** Without comments, and with continuations joined. Empty for a blank line. */
  command: string;
  /** Like `command`, with `_` for whatever is quoted: only what the shell takes for syntax. */
  syntax: string;
}

/** Where each quotation, substitution and here-document ends, by where it starts. */
type Spans = Record<'quoted' | 'hereDocuments' | 'bodies', Map<number, number>>;

/** A check is rewritten by its lines, so they must be right. At this length the worst nesting takes about a second. */
const LONGEST_EXACT_SCRIPT = 20_000;

const INDENT = /[ \t]*/y;
const REST_OF_LINE = /[^\n]*/y;
const QUOTED = /^(?:\w+Quoted|LocaleString|(?:Parameter|Command|Arithmetic|ArithmeticCommand)Expansion)$/;

/** The lines' sources add up to the script. A line may be part of a compound command, as `if a; then` is. */
export function splitScript(script: string): ScriptLine[] {
  const spans = spansIn(script);
  const lines: ScriptLine[] = [];
  for (let start = 0; start < script.length; ) {
    const line = lineAt(script, start, spans);
    lines.push(line);
    start += line.source.length;
  }
  return lines;
}

/** Without the lines that are blank or only a comment. */
export function commandLines(script: string): ScriptLine[] {
  return splitScript(script).filter((line) => line.command !== '');
}

function spansIn(script: string): Spans {
  const spans: Spans = { quoted: new Map(), hereDocuments: new Map(), bodies: new Map() };

  const addSpans = ({ tree, offset }: ParsedPiece) =>
    walk(tree, (node) => {
      if (node.type === 'HereDoc' && node.delimiter !== undefined) {
        const { delimiter, descriptor, body, closing } = node;
        spans.hereDocuments.set(offset + (descriptor?.end ?? node.pos), offset + delimiter.end);
        spans.bodies.set(offset + body.pos, offset + (closing ?? body).end + 1);
        return false;
      }
      if (QUOTED.test(node.type)) spans.quoted.set(offset + node.pos, offset + node.end);
      return !QUOTED.test(node.type);
    });
  mapPieces(script, addSpans, LONGEST_EXACT_SCRIPT);
  return spans;
}

/** The syntax tree has no comments or line breaks, so those are found in the text between the spans. */
function lineAt(script: string, start: number, { quoted, hereDocuments, bodies }: Spans): ScriptLine {
  let index = start;
  let command = '';
  let syntax = '';
  let awaitsOperand = false;
  let startsWord = true;

  const take = (end: number, asSyntax = script.slice(index, end), asCommand = script.slice(index, end)) => {
    command += asCommand;
    syntax += asSyntax;
    index = end;
    if (asSyntax !== '') startsWord = /^[\s;&|(]$/.test(asSyntax);
    if (asSyntax.trim() !== '') awaitsOperand = asSyntax === '|' || asSyntax === '&&';
  };
  const after = (stickyPattern: RegExp, from: number) => {
    stickyPattern.lastIndex = from;
    return from + (stickyPattern.exec(script)?.[0].length ?? 0);
  };

  while (index < script.length) {
    const character = script[index];
    const endOfSpan = quoted.get(index) ?? hereDocuments.get(index) ?? index;

    if (endOfSpan > index) {
      take(endOfSpan, quoted.has(index) ? '_' : '<<_');
    } else if (character === '\n') {
      index++;
      while (bodies.has(index)) index = bodies.get(index) ?? script.length;
      if (!awaitsOperand) break;
      take(after(INDENT, index), ' ', ' ');
    } else if (script.startsWith('\\\n', index)) {
      take(startsWord ? after(INDENT, index + 2) : index + 2, '', '');
    } else if (character === '\\') {
      take(index + 2, '_');
    } else if (character === '#' && startsWord) {
      take(after(REST_OF_LINE, index), '', '');
    } else {
      take(index + (script.startsWith('&&', index) ? 2 : 1));
    }
  }

  const source = script.slice(start, index);
  return { source, command: (syntax.includes('<<_') ? source : command).trim(), syntax: syntax.trim() };
}
