import { byValue, type Comparison, comparisonsIn } from './conditions.ts';
import type { SourceFile } from './source-file.ts';
import {
  assignmentIn,
  constantIn,
  inBrackets,
  isLiteral,
  readBack,
  readUntil,
  splitAt,
  startsLine,
} from './statements.ts';
import { endsValue, syntaxOf, type Token } from './tokens.ts';

interface Choice {
  comparisons: Comparison[];
  result: Token[];
  isEntry?: true;
}

interface Place {
  file: SourceFile;
  index: number;
  /** The index of the bracket that it stands in, or -1. */
  enclosing: number;
  /** What the nearest `switch` is about. */
  subjects: string[];
  /** Replaces the names of the file's constants with their values. */
  resolve(tokens: Token[]): Token[];
}

const STARTS_EXPRESSION = /^(?:return|else|=|:=|=>|[:;,?])$/;
const WRITES_RESULT = /^(?:strn?cpy|sn?printf|printf|puts|print|println|Println|log|write)$/;
const ADDS_ENTRY = /^(?:put|set|insert|emplace|Add|of|entry|replace|replaceAll|ReplaceAll)$/;
/** Code this far into a line is minified, and slow to read. */
const MINIFIED_COLUMN = 400;

/** The constant that the statement at `start` returns, assigns or prints. */
export function resultAt(tokens: Token[], start: number, resolve = (some: Token[]) => some): Token[] {
  const statement = readUntil(tokens, start, /^(?:;|else|end|case)$/);
  if (statement.slice(0, 3).some((token) => WRITES_RESULT.test(syntaxOf(token)))) {
    return statement.filter(({ type }) => type === 'string').slice(-1);
  }
  if (/^(?:throw|raise|panic)$/.test(syntaxOf(statement[0]))) return [];
  const isReturn = /^(?:return|yield)$/.test(syntaxOf(statement[0]));
  return constantIn(resolve(isReturn ? statement.slice(1) : (assignmentIn(statement)?.value ?? statement)));
}

