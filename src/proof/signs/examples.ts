import { languageOf } from './languages.ts';
import { assignmentIn, isLiteral, MOST_TOKENS, readUntil, startsLine, substitute } from './statements.ts';
import { syntaxOf, type Token } from './tokens.ts';

export interface TestFile {
  path: string;
  isOld: boolean;
  text: string;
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

/** Bounds the work for a file with thousands of branches, or a value that thousands of tests use. */
export const MOST_CANDIDATES = 300;

/** Finds examples in the tests. Each file is read once, when it is first asked about. */
export class TestIndex {
  readonly tests: TestFile[];
  readonly #words = new Map<TestFile, Set<string>>();
  readonly #examples = new Map<TestFile, Map<string, Example[]>>();

  constructor(tests: TestFile[]) {
    this.tests = tests;
  }

  /** The tests that mention one of these functions, and the files of data, which may be about any. */
  about(functions: Set<string>): TestFile[] {
    const names = [...functions];
    return this.tests.filter(
      (test) => /\.(?:json|csv)$/.test(test.path) || names.some((name) => this.#mentions(test, name)),
    );
  }

  /** The tests that may have this text, going by its first word. */
  mentioning(text: string): TestFile[] {
    const word = /(?<![\w$\n\t])[\w$]+/.exec(text)?.[0];
    return this.tests.filter((test) => (word === undefined ? test.text.includes(text) : this.#mentions(test, word)));
  }

  #mentions(test: TestFile, word: string): boolean {
    const words = this.#words.get(test) ?? new Set(test.text.toLowerCase().match(/[\w$]+/g));
    this.#words.set(test, words);
    return words.has(word.toLowerCase());
  }

  /** The examples that have this value or call this function, without regard to letter case. */
  examplesOf(text: string, tests: TestFile[]): Example[] {
    return tests.flatMap((test) => {
      const index = this.#examples.get(test) ?? buildIndex(examplesIn(test));
      this.#examples.set(test, index);
      return index.get(comparable(text))?.slice(0, MOST_CANDIDATES) ?? [];
    });
  }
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
  const isC = languageOf(test.path) === 'c';
  const add = (statement: Token[]) => examples.push({ test, ...valuesIn(substitute(statement, variables)) });

  tokens.forEach((token, index) => {
    const previous = syntaxOf(tokens[index - 1]);
    const isRow = token.span > 1 && token.span < MOST_TOKENS && /^[[{(,]$/.test(previous);
    if (isRow) add(tokens.slice(index, index + token.span + 1));
    if (!startsLine(tokens, index) && previous !== ';' && previous !== '{') return;
    const statement = readUntil(tokens, index, syntaxOf(token) === 'if' ? undefined : /^;$/);
    add(statement);
    const assignment = assignmentIn(statement) ?? (isC ? outputArgumentIn(statement) : undefined);
    if (!assignment) return;
    const value = substitute(assignment.value, variables);
    variables.set(assignment.name, value.length < MOST_TOKENS ? value : []);
  });
  return examples.filter(({ values }) => values.length > 0 && values.length <= MOST_VALUES);
}

/** In C, `slug("a b", out)` leaves its result in `out`. */
function outputArgumentIn(statement: Token[]): ReturnType<typeof assignmentIn> {
  if (syntaxOf(statement[1]) !== '(' || /assert|expect|check|^if$|print/i.test(syntaxOf(statement[0])))
    return undefined;
  const name = statement.slice(2).find(({ type }) => type === 'word')?.text;
  return name === undefined ? undefined : { name, value: statement.filter(({ text }) => text !== name) };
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
