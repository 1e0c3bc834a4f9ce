import { spell } from './source-file.ts';
import { isLiteral, isTemplate, splitAt } from './statements.ts';
import { endsValue, syntaxOf, type Token } from './tokens.ts';

/** Literals that must all fit for a condition to hold. */
export interface Comparison {
  /** With the whole input, with a part of its text, or with its length. */
  by: 'value' | 'part' | 'length';
  literals: Token[];
  /** The names of what is compared. */
  subjects: string[];
}

const EQUALITY = /==|[eE]quals?\w{0,12}\(|\beql?\??\(|cmp\(|\bmatches!|\bis\(|abs\(|isclose\(/;
const MEMBERSHIP = /\bin[[({]|[\])]\.(?:includes|has|[cC]ontains|include\?)\(/;
const PART =
  /\.(?:includes|[cC]ontains|[sS]tarts?_?[wW]ith|[eE]nds?_?[wW]ith|Has(?:Prefix|Suffix)|test|(?:full)?match(?:es)?|search|include)\??\(|" in |strstr\(|=~/;
const LENGTH = /(?:\.(?:[lL]ength|size|len|Count)(?:\(\))?|\b(?:str)?len\(\w{1,40}\))===?\d/;
const SERIALISED = /\b(?:join|stringify|dumps|toString|String|str|repr|Sprint)\(/;
const NUMBER_LIST = /^[[(]?-?[\d.]{1,20}(?:[,|:_ ] ?-?[\d.]{1,20}){1,40}[\])]?$/;
/** A literal beside one of these is a bound or an operand. */
const OPERATOR = /^(?:[<>]=?|[-+*/%^]|<<|\.\.[.=]?)$/;
const HELPER = /^(?:join|split|get|slice|substring|charAt|at|replace|toFixed|round|getattr|hasattr|getenv|Getenv)$/;
const NO_SUBJECT = /^(?:in|is|and|or|not|this|self|new|let|const|int|Some|JSON|Arrays|Objects|reflect|strings|re|std)$/;

/** One comparison for each way in which a condition can hold. `orFail` also reads `!=`, for a condition that is returned. */
export function comparisonsIn(condition: Token[], orFail = false): Comparison[] {
  return splitAt(condition, /^(?:\|\||or)$/).flatMap((alternative) => {
    const { code } = spell(alternative);
    if (/\btypeof\b/.test(code) && !/&&/.test(code)) return [];
    const literals = alternative.filter((_, index) => isCompared(alternative, index, orFail));
    const subjects = subjectsIn(alternative);
    const found: Comparison[] = [];
    if (MEMBERSHIP.test(code)) {
      if (/not in|%/.test(code)) return [];
      found.push(...literals.map((literal): Comparison => ({ by: 'value', literals: [literal], subjects })));
    } else if (PART.test(code)) {
      found.push({ by: 'part', literals: literals.map(asPlainText), subjects });
    }
    if (!EQUALITY.test(code) && !(orFail && /!=/.test(code))) return found;
    const isLength = (literal: Token) => {
      const index = alternative.indexOf(literal);
      return LENGTH.test(spell(alternative.slice(Math.max(index - 6, 0), index + 1)).code);
    };
    const length = LENGTH.test(code) ? literals.find(isLength) : undefined;
    if (length) found.push({ by: 'length', literals: [length], subjects });
    const values = literals.filter((literal) => literal !== length);
    return [...found, ...byValue(values, subjects, SERIALISED.test(code))];
  });
}

/** A string such as `"1,2,3"` may also stand for the values that were joined to make it. */
export function byValue(literals: Token[], subjects: string[], isSerialised = false): Comparison[] {
  const split = literals.flatMap((literal): Token[] => {
    if (literal.type !== 'string' || !(isSerialised || NUMBER_LIST.test(literal.text))) return [literal];
    const parts = literal.text.replace(/"\w{1,40}":/g, '').match(/[^\s,|:_[\](){}"']+/g) ?? [];
    return parts.map((text) => ({ ...literal, text, type: Number.isNaN(Number(text)) ? 'string' : 'number' }));
  });
  return (split.length > literals.length ? [literals, split] : [literals]).map((each) => ({
    by: 'value',
    literals: each,
    subjects,
  }));
}

/** Of `order.code`, only `code`. Of `text.trim()`, `text`. */
export const subjectsIn = (tokens: Token[]): string[] =>
  tokens
    .filter((token, index) => {
      const [next, afterMember] = [syntaxOf(tokens[index + 1]), syntaxOf(tokens[index + 3])];
      const isLast = next !== '(' && (!/^\??\.$/.test(next) || afterMember === '(');
      return token.type === 'word' && isLast && !NO_SUBJECT.test(token.text);
    })
    .map(({ text }) => text);

function isCompared(tokens: Token[], index: number, orFail: boolean): boolean {
  const token = tokens[index];
  if (!token || isTemplate(token) || !(isLiteral(token) || token.type === 'regex')) return false;
  const [before, after, earlier] = [syntaxOf(tokens[index - 1]), syntaxOf(tokens[index + 1]), tokens[index - 2]];
  if (before === '-' && after === ')' && /^f?abs$/.test(syntaxOf(tokens[index - 4]))) return true;
  if (OPERATOR.test(before) || OPERATOR.test(after)) return false;
  if (!orFail && (before.startsWith('!=') || after.startsWith('!='))) return false;
  if (before === '[' && after === ']' && endsValue(earlier)) return false;
  // The keys of an object are not its values, and `% 2 == 0`, `strcmp(…) == 0` and `typeof` compare with no input.
  if (after === ':' || /^(?:%|typeof)$/.test(syntaxOf(tokens[index - 3]))) return false;
  if (token.text === '0' && syntaxOf(earlier) === ')' && before.startsWith('==')) return false;
  return !(before === '(' && HELPER.test(syntaxOf(earlier)));
}

const asPlainText = (token: Token): Token => ({
  ...token,
  type: token.type === 'regex' ? 'string' : token.type,
  text: token.text
    .replace(/^\^|\$$/g, '')
    .replace(/\\s[+*]?/g, ' ')
    .replace(/\\(\W)/g, '$1'),
});
