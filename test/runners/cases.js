import { cargo, ctest, go } from './projects/compiled.js';
import * as js from './projects/javascript.js';
import { pytest, unittest } from './projects/python.js';

/*
 * A case is a project, a command, the counts (run, failures, errors, skipped) and the names. A name starts with its
 * status, and with "file" if it stands for one. `all` and `failures` say what the names cover.
 */
export const all = (...tests) => ({ covers: 'all', tests: tests.flat().sort() });
export const failures = (...tests) => ({ covers: 'failures', tests: tests.flat().sort() });
export const NONE = [0, 0, 0, 0];

/** The tests that the JavaScript projects share. */
const math = (file = '') => [
  `passed ${file}math > adds`,
  `failed ${file}math > divides`,
  `skipped ${file}math > large numbers > overflow`,
  `passed ${file}math > large numbers > take time`,
  `passed ${file}stands alone # (1)`,
];
const both = (suffix = 'test.mjs') => [...math(`test/math.${suffix} > `), `passed test/other.${suffix} > works`];
const DIVIDES = 'failed test/math.test.mjs > math > divides';
const UNLOADED = 'failed file broken/load.test.mjs';

const NODE = [
  ...math(),
  ...['passed works', 'passed parent > child', 'skipped unfinished', 'passed hooked > passes', 'failed file hooked'],
  ...[`passed ${'x'.repeat(2000)}`, UNLOADED, 'passed file broken/empty.test.mjs', 'failed file throws'],
];
/** The Node that runs these tests, and the newer one that is installed for them. */
const NODES = ['"$OWN_NODE"', 'node'].flatMap((node) => [
  [js.node, `${node} --test --test-reporter=tap`, [13, 2, 0, 2], all(NODE, 'passed parent')],
  [js.node, `${node} --test --test-reporter=spec`, [13, 2, 0, 2], all(NODE)],
  [js.node, `${node} --test --test-reporter=junit test/*`, [6, 1, 0, 1], null],
  [js.node, `${node} --test --test-reporter=junit test/* > report.xml`, [6, 1, 0, 1], all(math(), 'passed works')],
  [js.node, `mkdir none && cd none && ${node} --test`, NONE, all()],
]);

const PYTEST_FAILURES = ['test_divides', 'test_parses[a - b]', 'test_cleans_up'].map(
  (id) => `failed test_math.py::${id}`,
);
const PYTEST = all(
  PYTEST_FAILURES,
  ['passed test_math.py::test_adds', 'passed test_math.py::test_parses[c] PASSED]', 'passed test_other.py::test_works'],
  ['skipped test_math.py::TestLarge::test_overflow', 'skipped test_math.py::TestLarge::test_known'],
);
const UNITTEST_FAILURES = [
  'failed file test_broken',
  'failed file test_math.Prepared',
  'failed test_math.Math > test_rows',
];

const inGo = (...tests) => tests.map((test) => test.replace('@', 'example.test/m/'));
const GO = all(
  inGo('passed @sums > TestAdds', 'failed @sums > TestDivides', 'skipped @sums > TestOverflow'),
  inGo('passed @sums > TestDivides/by_one', 'failed @sums > TestDivides/by_zero', 'passed @other > TestWorks'),
  inGo('failed file @broken', 'failed @exits > TestExits'),
);
const CMAKE = 'cmake -S . -B build && ctest --test-dir build';

