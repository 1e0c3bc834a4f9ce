import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { isTestCommand } from '../../src/checks/is-test-command.ts';
import { runCheck } from '../../src/checks/run-check.ts';
import { scratch } from '../contract/scratch.js';
import { all, failures, NONE } from '../runners/cases.js';
import { described } from '../runners/describe.js';
import { SLOW_CASES } from '../runners/slow-cases.js';

/** Runs a check whose program prints and writes what it is given. `env` is what the program was started with. */
async function replay({ command = './check.sh', stdout = '', stderr = '', reports = {}, exitCode = 0, ...options }) {
  const { root = scratch(options.files), junit = [], env = {}, asksForNames = true } = options;
  let started;
  const launch = async (program) => {
    started = program;
    program.onOutput('stdout', stdout);
    program.onOutput('stderr', stderr);
    for (const [file, text] of Object.entries(reports)) {
      fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
      fs.writeFileSync(path.join(root, file), text);
    }
    return { exitCode, signal: null, stoppedBy: null, startError: null, durationMs: 1 };
  };
  const check = { command, cwd: '.', timeoutSeconds: null, junit };
  return {
    ...(await runCheck(check, { root, env, defaultTimeoutSeconds: 1, launch, asksForNames })),
    env: started.env,
  };
}

const read = async (run) => described(await replay(run));
const tap = (lines, tests, failed = 0) => `TAP version 13\n${lines}\n1..${tests}\n# tests ${tests}\n# fail ${failed}\n`;

test.each(Object.entries(SLOW_CASES))('the recorded run "%s" gives its tests', async (name, row) => {
  const [files, command, counts, names, { before } = {}] = row;
  const recording = JSON.parse(fs.readFileSync(new URL(`../runners/recorded/${name}.json`, import.meta.url), 'utf8'));
  const written = Object.entries(recording.reports).map(([file, lines]) => [file, lines.join('\n')]);
  const [stdout, stderr] = [recording.stdout.join('\n'), recording.stderr.join('\n')];

  for (const typed of [command, './check.sh']) {
    const root = scratch({ ...files, ...Object.fromEntries(before ? written : []) });
    const reports = Object.fromEntries(before ? [] : written);
    expect(await read({ command: typed, root, stdout, stderr, reports })).toEqual([counts, names]);
  }
});

describe('`dotnet test` with Microsoft.Testing.Platform', () => {
  const command = 'dotnet test';
  const program = '/project/bin/Debug/net10.0/Sums.dll (net10.0|x64)';
  const notPassed = `Running tests from ${program}
skipped Sums.Math.Overflow
  not yet
failed Sums.Math.Divides(a: 1) (1s 20ms)
  total: 9
  from ${program}
failed to connect, trying again
`;
  const summary = (verdict, [total, failed, skipped], between = '') =>
    `\nTest run summary: ${verdict}\n${between}  total: ${total}\n  failed: ${failed}\n` +
    `  succeeded: ${total - failed - skipped}\n  skipped: ${skipped}\n  duration: 2s 5ms\n`;
  const DIVIDES = 'failed Sums.Math.Divides(a: 1)';

  test('gives counts and failures, and every name with detailed output', async () => {
    const stdout = notPassed + summary('Failed!', [3, 1, 1], `  ${program} failed with 1 error(s) (1s 9ms)\n\n`);

    expect(await read({ command, stdout })).toEqual([[3, 1, 0, 1], failures(DIVIDES)]);
    expect(await read({ command, stdout: `passed Adds (1,2) (0ms)\n${stdout}` })).toEqual([
      [3, 1, 0, 1],
      all(DIVIDES, 'passed Adds (1,2)', 'skipped Sums.Math.Overflow'),
    ]);
  });

  test('adds up the summaries of several programs, and counts none where none ran', async () => {
    const stdout = summary(`Passed! - ${program}`, [2, 0, 0]) + summary(`Passed! - ${program}`, [4, 0, 1]);

    expect((await read({ stdout }))[0]).toEqual([6, 0, 0, 1]);
    expect(await read({ command, stdout: summary('Zero tests ran', [0, 0, 0], '  error: 1\n\n') })).toEqual([
      NONE,
      all(),
    ]);
  });
});

