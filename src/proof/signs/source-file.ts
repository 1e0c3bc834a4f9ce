import { type Language, languageOf } from './languages.ts';
import { endsValue, syntaxOf, type Token, tokenize } from './tokens.ts';

export interface SourceFile {
  path: string;
  language: Language;
  isScript: boolean;
  /** Without comments and inline tests. */
  tokens: Token[];
  /** Rust's test modules, and Python's doctests with each call and its result on one line. */
  inlineTests: Token[];
  /**
   * The tokens in one spelling, for patterns to match. Spaces and line breaks stand only between words, `a['b']` is
   * `a.b`, strings have double quotes, and a string that holds a sentence or code is `"…"`.
   */
  code: string;
  /** For each character of `code`, the index of its token. */
  tokenIndexes: number[];
}

/** What a rule found in one version of a file. */
export interface Finding {
  line: number;
  kind: string;
  message: string;
  /** The same for code that was only moved or reformatted. */
  key: string;
}

const NOT_WRITTEN_HERE =
  /(?:^|\/)(?:node_modules|vendor|third_party)\/|\.min\.js$|(?:^|\/)package(?:-lock)?\.json$|\.d\.[cm]?ts$/;
const TEST_ATTRIBUTE = /^#!?\[(?:cfg\((?:all\()?test[,)]|(?:\w+::)?(?:rs)?test[\](])/;
const DOCTEST = /^[ \t]*>>> ([^\n]*)(?:\n(?![ \t]*>>>)([^\n]*))?/gm;

/** Undefined if the file is missing, or is no code. */
export function readSource(path: string, text: string | null): SourceFile | undefined {
  const language = languageOf(path);
  if (text === null || !language || NOT_WRITTEN_HERE.test(path)) return undefined;
  const all = tokenize(text, language);
  const [tokens, inlineTests] =
    language === 'rust' ? splitRustTests(all) : [all, language === 'python' ? doctestsIn(all) : []];
  return { path, language, isScript: /^\uFEFF?#!\s?\//.test(text), tokens, inlineTests, ...spell(tokens) };
}

export const isData = ({ path }: SourceFile): boolean => path.endsWith('.json');

/** The token at which a match in `file.code` starts. */
export const tokenAt = (file: SourceFile, offset: number): Token | undefined =>
  file.tokens[file.tokenIndexes[offset] ?? -1];

function splitRustTests(all: Token[]): [Token[], Token[]] {
  const isTest = new Array<boolean>(all.length).fill(false);
  for (let start = 0; start < all.length; start++) {
    if (syntaxOf(all[start]) !== '#') continue;
    const attribute = all
      .slice(start, start + 10)
      .map(syntaxOf)
      .join('');
    if (!TEST_ATTRIBUTE.test(attribute)) continue;
    let end = attribute.startsWith('#!') ? all.length : start;
    while (end < all.length && !/^[{;]$/.test(syntaxOf(all[end]))) end += (all[end]?.span ?? 0) + 1;
    end += all[end]?.span ?? 0;
    // Inside a function, the attribute switches a statement on for the tests. That is source.
    const item = all.slice(start, Math.min(end, start + 200)).map(syntaxOf);
    const isItem = item.some((word) =>
      /^(?:mod|fn|use|impl|struct|enum|const|static|trait|crate|macro_rules)$/.test(word),
    );
    if (isItem || attribute.startsWith('#!')) isTest.fill(true, start, end + 1);
    start = end;
  }
  return [all.filter((_, index) => !isTest[index]), all.filter((_, index) => isTest[index])];
}

function doctestsIn(tokens: Token[]): Token[] {
  const examples = tokens.flatMap(({ type, text }) => (type === 'string' ? [...text.matchAll(DOCTEST)] : []));
  return tokenize(
    examples.map(([, call, result]) => (result?.trim() ? `${call} == ${result}` : call)).join('\n'),
    'python',
  );
}

export function spell(tokens: Token[]): Pick<SourceFile, 'code' | 'tokenIndexes'> {
  const pieces: string[] = [];
  const tokenIndexes: number[] = [];
  for (let index = 0; index < tokens.length; index++) {
    const [previous, token, next] = [tokens[index - 1], tokens[index], tokens[index + 1]];
    if (!token) break;
    const isProperty =
      token.text === '[' &&
      token.span === 2 &&
      endsValue(previous) &&
      next?.type === 'string' &&
      /^\w+$/.test(next.text);
    const piece = isProperty ? `.${next.text}` : gapBetween(previous, token) + spellToken(token);
    pieces.push(piece);
    for (let count = piece.length; count > 0; count--) tokenIndexes.push(index);
    if (isProperty) index += 2;
  }
  return { code: pieces.join(''), tokenIndexes };
}

function spellToken({ type, text }: Token): string {
  if (type === 'string') return /^[^\s"(=]{0,200}$/.test(text) ? `"${text}"` : '"…"';
  if (type === 'regex') return `/${text.replace(/[^\w|]+/g, '.')}/`;
  return text === '?.' ? '.' : text;
}

function gapBetween(previous: Token | undefined, token: Token): string {
  if (!previous || (token.type === 'symbol' && !'#@'.includes(token.text))) return '';
  if (previous.type === 'symbol' && !/^(?:[)\]>]|\+\+)$/.test(previous.text)) return '';
  if (previous.line !== token.line) return '\n';
  return previous.type === 'symbol' || token.type === 'symbol' ? '' : ' ';
}
