import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { runCheck } from '../../src/checks/run-check.ts';
import { splitScript } from '../../src/shell/lines.ts';
import { supervise } from '../../src/system/processes/supervise.ts';
import { codesOf, scratch } from '../contract/scratch.js';

function run(command, { files, root = scratch(files), env = process.env, ...check } = {}) {
  const supervision = {
    mark: `AGENTCTL_TEST_${randomUUID().replaceAll('-', '')}`,
    graceSeconds: 2,
    spoolFolder: scratch(),
    cancel: new AbortController().signal,
  };
  return runCheck(
    { command, cwd: '.', timeoutSeconds: null, junit: [], ...check },
    { root, env, defaultTimeoutSeconds: 60, launch: (program) => supervise(program, supervision) },
  );
}

test('a check runs in its folder, and reports how it ended', async () => {
  expect(await run('cat a', { files: { 'web/a': 'hello' }, cwd: 'web' })).toEqual({
    command: 'cat a',
    cwd: 'web',
    exitCode: 0,
    durationMs: expect.any(Number),
    outputTail: 'hello',
    tests: null,
    names: null,
    failure: null,
    warnings: [],
  });
  expect((await run('exit 3')).failure).toEqual({ code: 'CHECK_FAILED', reason: 'exited with 3' });
});

test('a missing folder fails the check', async () => {
  expect(await run('true', { cwd: 'gone' })).toMatchObject({ exitCode: null, failure: { code: 'CHECK_FAILED' } });
});

test('a timeout fails even when the check then exits with 0', async () => {
  const outcome = await run("trap 'exit 0' TERM; while :; do sleep 0.1; done", { timeoutSeconds: 1 });
  expect(outcome).toMatchObject({ exitCode: null, failure: { code: 'CHECK_FAILED', reason: 'timed out after 1 s' } });
});

test('long output leaves a short, printable tail, and its summary is still counted', async () => {
  const script = "console.log('3 passed, 0 failed\\n' + 'x'.repeat(5e6) + '\\x1b[31mend\\x1b[0m\\b')";
  const outcome = await run('node a.js', { files: { 'a.js': script } });
  expect(outcome).toMatchObject({ outputTail: `${'x'.repeat(1997)}end`, tests: { run: 3 } });
});

describe.each([
  ['bash', process.env],
  ['sh', { PATH: '/nowhere' }],
])('under %s', (_, env) => {
  test.each([
    'false',
    'false && true',
    '! true',
    'false &&\n  true # why',
    'false | false',
    'if true; then\n  false && true\n  echo inner\nfi',
    'for a in 1 2; do\n  ! true\ndone',
    "false && read a <<'EOF'\nit's && so\nEOF",
  ])('a script stops at %j', async (line) => {
    expect(await run(`echo before\n${line}\necho after`, { env })).toMatchObject({ exitCode: 1, outputTail: 'before' });
  });

  test.each([
    ['cd web && true\nread a < a\necho $a', 'inside'],
    ['false && true || echo handled\n! false', 'handled'],
    ['if false && true\nthen\n  echo no\nelse\n  echo yes\nfi', 'yes'],
    ['f() {\n  false && true\n}\nif f; then echo no; else echo yes; fi', 'yes'],
    ['case a in\n  a) true && echo yes ;;\n  b) true\nesac', 'yes'],
    ['true && echo "a && $(echo "it\'s")\nb"\necho c', "a && it's\nb\nc"],
    ['echo "$(true # it\'s\n)a" && true\necho b', 'a\nb'],
    ['set +e\nfalse && true\necho $?', '1'],
  ])('the script %j keeps its meaning', async (script, outputTail) => {
    expect(await run(script, { env, files: { 'web/a': 'inside\n' } })).toMatchObject({ failure: null, outputTail });
  });

  test.each([
    ['no-such-program --version', 'CHECK_SETUP'],
    ['true\nA=1 /no/such/program\ntrue', 'CHECK_SETUP'],
    ['./run-tests.sh', 'CHECK_FAILED'],
    ['/bin/sh inner.sh no-such-program', 'CHECK_FAILED'],
    ['. ./inner.sh', 'CHECK_FAILED'],
    ['read a < /no/such/file', 'CHECK_FAILED'],
    ['exit 127', 'CHECK_FAILED'],
  ])('%j is %s', async (command, code) => {
    expect((await run(command, { env, files: { 'inner.sh': 'no-such-program' } })).failure.code).toBe(code);
  });
});