test("`dotnet test` with VSTest is read past what xUnit's and NUnit's adapters print", async () => {
  const stdout = `NUnit Adapter 4.5.0.0: Test execution complete
  Passed Adds("",2) [< 1 ms]
  Skipped Overflow [< 1 ms]
[xUnit.net 00:00:00.50]     Sums.Math.Divides [FAIL]
  Failed Sums.Math.Divides [1 m 7 s]
  Error Message:
   Assert.Equal() Failure

Total tests: 3
     Passed: 1
     Failed: 1
    Skipped: 1
 Total time: 9,2968 Seconds
`;
  expect(await read({ command: 'dotnet test', stdout })).toEqual([
    [3, 1, 0, 1],
    all('passed Adds("",2)', 'skipped Overflow', 'failed Sums.Math.Divides'),
  ]);
});

describe('names', () => {
  test('are dropped when they leave out a counted failure, and kept for the failures when they leave out a pass', async () => {
    expect(await read({ stdout: tap('ok 1 - a', 2, 1) })).toEqual([[2, 1, 0, 0], null]);
    expect(await read({ stdout: tap('not ok 1 - a\nok 2 - b', 3, 1) })).toEqual([[3, 1, 0, 0], failures('failed a')]);
  });

  test('of two runners cover no more than those of either', async () => {
    const stdout = tap('ok 1 - a', 1);
    expect(await read({ stdout: stdout + stdout })).toEqual([[2, 0, 0, 0], all('passed a', 'passed a')]);
    expect(await read({ stdout, stderr: 'Tests: 2 passed, 2 total' })).toEqual([[3, 0, 0, 0], failures('passed a')]);
    expect(await read({ stdout, stderr: '2 examples, 0 failures' })).toEqual([[3, 0, 0, 0], null]);
  });

  test('give way to counts beyond 100,000', async () => {
    const run = (count) => replay({ stdout: tap('ok 1 - a\n'.repeat(count), count) });
    expect((await run(100_000)).names.tests).toHaveLength(100_000);
    expect(await run(100_001)).toMatchObject({ tests: { run: 100_001 }, names: null });
  });

  test('come from a JUnit report before the output, without the root or entities', async () => {
    const root = scratch();
    const xml = `<testsuites name="all"><testsuite name="${root}/a.js">
      <testcase classname="A" name="1 &lt; 2 &#x26; &#233;&other;"/><testcase name="again"><flakyFailure/></testcase>
      </testsuite><testsuite name="B" errors="1"/></testsuites>`;
    expect(await read({ root, stdout: tap('ok 1 - a', 1), reports: { 'r.xml': xml }, junit: ['r.xml'] })).toEqual([
      [2, 0, 1, 0],
      { covers: 'failures', tests: ['failed file B', 'flaky a.js > again'] },
    ]);
  });

  test('of Mocha are not changed by an object or a stack that a test prints', async () => {
    const printed = '{\n  a: 1,\n  b: 2\n}\nError: x\n    at f (a.js:1:2)';
    const stdout = `> mocha\n  built\n\n\n  math\n    ✔ adds\n${printed}\n    ✔ halves\n\n\n  2 passing (1ms)\n`;
    expect(await read({ stdout })).toEqual([[2, 0, 0, 0], all('passed math > adds', 'passed math > halves')]);
  });

  test('of Cargo cover only failures when a program with its own harness leaves their programs in doubt', async () => {
    const stderr = ['a', 'b'].map(
      (name) => `     Running tests/${name}.rs (target/debug/deps/${name}-0123456789abcdef)\n`,
    );
    const stdout = 'running 1 test\ntest works ... ok\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured\n';
    expect(await read({ stdout, stderr: stderr[1] })).toEqual([[1, 0, 0, 0], all('passed b > works')]);
    expect(await read({ stdout, stderr: stderr.join('') })).toEqual([[1, 0, 0, 0], failures()]);
  });
});

