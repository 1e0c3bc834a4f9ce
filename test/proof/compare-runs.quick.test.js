import { expect, test } from 'vitest';
import { stoppedEarly } from '../../src/checks/stopped-early.ts';
import { compareRuns } from '../../src/proof/compare-runs.ts';

const runOf = (...tests) => ({
  tests: { run: tests.length, failures: 0, errors: 0, skipped: 0 },
  names: { covers: 'all', tests },
});
const passing = (name) => ({ name, status: 'passed' });
const unloaded = (name) => ({ name, status: 'failed', isFile: true });

test.each([
  ['its own tests run', 'tests/test_hex.py', ['tests/test_hex.py::test_a', 'tests/test_b.py::test_b'], []],
  ["only another file's tests run", 'tests/test_hex.py', ['tests/test_b.py::test_b'], ['tests/test_hex.py']],
  ['new tests run, whose names have no file', 'test/hex.js', ['encodes'], []],
  ['no test runs', 'test/hex.js', [], ['test/hex.js']],
])('a file that did not load is missing or not, when %s', (_, file, names, missingFiles) => {
  expect(compareRuns([[runOf(unloaded(file)), runOf(...names.map(passing))]])).toMatchObject({ missingFiles });
});

test.each([
  ['mocha --bail test/', true],
  ['python -m pytest -xq', true],
  ['python -m unittest -f', true],
  ['go test -failfast ./...', true],
  ['cargo test', true],
  ['cargo test --no-fail-fast', false],
  ['jest --bail=0', false],
  ['pytest -q --exclude tests/fixtures', false],
  ['node --test', false],
])('`%s` stops at a failure: %s', (command, stops) => {
  expect(stoppedEarly({ check: { command, cwd: '.' }, run: { outputTail: '' } }, '/')).toBe(stops);
});
