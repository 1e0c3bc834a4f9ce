import { syntaxOf, type Token } from './tokens.ts';

/** No rule reads further than this from where it starts, which keeps the work linear in the size of a file. */
export const MOST_TOKENS = 160;

const CONTINUES = /^(?:\.|\?|:|={2,3}|!==?|&&|\|\|)$/;
const EXPECTS_MORE = /^(?:=|:=|={2,3}|!==?|&&|\|\||\?|\\|\.|\+)$/;
const BLOCK_KEYWORD = /^(?:if|for|while|else|func|fn|class|switch|match|mod|impl|try|\})$/;

export const isLiteral = (token: Token): boolean => token.type === 'string' || token.type === 'number';
export const isTemplate = ({ type, text }: Token): boolean => type === 'string' && /[$#]\{/.test(text);
export const isBoolean = (token: Token): boolean => /^(?:[tT]rue|[fF]alse)$/.test(syntaxOf(token));
export const startsLine = (tokens: Token[], index: number): boolean => tokens[index - 1]?.line !== tokens[index]?.line;

/** The tokens from `start` up to one that `stop` matches, a closing bracket or the end of the statement's last line. */
export function readUntil(tokens: Token[], start: number, stop?: RegExp): Token[] {
  let end = start;
  while (end - start < MOST_TOKENS) {
    const [token, text] = [tokens[end], syntaxOf(tokens[end])];
    if (!token || stop?.test(text) || /^[)\]}]$/.test(text)) break;
    const isNewLine = end > start && startsLine(tokens, end);
    if (isNewLine && !CONTINUES.test(text) && !EXPECTS_MORE.test(syntaxOf(tokens[end - 1]))) break;
    if (token.span > MOST_TOKENS || opensBlock(tokens, start, end)) break;
    end += token.span + 1;
  }
  return tokens.slice(start, end);
}

function opensBlock(tokens: Token[], start: number, index: number): boolean {
  if (index === start || syntaxOf(tokens[index]) !== '{' || !startsLine(tokens, index + 1)) return false;
  return syntaxOf(tokens[index - 1]) === ')' || BLOCK_KEYWORD.test(syntaxOf(tokens[start]));
}

/** The tokens before `end`, back to one that `stop` matches or to an opening bracket. */
export function readBack(tokens: Token[], end: number, stop: RegExp): Token[] {
  let [start, depth] = [end, 0];
  for (; start > 0 && end - start < MOST_TOKENS; start--) {
    const text = syntaxOf(tokens[start - 1]);
    const isNewLine = start < end && startsLine(tokens, start) && !CONTINUES.test(syntaxOf(tokens[start]));
    if (depth === 0 && (stop.test(text) || /^[([{]$/.test(text) || (isNewLine && !EXPECTS_MORE.test(text)))) break;
    if (/^[)\]}]$/.test(text)) depth++;
    if (/^[([{]$/.test(text)) depth--;
  }
  return tokens.slice(start, end);
}

/** Splits at separators that are outside all brackets. */
export function splitAt(tokens: Token[], separator: RegExp): Token[][] {
  const parts: Token[][] = [];
  let start = 0;
  for (let index = 0; index < tokens.length; index += (tokens[index]?.span ?? 0) + 1) {
    if (!separator.test(syntaxOf(tokens[index]))) continue;
    parts.push(tokens.slice(start, index));
    start = index + 1;
  }
  return [...parts, tokens.slice(start)].filter((part) => part.length > 0);
}

/** What stands between the bracket at `open` and its partner. Empty if that is too much to read. */
export function inBrackets(tokens: Token[], open: number): Token[] {
  const span = tokens[open]?.span ?? 0;
  return span > MOST_TOKENS ? [] : tokens.slice(open + 1, open + span);
}

const VALUE_WORD =
  /^(?:[A-Z][a-z]\w*|new|as|const|vec|std|[tT]rue|[fF]alse|nil|null|u?int\d*|float\d*|string|double|long|char|byte|map|any)$/;

/** The literals of an expression that has no variable in it, such as `Some("a".to_string())`. Otherwise none. */
export function constantIn(tokens: Token[]): Token[] {
  const hasVariable = tokens.some(
    (token, index) =>
      isTemplate(token) ||
      (token.type === 'word' &&
        !VALUE_WORD.test(token.text) &&
        !/^(?:[(:=]|::)$/.test(syntaxOf(tokens[index + 1])) &&
        !/^(?:\.|::)$/.test(syntaxOf(tokens[index - 1]))),
  );
  if (hasVariable) return [];
  const literals = tokens.filter(isLiteral);
  return literals.length > 0 ? literals : tokens.filter(isBoolean);
}

/** The name that a statement such as `const name: Type = …` sets, and its value. */
export function assignmentIn(statement: Token[]): { name: string; value: Token[] } | undefined {
  const equals = statement.slice(0, 14).findIndex((token) => /^:?=$/.test(syntaxOf(token)));
  const left = statement.slice(0, Math.max(equals, 0));
  if (left.some((token) => /^(?:[({.]|assert|if|for)$/.test(syntaxOf(token)))) return undefined;
  const name = splitAt(left, /^[:,]$/)[0]?.findLast((token) => token.type === 'word')?.text;
  return name === undefined ? undefined : { name, value: splitAt(statement.slice(equals + 1), /^;$/)[0] ?? [] };
}

/** Puts each known name's value in its place. */
export const substitute = (tokens: Token[], values: Map<string, Token[]>): Token[] =>
  tokens.flatMap((token, index) => {
    const isName =
      token.type === 'word' && syntaxOf(tokens[index - 1]) !== '.' && !/^[(=]$/.test(syntaxOf(tokens[index + 1]));
    return (isName && values.get(token.text)) || token;
  });

/** Literals as a message quotes them. */
export function show(literals: Token[]): string {
  const shown = literals.map(({ type, text }) => (type === 'string' ? JSON.stringify(text) : text)).join(', ');
  return shown.length > 60 ? `${shown.slice(0, 59).toWellFormed()}…` : shown;
}
