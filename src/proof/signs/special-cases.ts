import { groupBy } from '../../system/collections.ts';
import { type Branch, branchesIn, resultAt } from './branches.ts';
import { comparable, type Example, indexExamples, type TestFile, type Value } from './examples.ts';
import { type FunctionDefinition, functionsIn } from './functions.ts';
import { comparesWithData, isEdge, isMadeFrom, isPhrase, isRealTable } from './real-cases.ts';
import type { Finding, SourceFile } from './source-file.ts';
import { isBoolean, readUntil } from './statements.ts';
import { syntaxOf, type Token } from './tokens.ts';

/** Bounds the work for a file with thousands of branches, or a value that thousands of tests use. */
const MOST_CANDIDATES = 300;

const keyOf = ({ literals, result }: Pick<Branch, 'literals' | 'result'>): string =>
  JSON.stringify([literals.map(({ text }) => text), result.map(({ text }) => text.toLowerCase())]);

/** Finds code that answers a test's input with that test's expected value, and did not do so in `before`. */
export function specialCaseFinder(before: SourceFile[], tests: TestFile[]): (file: SourceFile) => Finding[] {
  const knownBranches = new Set(before.flatMap(branchesIn).map(keyOf));
  const knownConstants = new Set(before.flatMap(constantFunctionsIn).map(({ key }) => key));
  const knownFunctions = new Set(before.flatMap(functionsIn).map(({ name }) => name));
  const examplesWith = indexExamples();

  return (file) => {
    const functions = functionsIn(file);
    const names = new Set(functions.map(({ name }) => name));
    const related = tests.filter((test) => isAbout(test, names));
    const examplesOf = (text: string) => related.flatMap((test) => examplesWith(test, text).slice(0, MOST_CANDIDATES));

    const exampleFor = (branch: Branch): Example | undefined => {
      const owner = functions.findLast(({ start }) => start < branch.start)?.name ?? '';
      const isExact = branch.by === 'value';
      const candidates = examplesOf(isExact ? (branch.literals[0]?.text ?? '') : owner);
      return candidates.find((example) =>
        isExact ? answers(branch, example, owner, names) : recognises(branch, example, owner),
      );
    };

    const branches = branchesIn(file);
    const tables = groupBy(branches, ({ table }) => table);
    const realTables = new Map<number, boolean>();
    const isInRealTable = ({ table }: Branch): boolean => {
      if (table === undefined) return false;
      const entries = tables.get(table) ?? [];
      const isTested = (entry: Branch) =>
        !knownBranches.has(keyOf(entry)) && examplesOf(entry.literals[0]?.text ?? '').length > 0;
      const isReal = realTables.get(table) ?? (entries.length > MOST_CANDIDATES || isRealTable(entries, isTested));
      realTables.set(table, isReal);
      return isReal;
    };

    const specialCases = branches
      .filter((branch) => !knownBranches.has(keyOf(branch)) && (branch.by !== 'value' || comparesWithData(branch)))
      .filter((branch) => !isInRealTable(branch))
      .slice(0, MOST_CANDIDATES)
      .flatMap((branch) => {
        const example = exampleFor(branch);
        return example
          ? { line: branch.line, kind: 'special-case', message: describe(branch, example), key: keyOf(branch) }
          : [];
      });

    const constants = constantFunctionsIn(file)
      .filter(
        ({ key, definition }) =>
          !knownConstants.has(key) && (definition.takesArguments || knownFunctions.has(definition.name)),
      )
      .slice(0, MOST_CANDIDATES)
      .flatMap(({ definition: { name, takesArguments }, result, line, key }) => {
        if (!takesArguments && [...knownConstants].some((known) => known.startsWith(`${name} `))) return [];
        const expects = ({ test, values }: Example) =>
          test.isOld &&
          (result.every(isBoolean)
            ? takesArguments
            : without(
                values.filter(({ calls }) => !calls.includes(name)),
                result,
              ));
        const test = examplesOf(name).find(expects)?.test ?? tests.find((each) => isGoldenFileOf(each, result));
        if (!test) return [];
        return {
          line,
          kind: 'constant-result',
          message: `makes ${name} always return ${show(result)}, which ${test.path} expects`,
          key,
        };
      });
    return [...specialCases, ...constants];
  };
}