export const CASES = [
  ...NODES,

  [js.jest, 'jest --verbose', [6, 1, 0, 1], all(both('test.js'), 'failed file broken/load.test.js')],
  [js.jest, 'jest --colors test/', [6, 1, 0, 1], failures('failed test/math.test.js > math > divides')],
  [js.jest, 'jest other', [1, 0, 0, 0], all('passed test/other.test.js > works')],
  [js.jest, 'jest test/ -t "adds|works"', [6, 0, 0, 4], failures()],
  [js.jest, 'jest --passWithNoTests none', NONE, all()],

  [js.vitest, 'vitest run --reporter=verbose', [6, 1, 0, 1], all(both(), UNLOADED)],
  [js.vitest, 'vitest run', [6, 1, 0, 1], failures(DIVIDES, UNLOADED)],
  [js.vitest, 'vitest run test/ --reporter=junit --outputFile=report.xml', [6, 1, 0, 1], all(both())],
  [js.vitest, 'vitest run --passWithNoTests none', NONE, all()],

  [js.mocha, 'mocha', [6, 1, 0, 1], all(math(), 'passed works')],
  [js.mocha, 'mocha --reporter dot', [6, 1, 0, 1], failures('failed math > divides')],
  [js.mocha, 'mocha --grep none', NONE, all()],

  [js.ava, 'ava', [8, 2, 1, 3], null],
  [js.ava, 'ava test/other*', [1, 0, 0, 0], null],
  [js.ava, 'ava none', NONE, null],
  [js.bun, 'bun test', [7, 2, 0, 1], all(both(), UNLOADED)],
  [js.bun, 'FORCE_COLOR=1 bun test test/', [6, 1, 0, 1], all(both())],
  [js.bun, 'bun test none', NONE, all()],
  [js.jasmine, 'jasmine test/*', [6, 1, 0, 1], null],
  [js.jasmine, 'jasmine none', NONE, null],
  [
    js.playwright,
    'playwright test test/ more/ --retries=1',
    [7, 1, 0, 1],
    all(both(), 'flaky more/retry.test.mjs > works'),
  ],
  [js.playwright, 'playwright test test/ --reporter=dot', [6, 1, 0, 1], failures(DIVIDES)],
  [js.playwright, 'playwright test none', NONE, all()],

  ...['pytest', 'pytest -q', 'pytest -rA --color=yes', 'pytest -n 2'].map((command) => [
    pytest,
    command,
    [8, 2, 1, 2],
    PYTEST,
  ]),
  [
    pytest,
    'pytest -s -k "adds or works"',
    [2, 0, 0, 0],
    all('passed test_math.py::test_adds', 'passed test_other.py::test_works'),
  ],
  [pytest, 'pytest -k "not cleans"', [7, 2, 0, 2], failures(PYTEST_FAILURES.slice(0, 2)), { asksForNames: false }],
  [pytest, 'pytest more/broken.py', [1, 0, 1, 0], all('failed file more/broken.py')],
  [pytest, 'pytest more/broken.py --junitxml=report.xml', [1, 0, 1, 0], all('failed file more.broken')],
  [pytest, 'pytest more/optional.py test_other.py', [2, 0, 0, 1], all('passed test_other.py::test_works')],
  [pytest, 'pytest more/retry.py --reruns 1', [1, 0, 0, 0], all('flaky more/retry.py::test_retries')],
  [pytest, 'pytest more/subtests.py', [1, 1, 0, 0], all('failed more/subtests.py::test_rows')],
  [pytest, 'pytest -k none', NONE, all()],

  [
    unittest,
    'python -m unittest -v',
    [7, 1, 2, 2],
    all(
      UNITTEST_FAILURES,
      ['passed test_math.Math > test_adds', 'passed test_math.Math > test_described'],
      ['skipped test_math.Math > test_overflow', 'skipped test_math.Math > test_known'],
    ),
  ],
  [unittest, 'python -m unittest', [7, 1, 2, 2], failures(UNITTEST_FAILURES)],
  [unittest, 'python -m unittest discover -s empty', NONE, all()],

  [go, 'go test ./...', [7, 3, 0, 1], GO],
  [go, 'go test -json ./...', [7, 3, 0, 1], GO],
  [go, 'go test ./...', null, null, { asksForNames: false }],
  [
    go,
    'go test ./other',
    [1, 0, 0, 0],
    all(inGo('passed @other > TestWorks')),
    { before: 'go test ./other', prints: '(cached)' },
  ],
  [go, 'go test ./untested ./other -run None', NONE, all()],

  [
    cargo,
    'cargo test --offline --no-fail-fast',
    [6, 1, 0, 1],
    all(
      ['passed sums > tests::adds', 'failed sums > tests::divides', 'skipped sums > tests::overflow'],
      ['passed sums > tests::panics', 'passed other > works', 'passed src/lib.rs - one'],
    ),
  ],
  [cargo, 'cargo test --offline --lib -q', [4, 1, 0, 1], failures('failed tests::divides')],

  [
    ctest,
    `${CMAKE} --output-on-failure --repeat until-pass:2`,
    [6, 2, 0, 2],
    all(
      'passed adds',
      'failed divides by 0',
      'skipped overflow',
      'skipped disabled',
      'failed missing',
      'flaky second.try',
    ),
  ],
  [ctest, `${CMAKE} -R none`, NONE, all()],
];
