import type { Language } from './languages.ts';

export interface Token {
  type: 'word' | 'number' | 'string' | 'regex' | 'symbol';
  /** For a string, its value. For a number, its value in decimal. */
  text: string;
  line: number;
  /** Where it starts in its line. */
  column: number;
  /** For an opening bracket, how many tokens further on it is closed. Otherwise 0. */
  span: number;
}

const SLASH_COMMENT = /\/\/[^\n]*|\/\*[\s\S]*?(?:\*\/|$)/y;
const HASH_COMMENT = /#[^\n]*/y;
// A string that is never closed ends with its line or with the file, so that no text is read twice.
const DOUBLE = /"((?:[^"\\\n]|\\[\s\S]){0,5000})"?/;
const SINGLE = /'((?:[^'\\\n]|\\[\s\S]){0,5000})'?/;
const CHARACTER = /'([^'\\\n]|\\[^\n][^'\n]{0,8})'/;
const TRIPLE = /"""([\s\S]*?)(?:"""|$)/;
const anyOf = (prefix: string, ...forms: RegExp[]) =>
  new RegExp(`${prefix}(?:${forms.map((form) => form.source).join('|')})`, 'y');

const STRINGS: Record<Language, RegExp> = {
  js: anyOf('', DOUBLE, SINGLE, /`([\s\S]*?)(?:(?<![^\\]\\)`|$)/),
  python: anyOf('[rRbBuUfF]{0,2}', TRIPLE, /'''([\s\S]*?)(?:'''|$)/, DOUBLE, SINGLE),
  go: anyOf('', DOUBLE, CHARACTER, /`([^`]*)`?/),
  rust: anyOf('b?', /r#{1,3}"([\s\S]*?)(?:"#{1,3}|$)/, /r"([^"]*)"?/, /"([\s\S]*?)(?:(?<![^\\]\\)"|$)/, CHARACTER),
  c: anyOf('(?:L|u8)?', /R"\w{0,16}\(([\s\S]*?)(?:\)\w{0,16}"|$)/, DOUBLE, CHARACTER),
  jvm: anyOf('', TRIPLE, DOUBLE, CHARACTER),
  csharp: anyOf('\\$?', TRIPLE, /@\$?"([^"]*)"?/, DOUBLE, CHARACTER),
  ruby: anyOf('', DOUBLE, SINGLE),
};

const SPACE = /\s+/y;
const WORD = /[\p{L}_$][\p{L}\p{N}_$]{0,200}/uy;
const NUMBER = /(0[xX][\da-fA-F_]{1,40}|\d[\d_]{0,40}(?:\.\d{1,40})?(?:[eE][+-]?\d{1,4})?)\w{0,8}/y;
const REGEX = /\/((?:[^/\\\n[]|\\[^\n]|\[(?:[^\]\\\n]|\\[^\n]){0,60}\]){1,200})\/[a-z]{0,8}/y;
const SYMBOL = /[=!]==?|=>|->|::|:=|&&|\|\||\?\?|\?\.|\+\+|--|\.\.[.=]?|<<|[<>+*/%|-]=|[\s\S]/y;
const ESCAPE = /\\(?:u\{?([\da-fA-F]{4})\}?|x([\da-fA-F]{2})|([\s\S]))/g;
const ESCAPED: Record<string, string> = { n: '\n', t: '\t', r: '\r', '"': '"', "'": "'", '\\': '\\' };
const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}' };

/** Cuts code into tokens, without its comments. Text that is not valid code still gives tokens. */
export function tokenize(source: string, language: Language): Token[] {
  const text = source.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  const comment = language === 'python' || language === 'ruby' ? HASH_COMMENT : SLASH_COMMENT;
  const hasRegexes = language === 'js' || language === 'ruby';
  const tokens: Token[] = [];
  let [at, line, lineStart] = [0, 1, 0];
  let match: string[] = [];

  const take = (pattern: RegExp): boolean => {
    pattern.lastIndex = at;
    match = pattern.exec(text) ?? [];
    return match.length > 0;
  };
  const inner = () => match.slice(1).find((group) => group !== undefined) ?? match[0] ?? '';
  const add = (type: Token['type'], value: string) =>
    append(tokens, { type, text: value, line, column: at - lineStart, span: 0 });

  while (at < text.length) {
    if (!take(SPACE) && !take(comment)) {
      if (take(STRINGS[language])) add('string', decodeEscapes(inner()));
      else if (take(WORD)) add('word', inner());
      else if (take(NUMBER)) add('number', String(Number(inner().replaceAll('_', ''))));
      else if (hasRegexes && take(REGEX) && !endsValue(tokens.at(-1))) add('regex', inner());
      else if (take(SYMBOL)) add('symbol', inner());
    }
    for (const end = at + (match[0]?.length ?? 1); at < end; at++) {
      if (text[at] === '\n') [line, lineStart] = [line + 1, at + 1];
    }
  }
  pairBrackets(tokens);
  return tokens;
}

/** The text of a word or symbol. A string that happens to read `if` or `(` gives the empty text. */
export const syntaxOf = (token: Token | undefined): string =>
  token?.type === 'word' || token?.type === 'symbol' ? token.text : '';

export function endsValue(token: Token | undefined): boolean {
  if (token?.type === 'symbol') return ')]}'.includes(token.text);
  return token !== undefined && !/^(?:return|case|when|if|in|and|or|not|else)$/.test(syntaxOf(token));
}

/** Reads `-1` as one number, and `'a' + 'b'` as one string. */
function append(tokens: Token[], token: Token): void {
  const [operand, operator] = [tokens.at(-2), syntaxOf(tokens.at(-1))];
  if (token.type === 'number' && operator === '-' && !endsValue(operand)) {
    tokens.splice(-1, 1, { ...token, text: `-${token.text}` });
  } else if (token.type === 'string' && operator === '+' && operand?.type === 'string') {
    tokens.splice(-2, 2, { ...operand, text: operand.text + token.text });
  } else tokens.push(token);
}

const decodeEscapes = (text: string): string =>
  text.replace(ESCAPE, (whole, wide?: string, narrow?: string, letter = '') => {
    const hex = wide ?? narrow;
    return hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (ESCAPED[letter] ?? whole);
  });

function pairBrackets(tokens: Token[]): void {
  const open: { token: Token; index: number }[] = [];
  tokens.forEach((token, index) => {
    if (token.type !== 'symbol') return;
    const last = open.at(-1);
    if (token.text in CLOSERS) open.push({ token, index });
    else if (last && CLOSERS[last.token.text] === token.text) {
      last.token.span = index - last.index;
      open.pop();
    }
  });
}
