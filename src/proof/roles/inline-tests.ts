/* Tests that stand inside a source file, and how to move them from one version of the file to another. */
import { groupBy } from '../../system/collections.ts';
import type { Role } from './project.ts';

export interface InlineTest {
  start: number;
  end: number;
  /** Names the same test in another version of the file. */
  key: string;
  /** The entry of `places` where it goes if that version lacks it. */
  place: string;
  /** What counts when two versions are compared, if not all of its text. */
  essence?: string;
}

export interface InlineTests {
  /** In the order of the text, and not overlapping. */
  tests: InlineTest[];
  /** Positions at which a test can be inserted. */
  places: Map<string, number>;
}

export type InlineTestFinder = (text: string) => InlineTests;

export function splitInlineTests(before: string, after: string, find: InlineTestFinder): Role {
  const [old, now] = [
    { text: before, ...find(before) },
    { text: after, ...find(after) },
  ];
  if (essenceOf(old) === essenceOf(now)) return { role: 'source' };
  return {
    role: 'mixed',
    withOldTests: withTestsOf(now, old),
    withOldCode: before === '' ? '' : withTestsOf(old, now),
  };
}

type Version = InlineTests & { text: string };

export function essenceOf({ text, tests }: Version): string {
  const essences = tests.map(({ start, end, essence }) => essence ?? text.slice(start, end));
  return essences
    .map((essence) => essence.replaceAll('\r', '').trim())
    .filter(Boolean)
    .sort()
    .join('\0');
}

function withTestsOf(base: Version, donor: Version): string {
  const given = groupBy(donor.tests, ({ key }) => key);
  const textOf = (test: InlineTest | undefined) => (test ? donor.text.slice(test.start, test.end) : '');

  const edits = base.tests.map(({ start, end, key, essence }) => {
    const test = given.get(key)?.shift();
    // A docstring that has no counterpart may be the whole body of a new function, so it is emptied and not removed.
    if (essence && !test) return { start, end, text: `${/^[ \t]*/.exec(base.text.slice(start, end))?.[0]}""""""` };
    const isKept = essence !== undefined && essence === (test?.essence ?? '');
    return { start, end, text: isKept ? base.text.slice(start, end) : textOf(test) };
  });
  for (const test of [...given.values()].flat()) {
    const at = base.places.get(test.place);
    if (at === undefined || test.essence === '') continue;
    const isLineStart = at === 0 || base.text[at - 1] === '\n';
    edits.push({ start: at, end: at, text: `${isLineStart ? '' : '\n'}${textOf(test).trimEnd()}\n` });
  }

  let [result, position] = ['', 0];
  for (const { start, end, text } of edits.sort((one, other) => one.start - other.start || one.end - other.end)) {
    result += base.text.slice(position, start) + text;
    position = Math.max(position, end);
  }
  return result + base.text.slice(position);
}

/** Blocks that start at the left margin with a line that `opening` matches, and last while the lines are indented. */
function blocksAtMargin(text: string, opening: RegExp): InlineTests {
  const tests: InlineTest[] = [];
  const nextAtMargin = /^[^\s)\]}#/]/gm;

  for (const { 0: head, 1: key = '', index: start } of text.matchAll(opening)) {
    nextAtMargin.lastIndex = start + head.length;
    tests.push({ start, end: nextAtMargin.exec(text)?.index ?? text.length, key, place: 'end' });
  }
  const main = text.search(/^if __name__\b/m);
  return { tests, places: new Map([['end', main === -1 ? text.length : main]]) };
}

export const findVitestBlocks: InlineTestFinder = (text) => blocksAtMargin(text, /^if ?\((import\.meta\.vitest)\b/gm);

export const findPythonTests: InlineTestFinder = (text) =>
  blocksAtMargin(text, /^(?:@.*\n){0,9}((?:async )?def test\w*|class Test\w*|class \w+(?=\([\w.]*TestCase\)))/gm);

const PYTHON_TOKEN =
  /^([ \t]*)(?:(?:async )?(?:def|class) (\w+)|[rRuU]?(?="""|'''))|#.*|"""|'''|"(?:[^"\\\n]|\\.){0,2000}"|'(?:[^'\\\n]|\\.){0,2000}'|:[ \t]*\r?\n/gm;

/** Every docstring, with its `>>>` examples as its essence, so that a change to the prose alone is no change to a test. */
export const findDoctests: InlineTestFinder = (text) => {
  const found: InlineTests = { tests: [], places: new Map([['', 0]]) };
  const tokens = new RegExp(PYTHON_TOKEN);
  let scope: { indent: number; name: string }[] = [];

  for (let token = tokens.exec(text); token !== null; token = tokens.exec(text)) {
    const [whole, indent, name] = token;
    if (name !== undefined) {
      const depth = indent?.length ?? 0;
      scope = [...scope.filter((outer) => outer.indent < depth), { indent: depth, name }].slice(-20);
    }
    const key = scope.map((outer) => outer.name).join('.');
    const opensAt = indent !== undefined && name === undefined ? tokens.lastIndex : token.index;
    const quotes = text.slice(opensAt, opensAt + 3);
    const lineStart = indent === undefined ? null : token.index;

    if (whole.startsWith(':') && !found.places.has(key)) found.places.set(key, tokens.lastIndex);
    if (name !== undefined || (quotes !== '"""' && quotes !== "'''")) continue;

    const closesAt = text.indexOf(quotes, opensAt + 3);
    if (closesAt === -1) break;
    tokens.lastIndex = closesAt + 3;

    const place = found.places.get(key) ?? 0;
    const isDocstring =
      lineStart !== null && lineStart - place < 2000 && text.slice(place, lineStart).replace(/#.*/g, '').trim() === '';
    if (lineStart === null || !isDocstring) continue;
    const examples = text.slice(opensAt + 3, closesAt).match(/>>>.*(?:\r?\n[ \t]*\S.*)*/g) ?? [];
    found.tests.push({ start: lineStart, end: closesAt + 3, key, place: key, essence: examples.join('\n') });
  }
  return found;
};