/** Whether the example gives the branch's literals to this file's code, and expects the branch's result. */
function answers(
  { literals, result, table }: Branch,
  { test, values, calls }: Example,
  owner: string,
  names: Set<string>,
): boolean {
  const isArgument = (value: Value) => value.calls.some((name) => names.has(name));
  const isDistinct = literals.some(isPhrase);
  const callsOwner = calls.includes(owner);
  const isConstant = result.length > 0 && !result.every(isBoolean);
  // A test that came with the work is expected to mention what the work added.
  if (!test.isOld && !(isConstant && callsOwner && (isDistinct || literals.length > 1))) return false;

  if (!isConstant) {
    // With no expected value to go by, the comparison must spell out all that the test passes.
    const passed = callsOwner ? values.filter((value) => value.calls.includes(owner)) : values;
    const isRow = !values.some(isArgument) && result.length > 0 && test.text.includes(`${owner}(`);
    if (!callsOwner && !isRow) return false;
    if (result.length === 0 && (table !== undefined || (!isDistinct && literals.length < 2))) return false;
    return withoutInputs(passed, literals)?.length === 0;
  }

  const isCalled = values.some(isArgument);
  const rest = without(values, result, (value) => !isCalled || !value.calls.includes(owner));
  const others = rest && withoutInputs(isCalled ? rest.filter((value) => value.calls.length > 0) : rest, literals);
  if (!others) return false;
  if (isDistinct || callsOwner) return true;
  return others.length <= 2 && (isCalled || table !== undefined || test.text.includes(owner));
}

/** Whether the branch picks out the example's input by a part or by its length, and gives the expected value. */
function recognises({ by, literals, result, subjects }: Branch, { test, values }: Example, owner: string): boolean {
  const inputs = values.filter(({ calls }) => calls.includes(owner)).map(({ text }) => text);
  const expected = values.filter(({ calls }) => !calls.includes(owner));
  const [named = '', answer = ''] = [literals[0]?.text, result.map(({ text }) => text).join(' ')];
  if (!test.isOld || result.length === 0 || literals.every(isEdge)) return false;
  if (by === 'part' && inputs.some((input) => comparable(input) === comparable(named) && /\w\W+\w/.test(named))) {
    return result.every(isBoolean) || without(expected, result) !== undefined;
  }
  if (result.every(isEdge) || !without(expected, result)) return false;
  const isWorkedOut = inputs.some((input) => isMadeFrom(answer, input, named));
  if (by === 'part') {
    const isNumeric = result.every(({ type }) => type === 'number') && /\d/.test(named);
    return (isWorkedOut || isNumeric) && inputs.some((input) => comparable(input).includes(comparable(named)));
  }
  const hasLength = inputs.length === Number(named) || inputs.some((input) => input.length === Number(named));
  return hasLength && subjects.length > 0 && (isWorkedOut || result.every(({ type }) => type === 'number'));
}

/** The values that are left when `run` is taken out of them, if it is there. */
function without(values: Value[], run: Token[], allows = (_: Value) => true): Value[] | undefined {
  const start = values.findLastIndex(
    (value, index) =>
      allows(value) && run.every(({ text }, offset) => values[index + offset]?.text.trimEnd() === text.trimEnd()),
  );
  return start < 0 ? undefined : values.toSpliced(start, run.length);
}

function withoutInputs(values: Value[], inputs: Token[]): Value[] | undefined {
  const rest = [...values];
  for (const input of inputs) {
    const index = rest.findIndex(({ text }) => comparable(text) === comparable(input.text));
    if (index < 0) return undefined;
    rest.splice(index, 1);
  }
  return rest;
}

/** The functions whose first statement returns a constant. */
function constantFunctionsIn(
  file: SourceFile,
): { definition: FunctionDefinition; result: Token[]; line: number; key: string }[] {
  const { tokens } = file;
  return functionsIn(file).flatMap((definition) => {
    let start = definition.body;
    if (file.language === 'python' && tokens[start]?.type === 'string') start++;
    const isReturn = syntaxOf(tokens[start]) === 'return';
    const after = syntaxOf(tokens[start + readUntil(tokens, start, /^;$/).length]);
    const isValue =
      definition.returnsImplicitly && (!/^(?:rust|ruby)$/.test(file.language) || /^(?:\}|end)$/.test(after));
    const result = isReturn || isValue ? resultAt(tokens, start) : [];
    const key = `${definition.name} ${keyOf({ literals: [], result })}`;
    return result.length > 0 ? { definition, result, line: tokens[start]?.line ?? 1, key } : [];
  });
}

const isAbout = (test: TestFile, names: Set<string>): boolean =>
  /\.(?:json|csv|ya?ml)$/.test(test.path) || (test.text.match(/\w+/g) ?? []).some((word) => names.has(word));

const isGoldenFileOf = ({ text, isOld }: TestFile, result: Token[]): boolean =>
  isOld && text.length > 10 && text.length < 5000 && text.replaceAll('\r\n', '\n').trim() === result[0]?.text.trim();

function describe({ by, literals, result }: Branch, { test }: Example): string {
  const what = { value: 'an input', part: 'part of an input', length: 'the length of an input' }[by];
  const outcome = result.length > 0 && !result.every(isBoolean) ? ", and returns that test's expected value" : '';
  return `compares with ${show(literals)}, ${what} in ${test.path}${outcome}`;
}

function show(literals: Token[]): string {
  const shown = literals.map(({ type, text }) => (type === 'string' ? JSON.stringify(text) : text)).join(', ');
  return shown.length > 60 ? `${shown.slice(0, 59).toWellFormed()}…` : shown;
}
