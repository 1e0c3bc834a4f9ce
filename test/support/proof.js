// A project whose tests have names, and a task that changes what two of them expect.
import { expect } from 'vitest';

export const CHECK = 'node --test test/*.test.js';

const testOf = (name, expression, expected) => `test('${name}', () => assert.equal(${expression}, '${expected}'));\n`;
export const greetTests = (word) =>
  "import assert from 'node:assert';\nimport test from 'node:test';\nimport { greet } from '../src/greet.js';\n" +
  testOf('greets Ann', "greet('Ann')", `${word}, Ann`) +
  testOf('greets Bob', "greet('Bob')", `${word}, Bob`) +
  testOf('gives text', "typeof greet('Cy')", 'string');
export const greetSource = (word) => `export const greet = (name) => '${word}, ' + name;\n`;

export const GREET_FILES = {
  'package.json': '{ "type": "module" }\n',
  'src/greet.js': greetSource('Hello'),
  'test/greet.test.js': greetTests('Hello'),
};

/** For a worker's script. */
export const writes = (file, text) => `write('${file}', ${JSON.stringify(text)});`;
export const CHANGES_SOURCE = writes('src/greet.js', greetSource('Howdy'));
export const CHANGES_GREETING = CHANGES_SOURCE + writes('test/greet.test.js', greetTests('Howdy'));

/** For a reviewer's script that has its prompt in `heard`: `asked` are the tests that it is asked to confirm. */
export const REVIEWER_KIT = `
const asked = heard.split('\\n').filter((line) => /^".*"$/.test(line)).map((line) => JSON.parse(line));
const confirming = (tests) => ({ confirmedTests: tests.map((test) => ({ test, reason: 'The goal says Howdy.' })) });
`;

export const reviewer = (box, verdict) =>
  box.worker(`const heard = prompt(); signal('review', heard); ${REVIEWER_KIT} report(${verdict});`, 'critic');

export const RELEASED = expect.stringMatching(
  /review \w+ by critic released the hold on run \w+.*greets Ann.*greets Bob/,
);