describe('what a passing test prints', () => {
  const stdout = '2 failed in 0.1s\n✔ a (1ms)\nℹ tests 1\nℹ suites 0\nℹ fail 0\nℹ duration_ms 1.5\n';

  test('is not counted if the command can start no other runner', async () => {
    const files = { 'package.json': '{"scripts":{"pretest":"tsc","test":"node --test"}}' };
    expect(await read({ command: 'npm test', files, stdout })).toEqual([[1, 0, 0, 0], all('passed a')]);
    expect(await read({ command: 'npm test && ./more.sh', files, stdout })).toEqual([[3, 2, 0, 0], null]);
  });

  test('is not counted where the runner marks it', async () => {
    expect((await read({ stdout: tap('# tests 9\n# fail 9\nok 1 - a', 1) }))[0]).toEqual([1, 0, 0, 0]);
    const vitest = 'stdout | a.test.js > a\n2 failed in 0.1s\n\n      Tests  1 passed (1)\n';
    expect((await read({ stdout: vitest }))[0]).toEqual([1, 0, 0, 0]);
  });
});

describe("Gradle's earlier reports", () => {
  const report = (name) => `<testsuite name="${name}"><testcase classname="${name}" name="works"/></testsuite>`;
  const at = (project) => `${project}/build/test-results/test/TEST-A.xml`;
  const files = { 'settings.gradle': '', [at('libs/a')]: report('A'), [at('b')]: report('B') };

  test('count only for tasks that are up to date', async () => {
    const stdout = '> Task :libs:a:test UP-TO-DATE\n> Task :b:testClasses UP-TO-DATE\n> Task :b:test SKIPPED\n';
    expect(await read({ files, stdout })).toEqual([[1, 0, 0, 0], all('passed A > works')]);
    expect(await read({ files, stdout: '> Task :b:test SKIPPED\n' })).toEqual([NONE, null]);
  });

  test('leave the count unknown when a quiet build does not say which those are', async () => {
    expect(await read({ command: 'gradle -q test', files, reports: { [at('b')]: report('C') } })).toEqual([null, null]);
  });
});

describe('asking for names', () => {
  test("adds to the user's own settings, and only when it is wanted", async () => {
    const env = { PYTEST_ADDOPTS: '-x', GOFLAGS: '-race', VSTestVerbosity: 'quiet' };
    const asked = { ...env, PYTEST_ADDOPTS: '-x -v -o verbosity_test_cases=1', GOFLAGS: '-race -v' };
    expect((await replay({ env })).env).toEqual(asked);
    expect((await replay({ env, asksForNames: false })).env).toEqual(env);
  });

  test('keeps the flags that Go has saved, and a default in a Makefile', async () => {
    const GOENV = path.join(scratch({ env: 'GOPROXY=off\nGOFLAGS=-tags=slow\n' }), 'env');
    expect((await replay({ env: { GOENV } })).env.GOFLAGS).toBe('-tags=slow -v');
    expect((await replay({ files: { Makefile: 'GOFLAGS ?= -tags=slow\n' } })).env).not.toHaveProperty('GOFLAGS');
  });
});

test.each([
  ['npm test', true],
  ['pnpm run all', true],
  ['npm --prefix web t', true],
  ['cd web && yarn test', true],
  ['CI=1 npx -y vitest run', true],
  ['node --import tsx --test', true],
  ['node node_modules/jest/bin/jest.js', true],
  ['uv run python -m pytest -q', true],
  ['.venv/bin/python3 -m unittest discover', true],
  ['cargo +nightly test', true],
  ['sh ./mvnw -B verify', true],
  ['./gradlew :app:test', true],
  ['bun test', true],
  ['npm run lint', false],
  ['npm run loop', false],
  ['npm install jest', false],
  ['npm --prefix broken test', false],
  ['node test.js', false],
  ['grep pytest README.md', false],
  ['go vet ./...', false],
  ['mvn compile', false],
  ['make test', false],
  ['echo "unclosed', false],
])('whether `%s` starts a known test runner: %s', (command, expected) => {
  const scripts = { test: 'npm run unit', unit: 'c8 mocha', all: 'run-s lint un*', lint: 'tsc', loop: 'npm run loop' };
  const root = scratch({
    'package.json': `\uFEFF${JSON.stringify({ scripts })}`,
    'web/package.json': '{"scripts":{"test":"cross-env A=1 jest"}}',
    'broken/package.json': '[',
  });
  expect(isTestCommand({ command, cwd: '.' }, root)).toBe(expected);
});
