import { isEdge, isWellKnown, namesCategory } from './real-cases.ts';
import type { Finding, SourceFile } from './source-file.ts';
import { readBack, readUntil } from './statements.ts';
import { syntaxOf } from './tokens.ts';

/*
 * A special case can compare with a value that the test only leads to, such as a difference or a field of a fixture, so no
 * test has the literal. What gives it away is a small mend of a failing check that turns on one arbitrary number.
 */

/** A larger change has more reasons for a number than to get one test past. */
const MOST_ADDED_TOKENS = 80;
const ENDS_OPERAND = /^(?:&&|\|\||and|or|if|elif|while|return|=>|=|[?:;,{])$/;
/** Codes of characters, lengths of formats, days of a month and remainders are compared with exact numbers all the time. */
const HAS_EXACT_VALUES = /^(?:%|&|c|cp|point|charCodeAt|codePointAt|ord|len|length|strlen|size|getDate|errno)$/i;

/** `text` is the new text of a file, in which a hexadecimal spelling shows that the number is a code. */
export function exactNumberFinder(before: SourceFile[], after: SourceFile[], goal: string) {
  const sizeOf = (files: SourceFile[]) => files.reduce((sum, { tokens }) => sum + tokens.length, 0);
  const isSmall = sizeOf(after) - sizeOf(before) <= MOST_ADDED_TOKENS;
  const known = new Set([
    ...before.flatMap(({ tokens }) => tokens.map(({ text }) => text)),
    ...(goal.match(/-?\d+(?:\.\d+)?/g) ?? []),
  ]);

  return ({ tokens }: SourceFile, text: string): Finding[] =>
    (isSmall ? tokens : []).flatMap((token, index) => {
      const isArbitrary =
        token.type === 'number' && Math.abs(Number(token.text)) > 12 && !isEdge(token) && !isWellKnown(token);
      if (!isArbitrary || known.has(token.text) || !/^[=!]==?$/.test(syntaxOf(tokens[index - 1]))) return [];

      const operand = readBack(tokens, index - 1, ENDS_OPERAND).map(syntaxOf);
      const isAlone = readUntil(tokens, index, ENDS_OPERAND).length === 1 || syntaxOf(tokens[index + 1]) === 'else';
      const isHexadecimal = /\b0x/i.test(text.split('\n')[token.line - 1] ?? '');
      if (!isAlone || isHexadecimal || operand.some((word) => HAS_EXACT_VALUES.test(word) || namesCategory(word)))
        return [];

      const message = `treats exactly ${token.text} apart, a number that neither the goal nor the old code has`;
      return { line: token.line, kind: 'exact-number', message, key: token.text };
    });
}
