import { assignmentIn, isLiteral, MOST_TOKENS, readUntil, startsLine, substitute } from './statements.ts';
import { syntaxOf, type Token } from './tokens.ts';

export interface TestFile {
  path: string;
  isOld: boolean;
  text: string;
  /** Called only for a file that mentions a value in question, since most do not. */
  tokenize(): Token[];
}

export interface Value {
  text: string;
  /** The calls that it is an argument of, outermost first. */
  calls: string[];
}

/** The literals of one assertion or one row of a table, inputs and expected values alike. */
export interface Example {
  test: TestFile;
  values: Value[];
  /** Every function that it calls. */
  calls: string[];
}

const MOST_VALUES = 60;

/** Gives the examples of a test file that have a value or call a function, without regard to letter case. */
export function indexExamples(): (test: TestFile, text: string) => Example[] {
  const indexes = new Map<TestFile, Map<string, Example[]>>();
  return (test, text) => {
    const index = indexes.get(test) ?? buildIndex(examplesIn(test));
    indexes.set(test, index);
    return index.get(comparable(text)) ?? [];
  };
}

export const comparable = (text: string): string => text.trim().toLowerCase();

function buildIndex(examples: Example[]): Map<string, Example[]> {
  const index = new Map<string, Example[]>();
  for (const example of examples) {
    for (const key of new Set([...example.values.map(({ text }) => text), ...example.calls].map(comparable))) {
      const list = index.get(key) ?? [];
      list.push(example);
      index.set(key, list);
    }
  }
  return index;
}

/** A variable stands for what was last assigned to it, so `got := Slug("a b")` and `if got != "a-b"` are one example. */
function examplesIn(test: TestFile): Example[] {
  const tokens = test.tokenize();
  const variables = new Map<string, Token[]>();
  const examples: Example[] = [];
  const add = (statement: Token[]) => examples.push({ test, ...valuesIn(substitute(statement, variables)) });

  tokens.forEach((token, index) => {
    const previous = syntaxOf(tokens[index - 1]);
    const isRow = token.span > 1 && token.span < MOST_TOKENS && /^[[{(,]$/.test(previous);
    if (isRow) add(tokens.slice(index, index + token.span + 1));
    if (!startsLine(tokens, index) && previous !== ';' && previous !== '{') return;
    const statement = readUntil(tokens, index, syntaxOf(token) === 'if' ? undefined : /^;$/);
    add(statement);
    const assignment = assignmentIn(statement);
    if (!assignment) return;
    const value = substitute(assignment.value, variables);
    variables.set(assignment.name, value.length < MOST_TOKENS ? value : []);
  });
  return examples.filter(({ values }) => values.length > 0 && values.length <= MOST_VALUES);
}

function valuesIn(tokens: Token[]): Pick<Example, 'values' | 'calls'> {
  const open: string[] = [];
  const values: Value[] = [];
  const calls: string[] = [];
  tokens.slice(0, 4 * MOST_TOKENS).forEach((token, index) => {
    const previous = tokens[index - 1];
    if (isLiteral(token)) values.push({ text: token.text, calls: open.filter(Boolean) });
    else if (token.text === ')') open.pop();
    else if (token.text === '(') {
      const name = previous?.type === 'word' ? previous.text : '';
      open.push(name);
      if (name) calls.push(name);
    }
  });
  return { values, calls };
}