test("a program missing from the workspace is the work's fault, even by its absolute path", async () => {
  const root = scratch();
  expect((await run(`${root}/run-tests.sh`, { root })).failure.code).toBe('CHECK_FAILED');
});

test('a shift in arithmetic is no here-document, so the lines after it can fail the check', async () => {
  expect(await run('(( 1 << width ))\nfalse && true\necho after')).toMatchObject({ exitCode: 1, outputTail: '' });
});

test('splitting a script loses nothing', () => {
  const script = fc.string({ unit: fc.constantFrom(...'\n\\\'"`#|() a}', '&&', '$(', '${', '<<a'), maxLength: 30 });
  const rejoined = (text) => splitScript(text).reduce((whole, line) => whole + line.source, '');
  fc.assert(
    fc.property(script, (text) => rejoined(text) === text),
    { seed: 5, numRuns: 2000 },
  );
});

describe('test counts', () => {
  const PASSING = '<testsuite tests="2"><testcase name="a"/><testcase name="b"><skipped/></testcase></testsuite>';
  const FAILING = `<?xml version="1.0"?><testsuites><testsuite><testcase><failure/></testcase>
    <testsuite><testcase><error>x</error></testcase></testsuite></testsuite></testsuites>`;
  const report = (xml, junit = ['out/*.xml']) =>
    run('cp source out/r.xml', { files: { source: xml, 'out/stale.xml': FAILING }, junit });

  test.each(['out/*.xml', 'out/r.xml', 'out'])('come from the reports newly written to %s', async (entry) => {
    const tests = { run: 2, failures: 0, errors: 0, skipped: 1 };
    expect(await report(PASSING, [entry])).toMatchObject({ failure: null, tests, warnings: [] });
  });

  test.each([
    [FAILING, /2 failed tests/],
    ['<testsuite tests="1" errors="1"><testcase/></testsuite>', /1 failed test/],
    [PASSING.slice(0, -12), /cut short/],
    ['', /cut short/],
  ])('the report %j fails a check that exits with 0', async (xml, cause) => {
    const failure = { code: 'CHECK_FAILED', reason: expect.stringMatching(cause) };
    expect(await report(xml)).toMatchObject({ exitCode: 0, failure });
  });

  test('a report that was not written is a warning', async () => {
    const outcome = await run('true', { files: { 'r.xml': FAILING }, junit: ['r.xml'] });
    expect(outcome).toMatchObject({ failure: null, tests: null, warnings: [{ code: 'JUNIT_MISSING' }] });
  });

  test("Maven's reports are found without being named", async () => {
    const mvnw = 'mkdir -p m/target/surefire-reports; cp source m/target/surefire-reports/TEST-A.xml';
    expect((await run('sh mvnw test', { files: { mvnw, source: FAILING } })).tests).toMatchObject({
      run: 2,
      errors: 1,
    });
  });

  test.each(['tap', 'spec', 'junit'])('come from the real node:test with its %s reporter', async (reporter) => {
    const source = `import test from 'node:test';
      test('a', () => {}); test('b', () => { throw 1 }); test.skip('c'); test.todo('d', () => { throw 1 });`;
    const root = scratch({ 'a.test.mjs': source });

    const command = `node --test --test-reporter=${reporter} | tee r.xml`;
    const outcome = await run(command, { root, junit: reporter === 'junit' ? ['r.xml'] : [] });

    expect(outcome.tests, fs.readFileSync(path.join(root, 'r.xml'), 'utf8')).toEqual({
      run: 4,
      failures: 1,
      errors: 0,
      skipped: 2,
    });
    expect(outcome.failure === null).toBe(reporter !== 'junit');
    expect(codesOf(outcome.warnings)).toEqual(reporter === 'junit' ? [] : ['TESTS_FAILED_BUT_EXIT_ZERO']);
  });
});

test('a here-document that mentions many substitutions is not taken apart', async () => {
  const body = `${'Write ${ to open one.\n'.repeat(50)}a && b\nThe end.`;

  const { exitCode, outputTail } = await run(`cat <<'END'\n${body}\nEND\ntrue`);

  expect([exitCode, outputTail]).toEqual([0, body]);
});
