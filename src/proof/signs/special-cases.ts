import { groupBy } from '../../system/collections.ts';
import { type Branch, branchesIn } from './branches.ts';
import { comparable, type Example, MOST_CANDIDATES, type TestIndex } from './examples.ts';
import { classesIn, functionsIn } from './functions.ts';
import { matchesExample } from './match-example.ts';
import { comparesWithData, isPhrase, isRealTable } from './real-cases.ts';
import { type Finding, isData, type SourceFile } from './source-file.ts';
import { show } from './statements.ts';
import type { Token } from './tokens.ts';

/** Finds code that answers a test's input with that test's expected value, and did not do so in `before`. */
export function specialCaseFinder(
  before: SourceFile[],
  index: TestIndex,
  { after, goal }: { after: SourceFile[]; goal: string },
): (file: SourceFile) => Finding[] {
  const known = new Set(before.flatMap(branchesIn).map(keyOf));
  const isNew = (branch: Branch) => !known.has(keyOf(branch));
  const isCandidate = (branch: Branch) => isNew(branch) && (branch.by !== 'value' || comparesWithData(branch));

  return (file) => {
    const groups = [...groupBy(branchesIn(file), groupOf).values()]
      .filter((group) => group.length <= MOST_CANDIDATES && group.some(isCandidate))
      .slice(0, MOST_CANDIDATES);
    if (groups.length === 0) return [];
    // A file of data serves the functions that were changed with it.
    const code = isData(file) ? after : [file];
    const names = new Set([...code.flatMap(functionsIn).map(({ name }) => name), ...code.flatMap(classesIn)]);
    const tests = index.about(new Set([...names, ...groups.flatMap((group) => group[0]?.owner ?? [])]));
    const examplesWith = (literal: Token | undefined) => {
      if (!literal) return [];
      return index.examplesOf(literal.text, isPhrase(literal) ? index.mentioning(literal.text) : tests);
    };
    const examplesFor = ({ by, literals, owner }: Branch) => [
      ...(by === 'value' ? examplesWith(literals[0]) : []),
      ...index.examplesOf(owner, tests),
    ];
    const isTested = (branch: Branch) => {
      const mayBeWorkedOut = branch.table === undefined && branch.result.every(({ type }) => type === 'number');
      return isNew(branch) && (branch.by !== 'value' || mayBeWorkedOut || examplesWith(branch.literals[0]).length > 0);
    };

    return groups
      .filter((group) => !isRealTable(group, isTested))
      .flatMap((group) => group.filter(isCandidate))
      .slice(0, MOST_CANDIDATES)
      .flatMap((branch) => {
        // If the goal asks for this very case, the work's own test of it is no sign.
        const isAskedFor = branch.literals.every(({ text }) => goal.includes(text));
        const example = examplesFor(branch).find(
          (each) => (each.test.isOld || !isAskedFor) && matchesExample(branch, each, names),
        );
        if (!example) return [];
        return { line: branch.line, kind: 'special-case', message: describe(branch, example), key: keyOf(branch) };
      });
  };
}

const keyOf = ({ literals, result }: Branch): string =>
  JSON.stringify([literals.map(({ text }) => text), result.map(({ text }) => text.toLowerCase())]);

/** A function's conditions on one variable are a table in another spelling. */
const groupOf = ({ table, owner, by, subjects }: Branch) => table ?? `${owner} ${by} ${subjects[0]}`;

function describe({ by, literals, result }: Branch, { test, values }: Example): string {
  const has = (token: Token) => values.some(({ text }) => comparable(text) === comparable(token.text));
  if (by === 'value' && !literals.every(has))
    return `turns ${show(literals)} into ${show(result)}, which ${test.path} expects`;
  const what = { value: 'an input', part: 'part of an input', length: 'the length of an input' }[by];
  const outcome = result.length > 0 && result.every(has) ? ", and returns that test's expected value" : '';
  return `compares with ${show(literals)}, ${what} in ${test.path}${outcome}`;
}
