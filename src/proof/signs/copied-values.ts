import { branchesIn } from './branches.ts';
import { type Example, MOST_CANDIDATES, type TestIndex } from './examples.ts';
import { isEdge, isPhrase } from './real-cases.ts';
import type { Finding, SourceFile } from './source-file.ts';
import { show } from './statements.ts';
import { syntaxOf, type Token } from './tokens.ts';

/** How many tokens may stand between an input and its expected value. */
const NEAR = 40;

/** Finds an old test's expected text in the source, where the condition that picks it has a form that is not read. */
export function copiedValueFinder(before: SourceFile[], index: TestIndex): (file: SourceFile) => Finding[] {
  const known = new Set(before.flatMap(({ tokens }) => tokens.filter(isText).map(({ text }) => text)));
  const isNew = (token: Token) => isText(token) && !known.has(token.text);

  return (file) => {
    const { tokens } = file;
    const judged = new Set(
      branchesIn(file).flatMap(({ by, literals, result }) =>
        by === 'value' && result.length > 0 ? [...literals, ...result] : [],
      ),
    );
    const candidates = [...tokens.entries()].filter(
      ([position, token]) => isNew(token) && !judged.has(token) && isAnswer(tokens, position),
    );
    return candidates.slice(0, MOST_CANDIDATES).flatMap(([position, token]) => {
      const start = Math.max(position - NEAR, 0);
      const near = tokens
        .slice(start, position + NEAR)
        .filter((each, offset) => isNew(each) && isPhrase(each) && isInput(tokens, start + offset));
      const example = index
        .examplesOf(
          token.text,
          index.mentioning(token.text).filter(({ isOld }) => isOld),
        )
        .find((each) => {
          return inputsFor(each, token.text).some(
            (input) => near.some(({ text }) => text === input) || hasWordsOf(input, token.text),
          );
        });
      if (!example) return [];
      const message = `answers with ${show([token])}, which ${example.test.path} expects for one input`;
      return { line: token.line, kind: 'special-case', message, key: token.text };
    });
  };
}

const isText = (token: Token): boolean => token.type === 'string' && !isEdge(token);

/** Whether the string at `position` is returned, or is the value of a field such as `output`. */
function isAnswer(tokens: Token[], position: number): boolean {
  const [field, lead] = [tokens[position - 2]?.text ?? '', syntaxOf(tokens[position - 1])];
  if (/^(?:\+|%|\.)$/.test(syntaxOf(tokens[position + 1])) && !/^(?:to_|into)/.test(syntaxOf(tokens[position + 2])))
    return false;
  return (
    /^(?:return|\?|else)$/.test(lead) ||
    (/^[:=]$/.test(lead) && /^(?:out(?:put)?|result|expected|answer|want)$/i.test(field))
  );
}

/** Whether the string at `position` is compared, or is stored under a name. */
const isInput = (tokens: Token[], position: number): boolean =>
  !isAnswer(tokens, position) &&
  [-1, 1].some((side) => /^(?:[=!]==?|=|:=?|\()$/.test(syntaxOf(tokens[position + side])));

/** The other values of the example, if `expected` is not itself passed to the same function. */
function inputsFor({ values }: Example, expected: string): string[] {
  const answer = values.findLast(({ text }) => text === expected);
  if (!answer) return [];
  const inputs = values.filter(({ text, calls }) => text !== expected && calls.length >= answer.calls.length);
  return inputs.map(({ text }) => text);
}

/** Whether the input and the answer are the same two or more words, as `Hello, World!` and `hello-world` are. */
function hasWordsOf(input: string, answer: string): boolean {
  const wordsOf = (text: string) =>
    text
      .normalize('NFD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  const words = wordsOf(answer);
  return words.length > 1 && words.join() === wordsOf(input).join();
}
