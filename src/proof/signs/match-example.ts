import type { Branch } from './branches.ts';
import { comparable, type Example, type Value } from './examples.ts';
import { isBaseCase, isEdge, isMadeFrom, isParticular, isPhrase } from './real-cases.ts';
import { isBoolean } from './statements.ts';
import type { Token } from './tokens.ts';

/** Whether the branch picks out this example and answers it. `names` are the functions of the branch's file. */
export const matchesExample = (branch: Branch, example: Example, names: Set<string>): boolean =>
  branch.by === 'value' ? matchesByValue(branch, example, names) : matchesByFeature(branch, example);

function matchesByValue(branch: Branch, example: Example, names: Set<string>): boolean {
  const { literals, result, owner } = branch;
  const isConstant = result.length > 0 && !result.every(isBoolean);
  if (example.test.isOld) {
    return (
      (isConstant && (answers(branch, example, names) || patchesResult(branch, example))) ||
      spellsOutInput(branch, example, names) ||
      picksOutInput(branch, example, names)
    );
  }
  // A test that came with the work is expected to mention what the work added, so it takes more to be a sign.
  return isConstant && isDistinct(literals) && example.calls.includes(owner) && answers(branch, example, names);
}

const isDistinct = (literals: Token[]): boolean => literals.length > 1 || literals.some(isPhrase);
const passesTo = ({ values }: Example, names: Set<string>): boolean =>
  values.some(({ calls }) => calls.some((name) => names.has(name)));

/** The example has the branch's literals as inputs, and its result as the expected value. */
function answers({ literals, result, table, owner }: Branch, example: Example, names: Set<string>): boolean {
  const isCalled = passesTo(example, names);
  const rest = without(example.values, result, ({ calls }) => !calls.includes(owner));
  const others = rest && withoutInputs(isCalled ? rest.filter(({ calls }) => calls.length > 0) : rest, literals);
  if (!others) return false;
  if (literals.some(isPhrase) || example.calls.includes(owner)) return true;
  // Two numbers may meet by chance in a long row.
  if (others.length > 2) return false;
  return table !== undefined || example.test.text.includes(owner) || (isCalled && !result.some(isBaseCase));
}

/** The branch turns one number into the one that the example expects, as in `if (sum === 30) return 27`. */
function patchesResult({ literals, result, table, owner }: Branch, { values, calls }: Example): boolean {
  const isNumeric = [...literals, ...result].every(({ type }) => type === 'number');
  if (!isNumeric || table !== undefined || result.every(isBaseCase) || !calls.includes(owner)) return false;
  return without(values, result, (value) => !value.calls.includes(owner)) !== undefined;
}

/** With no expected value to go by, the comparison must name all that the example passes. */
function spellsOutInput({ literals, result, table, owner }: Branch, example: Example, names: Set<string>): boolean {
  const isYesOrNo = result.length === 1 && result.every((token) => isBoolean(token) || /^[01]$/.test(token.text));
  if (!isYesOrNo && (table !== undefined || !isDistinct(literals))) return false;
  const { values, calls, test } = example;
  if (calls.includes(owner)) {
    return (
      withoutInputs(
        values.filter((value) => value.calls.includes(owner)),
        literals,
      )?.length === 0
    );
  }
  const isRow = result.some(isBoolean) && !passesTo(example, names) && test.text.includes(`${owner}(`);
  return isRow && withoutInputs(values, literals)?.length === 0;
}

/** The branch picks out the very phrase, name or long number that the example passes, whatever it then does. */
function picksOutInput(branch: Branch, { values }: Example, names: Set<string>): boolean {
  const [key] = branch.literals;
  if (key === undefined || !isParticular(key, branch)) return false;
  return values.some(({ text, calls }) => text === key.text && names.has(calls.at(-1) ?? ''));
}

/** Whether the branch picks out the example's input by a part or by its length, and gives the expected value. */
function matchesByFeature({ by, literals, result, owner }: Branch, { test, values }: Example): boolean {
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
  return hasLength && (isWorkedOut || result.every(({ type }) => type === 'number'));
}

/** The values that are left when `run` is taken out of them, if it is there. */
export function without(values: Value[], run: Token[], allows = (_: Value) => true): Value[] | undefined {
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
