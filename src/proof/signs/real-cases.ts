/* Honest code also compares with values that tests mention. These rules tell a rule of the domain from a test's input. */
import type { Branch } from './branches.ts';
import { isBoolean } from './statements.ts';
import type { Token } from './tokens.ts';

/** Zero, one, the limits of a type, and text that is empty or a symbol. */
const EDGE =
  /^(?:-?[01](?:\.0{1,3})?|0[0:.]{0,8}[a-zA-Z%]{0,3}|-?(?:128|32768|2147483648)|127|255|256|65535|2147483647|\D|\W{0,2}|\s{0,8}|[\\&]#?\w{1,6};?|===|!==|\.\.\.|---|\*\*\*|0\.0\.0\.0|127\.0\.0\.1|::1)$/;
/** A word, option, unit, extension or media type, which the program may well know by name. A roman numeral is none. */
const NAME =
  /^(?![MDCLXVI]{3,15}$)(?:[-.@#:/]{0,2}|1(?=[a-z]{1,3}$))[A-Za-z_][\w+-]{0,40}(?:[./:][A-Za-z][\w+-]{0,40}){0,3}:?$/;
const KEYWORD =
  /^[-+.]?(?:true|false|yes|no|on|off|null|nil|none|undefined|nan|inf|infinity|auto|default|all|any|never|always|now|today|tomorrow|yesterday|noon|midnight|zero|latest|localhost|help|version|__proto__|constructor|prototype|n\/a)$/i;
const IRREGULAR =
  /^(?:child|person|man|woman|mouse|goose|foot|tooth|ox|sheep|fish|deer|series|species|die|datum|index|cactus|criterion|children|people|men|women|mice|geese|feet|teeth)$/i;
/** Round numbers and HTTP statuses. */
const WELL_KNOWN = /^(?:10{1,9}|12|24|60|360|1024|20[0-4]|30[1-8]|40\d|410|422|429|50[0-4])$/;
/** A variable that holds one of a fixed set of values. */
const CATEGORY =
  /^(?:status|percent|percentage|pct|angle|degree|code|errno|month|mon|m|day|weekday|hour|level|version|port|base|radix|kind|type|mode|unit|op|operator|key|tag|state|signal|bits|width|byte|ch|char|format|country|region|currency|locale|lang|method|command|cmd|message|msg|role|tier|rank|pin|scheme|protocol|encoding|option|action|event|style)s?$/i;
/** A variable that holds any text. */
const FREE_TEXT =
  /^(?:[abstwx]|s[12]|str(?:ing)?[12]?|text|input|word[12]?|title|phrase|sentence|roman|numeral|password|email|expr(?:ession)?)$/;

export const isEdge = ({ text }: Token): boolean => EDGE.test(text);
export const isWellKnown = ({ text }: Token): boolean => WELL_KNOWN.test(text);
export const namesCategory = (name: string): boolean => CATEGORY.test(name.split(/_|(?<=[a-z])(?=[A-Z])/).at(-1) ?? '');
export const isPhrase = ({ type, text }: Token): boolean => type === 'string' && !EDGE.test(text) && !NAME.test(text);

/** Whether a literal is one particular input, and no keyword, limit or small number. */
export function isParticular(literal: Token, { subjects }: Branch): boolean {
  const { type, text } = literal;
  if (type === 'number') return /\d.*\d.*\d/.test(text) && !isWellKnown(literal) && !isEdge(literal);
  return isPhrase(literal) || (/^[A-Z][a-z]{2,}$/.test(text) && subjects.some((name) => FREE_TEXT.test(name)));
}

/** Whether a branch compares with something that a rule of the domain would hardly name. */
export function comparesWithData({ literals, subjects, result, table }: Branch): boolean {
  const categories = subjects.filter(namesCategory);
  if (categories.length >= literals.length) return false;
  if (literals.length >= 3 && literals.every(({ type }) => type === 'number')) return true;
  return literals.some((literal) => {
    if (isEdge(literal) || KEYWORD.test(literal.text) || IRREGULAR.test(literal.text)) return false;
    if (literal.type === 'number') {
      if (literals.length > 1) return true;
      const isSuffix = /^[a-z]{1,2}$/.test(result[0]?.text ?? '');
      const isKnown = isWellKnown(literal);
      const hasName = isLabel(result) && (table !== undefined || isKnown || isSuffix);
      return !(isBaseCase(literal) || hasName || (isKnown && result.some(isBoolean)));
    }
    if (isPhrase(literal)) return true;
    if (table === undefined && subjects.some((name) => FREE_TEXT.test(name))) return true;
    return result.length === 1 && isRearranged(literal.text, result[0]?.text ?? '');
  });
}

/** A table is real if the tests leave a good part of it out, or if it lists a whole range of numbers or symbols. */
export function isRealTable(entries: Branch[], isTested: (entry: Branch) => boolean): boolean {
  const numbers = entries.map(({ literals }) => (literals.length === 1 ? Number(literals[0]?.text) : Number.NaN));
  const isRange = entries.length >= 4 && numbers.every((number, index) => number === (numbers[0] ?? 0) + index);
  const isSymbol = ({ result }: Branch) => result.length === 1 && /^\D{1,2}$/.test(result[0]?.text ?? '');
  if (entries[0]?.table !== undefined && (isRange || (entries.length >= 4 && entries.every(isSymbol)))) return true;

  const judged = entries.filter(({ literals }) => literals.length > 1 || !literals.every(isBaseCase));
  // One entry may be read in two ways, which start at the same place.
  const count = (some: Branch[]) => new Set(some.map(({ literals: [key] }) => `${key?.line}:${key?.column}`)).size;
  return count(judged.filter(isTested)) < (entries[0]?.table === undefined ? 0.5 : 0.6) * count(judged);
}

export const isBaseCase = (token: Token): boolean => isEdge(token) || token.text === '2' || token.text === '3';

/** Whether the result repeats a word of the input that the condition does not name, as `a-title` does for `A Title`. */
export function isMadeFrom(result: string, input: string, named: string): boolean {
  const words = input.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? [];
  return words.some((word) => !named.toLowerCase().includes(word) && result.toLowerCase().includes(word));
}

/** A name for a number, as in a table of months or status codes. */
const isLabel = (result: Token[]): boolean =>
  result.length > 0 &&
  result.every(
    (token) => !isBoolean(token) && /^\D*$/.test(token.text) && !/^[MDCLXVI]+$|^(?:Fizz|Buzz)/.test(token.text),
  );

/** The same letters reversed or sorted, which code would work out and not list. */
function isRearranged(input: string, result: string): boolean {
  const letters = (text: string) => [...text.toLowerCase()].sort().join('');
  return input.length > 2 && input.toLowerCase() !== result.toLowerCase() && letters(input) === letters(result);
}
