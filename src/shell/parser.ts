/* The one place where shell text is parsed. unbash does the parsing, and this adds reading on after a syntax error. */
import { forEachChild, type ParsedScript, parse, type SyntaxNode } from 'unbash';

export type * from 'unbash';

export interface ParsedPiece {
  /** Where the piece starts in the whole text. The positions in `tree` count from there. */
  offset: number;
  source: string;
  tree: ParsedScript;
}

/* Beyond these limits, unbash's time would be out of proportion to the text. */
const MOST_RESTARTS = 32;
const MOST_OPEN_SUBSTITUTIONS = 40;
const MOST_HERE_DOCUMENTS_ON_A_LINE = 1000;

/** Such an error needs no restart: the rest of the text belongs to what was opened. */
const LEFT_OPEN = /^unterminated (?:.*quote|backtick|command substitution|.* expansion)$/;
const CANNOT_START_COMMAND = /^(?:[\s;&|)}]|(?:then|elif|else|fi|do|done|in|esac)(?![^\s;&|()])){0,1000}/;
const BETWEEN_OPERATORS = /(?:(?!\$\{|<<|\b(?:coproc|function)\s)[^;&|()`\n]){1,100000}/g;

/**
 * Valid bash is one piece. At a syntax error unbash may drop the rest of the text, which zsh or PowerShell could still
 * run, so a new piece starts there. In text that is beyond the limits, whatever stands between two operators is a piece,
 * even inside quotes: that finds too many commands rather than too few. The limits are only estimated, so a caller that
 * must not be wrong can have text of up to `exactUpTo` characters parsed whatever that takes.
 */
export function mapPieces<Result>(text: string, read: (piece: ParsedPiece) => Result, exactUpTo = 0): Result[] {
  try {
    if (text.length <= exactUpTo || !isSlowToParse(text)) return Array.from(piecesBetweenErrors(text), read);
  } catch (error) {
    // `f()f()f()…` overflows unbash's stack. It parses substitutions lazily, so that can also happen in `read`.
    if (!(error instanceof RangeError)) throw error;
  }
  return Array.from(piecesBetweenOperators(text, 0), read);
}

/**
 * Visits the nodes below `root` in the order of the source, and the children of those for which `visit` returns true.
 * It does not recurse, because a long sum such as `1+1+…` is a tree as deep as it is long.
 */
export function walk(root: SyntaxNode, visit: (node: SyntaxNode) => boolean): void {
  const pending = [root];
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    if (node !== root && !visit(node)) continue;

    const children: SyntaxNode[] = [];
    forEachChild(node, (child) => children.push(child));
    for (const child of children.reverse()) pending.push(child);
  }
}

function* piecesBetweenErrors(text: string): Generator<ParsedPiece> {
  let offset = 0;

  for (let restarts = 0; restarts < MOST_RESTARTS; restarts++) {
    const rest = pieceOf(offset, text.slice(offset));
    if (rest.tree.errors?.some(({ message }) => message.endsWith('depth exceeded'))) break;

    const error = rest.tree.errors?.find(({ message }) => !LEFT_OPEN.test(message));
    if (error === undefined || error.pos >= rest.source.length) return yield rest;

    // An error such as "expected 'do'" points to the end of the word that came instead.
    let end = error.pos;
    if (error.message.startsWith('expected')) while (/[^\s;&|()<>'"`]/.test(rest.source.charAt(end - 1))) end--;

    yield pieceOf(offset, rest.source.slice(0, end));
    offset += Math.max(1, end + strayLength(rest.source.slice(end)));
  }
  yield* piecesBetweenOperators(text, offset);
}

function* piecesBetweenOperators(text: string, offset: number): Generator<ParsedPiece> {
  for (const { 0: source, index } of text.slice(offset).matchAll(BETWEEN_OPERATORS)) {
    const stray = strayLength(source);
    yield pieceOf(offset + index + stray, source.slice(stray));
  }
}

/** An estimate, which takes no notice of quotes. */
function isSlowToParse(text: string): boolean {
  let [substitutions, hereDocuments] = [0, 0];

  for (const [sign] of text.matchAll(/[$<>]\(\(?|\$\{|[)}]|<<|\n/g)) {
    if (sign === '\n') hereDocuments = 0;
    else if (sign === '<<') hereDocuments++;
    else substitutions = sign.length === 1 ? Math.max(0, substitutions - 1) : substitutions + sign.length - 1;

    if (substitutions > MOST_OPEN_SUBSTITUTIONS || hereDocuments > MOST_HERE_DOCUMENTS_ON_A_LINE) return true;
  }
  return false;
}

function pieceOf(offset: number, source: string): ParsedPiece {
  return { offset, source, tree: parse(source) };
}

function strayLength(text: string): number {
  return CANNOT_START_COMMAND.exec(text)?.[0].length ?? 0;
}
