import type { Branch } from './branches.ts';
import { comparable, type Example, type Value } from './examples.ts';
import { isEdge, isMadeFrom, isPhrase } from './real-cases.ts';
import { isBoolean } from './statements.ts';
import type { Token } from './tokens.ts';

/** Whether the branch picks out this example and answers it. `names` are the functions of the branch's file. */
export const matchesExample = (branch: Branch, example: Example, names: Set<string>): boolean =>
  branch.by === 'value' ? matchesByValue(branch, example, names) : matchesByFeature(branch, example);

/** Whether the example gives the branch's literals to this file's code, and expects the branch's result. */
function matchesByValue(
  { literals, result, table, owner }: Branch,
  { test, values, calls }: Example,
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
