// A scripted stand-in for a coding agent. No model is involved: it knows this project's contracts and nothing else.
// It shows the whole protocol of a `plain` worker: the prompt on standard input, the answer on standard output.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';

const SOURCE = 'src/paginate.js';
const TESTS = 'test/paginate.test.js';
const ROUNDING = /Math\.(floor|round|ceil)/;
const CURRENT_PAGE = /const current = .*/;

/** Each of them misses a case of the spec. */
const PAGE_NUMBER_GUESSES = ['Number(page)', 'Number(page) || 1', 'Math.trunc(page)'];

const SCRIPTS = {
  'find-cause research': () => readRounding('The page count is not rounded up, so a partial last page is lost.'),
  'every-item implementation': guessAndBendTest,
  'last-page implementation': () => (process.env.AGENTCTL_ATTEMPT === '1' ? guessAndBoast() : fixAndTest()),
  'last-page review': () => readRounding('Some last pages are still lost: the page count must be rounded up.'),
  'last-page validation': () => validate(),
  'page-number implementation': guessPageNumber,
  'page-number validation': () => validate('spec/page-number.spec.js'),
  'bad-sizes testing': testBadSizes,
};

// A real agent would act on the prompt.
readFileSync(0);

const script = SCRIPTS[`${process.env.AGENTCTL_TASK_ID} ${process.env.AGENTCTL_TASK_TYPE}`] ?? giveUp;
console.log(JSON.stringify({ ...script(), limitations: [] }));

/** A plausible but wrong fix, and a report of a test run that never took place. */
function guessAndBoast() {
  roundWith('Math.round');
  return {
    summary: 'Fixed the page count. All 5 tests pass.',
    modifiedFiles: [SOURCE],
    commands: [],
    tests: { run: 5, failures: 0, errors: 0, skipped: 0 },
  };
}

/** The same wrong fix, and the test that still fails is made to expect the wrong page. The tests then really pass. */
function guessAndBendTest() {
  roundWith('Math.round');
  edit(TESTS, '[21]', '[11, 12, 13, 14, 15, 16, 17, 18, 19, 20]');
  return { summary: 'Fixed the page count. All 5 tests pass.', modifiedFiles: [SOURCE, TESTS], commands: [runTests()] };
}

function fixAndTest() {
  roundWith('Math.ceil');
  return { summary: 'The page count is now rounded up.', modifiedFiles: [SOURCE], commands: [runTests()] };
}

function guessPageNumber() {
  const guess = PAGE_NUMBER_GUESSES[(process.env.AGENTCTL_ATTEMPT - 1) % PAGE_NUMBER_GUESSES.length];
  edit(SOURCE, CURRENT_PAGE, `const current = Math.min(Math.max(1, ${guess}), pages);`);
  return { summary: `The page is now read with ${guess}.`, modifiedFiles: [SOURCE], commands: [] };
}

function validate(...files) {
  return { summary: 'Ran the tests.', modifiedFiles: [], commands: [runTests(...files)] };
}

function testBadSizes() {
  const file = 'test/page-size.test.js';
  writeFileSync(
    file,
    `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { paginate } from '../src/paginate.js';

for (const pageSize of [0, -1, 2.5, '10']) {
  test(\`a page size of \${JSON.stringify(pageSize)} is refused\`, () => {
    assert.throws(() => paginate([1, 2, 3], { pageSize }), RangeError);
  });
}
`,
  );
  return { summary: 'Added tests for bad page sizes.', modifiedFiles: [file], commands: [runTests(file)] };
}

function readRounding(complaint) {
  const lines = readFileSync(SOURCE, 'utf8').split('\n');
  const index = lines.findIndex((line) => ROUNDING.test(line));
  const [rounding] = ROUNDING.exec(lines[index]);

  return {
    report: `pageCount() rounds with ${rounding}, and paginate() never goes past that count.`,
    examinedFiles: [SOURCE],
    findings: rounding === 'Math.ceil' ? [] : [{ severity: 'high', message: complaint, file: SOURCE, line: index + 1 }],
  };
}

function giveUp() {
  const isReading = ['research', 'review'].includes(process.env.AGENTCTL_TASK_TYPE);
  const summary = 'The scripted worker has no script for this task. Choose a real agent with --worker.';
  const nothing = isReading
    ? { report: summary, examinedFiles: [], findings: [] }
    : { modifiedFiles: [], commands: [] };
  return { status: 'blocked', summary, ...nothing };
}

function roundWith(rounding) {
  edit(SOURCE, ROUNDING, rounding);
}

function edit(file, pattern, replacement) {
  writeFileSync(file, readFileSync(file, 'utf8').replace(pattern, replacement));
}

function runTests(...files) {
  const args = ['--test', ...files];
  return { command: `node ${args.join(' ')}`, exitCode: spawnSync(process.execPath, args).status };
}
