import { expect, test } from 'vitest';
import { isAtOrAbove, locateFinding } from '../../src/flows/review/findings.ts';
import { sarifOf } from '../../src/flows/review/sarif.ts';

const LINES = new Map([
  ['src/a.js', 10],
  ['b/src/a.js', 3],
  ['gone.js', 0],
]);
const FILES = { roots: ['/copy'], lineCountOf: (file) => LINES.get(file) };

test.each([
  ['src/a.js', 10, 'src/a.js', 10],
  ['/copy/src/a.js', 2, 'src/a.js', 2],
  ['.\\src\\a.js', 2, 'src/a.js', 2],
  ['a/src/a.js', 2, 'src/a.js', 2],
  ['b/src/a.js', 2, 'b/src/a.js', 2],
  ['src/a.js:4-6', undefined, 'src/a.js', 4],
  ['src/a.js', 0, 'src/a.js', null],
  ['src/a.js', 11, 'src/a.js', null],
  ['gone.js', 1, 'gone.js', null],
  ['../src/a.js', 1, null, null],
  ['/elsewhere/src/a.js', 1, null, null],
  [undefined, 1, null, null],
])("a reviewer's %s, line %s, is %s, line %s", (named, stated, file, line) => {
  const located = locateFinding({ severity: 'low', message: 'Odd.', file: named, line: stated }, FILES);

  expect(located).toEqual({ severity: 'low', message: named && !file ? `${named}: Odd.` : 'Odd.', file, line });
});

test('a finding fails the review at its own severity and at any lower one', () => {
  const thresholds = ['critical', 'high', 'medium', 'low', 'info', 'never'];

  expect(thresholds.filter((failOn) => isAtOrAbove('medium', failOn))).toEqual(['medium', 'low', 'info']);
});

test('in SARIF, every result has a file and a line, and its text holds no link or placeholder', () => {
  const findings = [
    { severity: 'high', message: 'See [this](x) {0}', file: 'c:d/100%.js', line: null },
    { severity: 'info', message: 'No tests.', file: null, line: null },
  ];

  const [{ results, tool }] = sarifOf(findings, 'src/a.js', '1.0.0').runs;

  const at = (uri) => [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: 1 } } }];
  expect(results).toMatchObject([
    { level: 'error', message: { text: 'See \\[this\\](x) {{0}}' }, locations: at('c%3Ad/100%25.js') },
    { level: 'note', message: { text: 'About the change as a whole: No tests.' }, locations: at('src/a.js') },
  ]);
  expect(results.map(({ ruleIndex }) => tool.driver.rules[ruleIndex].id)).toEqual(['review/high', 'review/info']);
});