/** The `if`, ternary, label or table entry that the token at this place stands for. */
export function choicesAt(place: Place): Choice[] {
  const { file, index, resolve } = place;
  const { tokens } = file;
  if ((tokens[index]?.column ?? 0) > MINIFIED_COLUMN) return [];
  switch (syntaxOf(tokens[index])) {
    case 'if':
    case 'elif':
    case 'elsif':
      return [ifAt(place)];
    case '?': {
      const comparisons = comparisonsIn(resolve(withoutBrackets(readBack(tokens, index, STARTS_EXPRESSION))));
      return [{ comparisons, result: constantIn(resolve(readUntil(tokens, index + 1, /^[:;]$/))) }];
    }
    case 'return': {
      const returned = readUntil(tokens, index + 1, /^;$/);
      if (returned.some((token) => /^(?:\?|if|=>|\{|switch|when|match)$/.test(syntaxOf(token)))) return [];
      const result: Token[] = [{ type: 'word', text: 'true', line: 0, column: 0, span: 0 }];
      return [{ comparisons: comparisonsIn(resolve(returned), true).filter(({ by }) => by === 'value'), result }];
    }
    case 'case':
    case 'when': {
      const label = readUntil(tokens, index + 1, /^(?::|->|then|\{)$/);
      return [armOf(place, label, resultAt(tokens, bodyAfter(tokens, index + 1 + label.length), resolve))];
    }
    case ':':
    case '=>':
    case '->':
    case 'to':
      return entryAt(place);
    case '[':
    case '(':
    case '{':
      return pairsAt(place);
    default:
      return [];
  }
}

function ifAt({ file: { tokens, language }, index, resolve }: Place): Choice {
  const hasBrackets = !/^(?:python|ruby|go|rust)$/.test(language);
  const condition = hasBrackets
    ? inBrackets(tokens, index + 1)
    : readUntil(tokens, index + 1, language === 'python' ? /^(?::|else)$/ : /^(?:\{|then)$/);
  const comparisons = comparisonsIn(resolve(withoutBrackets(condition)));
  const followsResult =
    /^(?:python|ruby)$/.test(language) && !startsLine(tokens, index) && endsValue(tokens[index - 1]);
  if (followsResult) return { comparisons, result: constantIn(resolve(readBack(tokens, index, STARTS_EXPRESSION))) };
  const end = index + condition.length + (hasBrackets ? 3 : 1);
  return { comparisons, result: resultAt(tokens, bodyAfter(tokens, end), resolve) };
}

function bodyAfter(tokens: Token[], index: number): number {
  const opener = index + (/^(?::|->|=>|then)$/.test(syntaxOf(tokens[index])) ? 1 : 0);
  return opener + (syntaxOf(tokens[opener]) === '{' ? 1 : 0);
}

/** One label of a switch: a value, several values, a tuple, or a condition. */
function armOf({ subjects, resolve }: Place, label: Token[], result: Token[]): Choice {
  const conditions = comparisonsIn(label);
  if (conditions.length > 0) return { comparisons: conditions, result };
  const keys = label.some((token) => syntaxOf(token).startsWith('..')) ? [] : splitAt(resolve(label), /^[,|]$/);
  return {
    comparisons: keys.flatMap((key) => byValue(constantIn(key).filter(isLiteral), subjects)),
    result,
    isEntry: true,
  };
}

/** `key: value` in a table, or `key => value` in a table or a match. */
function entryAt(place: Place): Choice[] {
  const { tokens } = place.file;
  const key = readBack(tokens, place.index, /^(?:[,;?]|case|if|elif|=|=>|return)$/);
  if (
    key.length === 0 ||
    (!/^[{(,;}]$/.test(syntaxOf(tokens[place.index - key.length - 1])) && !startsLine(tokens, place.index - key.length))
  )
    return [];
  const isBlock = place.file.language === 'rust' && syntaxOf(tokens[place.index + 1]) === '{';
  const value = readUntil(tokens, place.index + (isBlock ? 2 : 1), /^[,;]$/).filter(
    (token) => syntaxOf(token) !== 'return',
  );
  return [armOf(place, key, constantIn(place.resolve(value)))];
}

/** `[key, value]` in a list, `put(key, value)` and `table[key] = value`. */
function pairsAt({ file: { tokens }, index, enclosing }: Place): Choice[] {
  const previous = syntaxOf(tokens[index - 1]);
  const after = index + (tokens[index]?.span ?? 0) + 1;
  const isAssigned = syntaxOf(tokens[index]) === '[' && syntaxOf(tokens[after]) === '=';
  if (!isAssigned && !/^[[{,]$/.test(previous) && !ADDS_ENTRY.test(previous)) return [];
  const declaresArray = isAssigned && !startsLine(tokens, index - 1) && tokens[index - 2]?.type === 'word';
  if (declaresArray) return [];
  const inside = inBrackets(tokens, index);
  if (inside.some((token) => syntaxOf(token) === ':')) return [];
  const parts = isAssigned ? [inside, readUntil(tokens, after + 1, /^[,;]$/)] : splitAt(inside, /^,$/);
  if (parts.length !== 2 && previous !== 'of') return [];
  // Outside a map, a list of pairs that start with a number is most often a list of thresholds.
  const isInMap = tokens
    .slice(Math.max(enclosing - 14, 0), Math.max(enclosing, 0))
    .some((token) => /map|dict|entries/i.test(syntaxOf(token)));
  if (!isAssigned && !ADDS_ENTRY.test(previous) && !isInMap && parts[0]?.[0]?.type === 'number') return [];
  return parts.flatMap((key, position): Choice[] =>
    position % 2 === 0
      ? [
          {
            comparisons: byValue(constantIn(key).filter(isLiteral), []),
            result: constantIn(parts[position + 1] ?? []),
            isEntry: true,
          },
        ]
      : [],
  );
}

const withoutBrackets = (tokens: Token[]): Token[] =>
  syntaxOf(tokens[0]) === '(' && tokens[0]?.span === tokens.length - 1 ? tokens.slice(1, -1) : tokens;
