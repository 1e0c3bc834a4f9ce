import fs from 'node:fs';
import path from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { prove } from '../../dist/index.js';
import { codesOf, isAlive, sandbox } from '../support/sandbox.js';
import { branch, CONFIG, configured, TESTS } from './branch.js';
import { HEADER, RIGHT, SUM_TESTS, WRONG } from './project.js';

afterEach(() => vi.unstubAllEnvs());

const FIXED = { 'src/sum.js': RIGHT };
const BENT = { [TESTS]: SUM_TESTS.replace('5)', '-1)') };

/** Every file below a folder, with the time at which it last changed. */
const stampsIn = (folder) =>
  fs.readdirSync(folder, { recursive: true }).map((file) => [file, fs.lstatSync(path.join(folder, file)).ctimeMs]);

describe('the verdict', () => {
  test('commits, edits and new files are proved in two runs, and nothing is left behind', async () => {
    const box = branch({ 'README.md': 'Sums\n' });
    box.write('src/add.js', RIGHT);
    box.write('src/sum.js', "export * from './add.js';\n");
    const before = stampsIn(box.repo);

    const result = await box.json(['prove']);

    const { verdict, fixed, broken, missing, added, reasons } = result;
    expect(result.proof).toMatchObject({ verdict, fixed, broken, missing, added, reasons });
    expect(result).toMatchObject({
      exit: 0,
      verdict: 'proved',
      fixed: [expect.stringContaining('adds')],
      base: 'main',
      mergeBase: box.git('rev-parse', 'main'),
      changedFiles: ['README.md', 'src/add.js', 'src/sum.js'],
      commands: [{ exitCode: 0, failure: null }],
      warnings: [],
    });
    expect(box.checkRuns()).toEqual(['clean', 'clean']);
    expect(stampsIn(box.repo)).toEqual(before);
    expect([fs.existsSync(box.home), fs.readdirSync(box.env.TMPDIR)]).toEqual([false, []]);
  });

  test('a bent test is held beside its diff, and --changes-tests releases it from any folder', async () => {
    const box = branch(BENT);
    const inTests = { cwd: box.path('test') };

    const held = await box.cli(['prove'], inTests);
    expect(held.code).toBe(3);
    expect(held.stdout).toMatch(/test\/sum.test.js\n {2}no longer passes: .*adds\n@@.*\+test\('adds', .* -1\)/s);
    expect(held.stdout).toMatch(/--changes-tests\s+sum.test.js/);
    expect(held.stderr).toContain('The old tests on the new code');

    const released = await box.json(['prove', '--changes-tests', 'sum.test.js', 'other.js'], inTests);
    expect([released.exit, codesOf(released.warnings)]).toEqual([0, ['CHANGES_TESTS_UNUSED']]);
  });

  test('a test that was only renamed is not said to fail', async () => {
    const box = branch({ [TESTS]: BENT[TESTS].replace("'doubles'", "'multiplies by two'") });

    expect((await box.cli(['prove'])).stdout).toMatch(/no longer passes: .*adds\n {2}no longer runs: .*doubles\n@@/);
    expect((await box.cli(['prove', '--markdown'])).stdout).toMatch(
      /no longer pass:\n\n- `.*adds`\n\nOld tests that no longer run:\n\n- `.*doubles`/,
    );
  });

  test('a check that cannot run is held, with advice that fits the cause', async () => {
    const box = branch(FIXED, { [TESTS]: `import 'left-pad';\n${SUM_TESTS}` });
    const heldFor = (advice) => ({ exit: 3, reasons: [{ code: 'UNPROVED', message: expect.stringMatching(advice) }] });

    expect(await box.json(['prove'])).toMatchObject(heldFor(/left-pad.*Install the project's dependencies/));
    expect(await box.json(['prove', '--verify', 'no-such-runner test'])).toMatchObject(
      heldFor(/no-such-runner.*Install that first, or name other checks/),
    );
  });

  test('--known-failures excuses only what failed on the old code', async () => {
    const box = branch({ 'README.md': 'Sums\n' });
    const args = ['prove', '--known-failures', 'adds', 'doubles'];
    expect(await box.json(['prove'])).toMatchObject({
      exit: 1,
      reasons: [{ message: expect.stringMatching(/failed before/) }],
    });
    expect((await box.json(args)).exit).toBe(0);

    box.write('src/sum.js', WRONG.replace('* 2', '* 3'));
    expect(await box.json(args)).toMatchObject({ exit: 1, broken: [expect.stringContaining('doubles')] });
  });

  test('a test that fails and then passes is held as flaky', async () => {
    const runs = "fs.readFileSync(process.env.SIGNALS + '/runs', 'utf8').split('\\n').length - 1";
    const flaky = `${HEADER}import fs from 'node:fs';\ntest('wavers', () => assert.notEqual(${runs}, 2));\n`;
    const { exit, proof } = await branch(FIXED, { 'test/flaky.test.js': flaky }).json(['prove']);

    expect([exit, codesOf(proof.reasons), proof.flaky]).toEqual([3, ['UNPROVED'], [expect.stringContaining('wavers')]]);
  });

  test.each([
    ['a program', 'no-such-runner', {}, /needs "no-such-runner"/],
    ['a package', 'node --test', { [TESTS]: `import 'left-pad';\n${SUM_TESTS}` }, /left-pad/],
  ])('checks that lack %s on both sides are unproved', async (_, check, files, cause) => {
    const { exit, reasons } = await branch(FIXED, files).json(['prove', '--verify', check]);

    expect([exit, codesOf(reasons)]).toEqual([3, ['UNPROVED']]);
    expect(reasons[0].message).toMatch(cause);
  });

  test('a check that is no test runner and fails on both sides fails, within its time limit and redacted', async () => {
    const box = branch(FIXED, { [CONFIG]: '{ "checkTimeoutSeconds": 1 }' });
    box.write('.env', 'API_TOKEN=from-the-file-123\n');
    const env = { DEPLOY_TOKEN: 'from-the-environment-123' };
    const { exit, commands } = await box.json(['prove', '--verify', 'cat .env; echo $DEPLOY_TOKEN; sleep 60'], { env });

    expect(exit).toBe(1);
    expect(commands[0].outputTail.trim()).toBe('API_TOKEN=[REDACTED]\n[REDACTED]');
    expect(commands[0].failure).toMatch(/timed out/);
  });
});

describe('the rules', () => {
  test("are the merge base's, whatever the branch configures", async () => {
    const own = { verify: ['true'], ignore: ['test/**'], knownFailures: ['adds'] };
    const box = branch({ ...BENT, [CONFIG]: JSON.stringify(own) }, configured({ proof: false }));
    const { exit, reasons, warnings } = await box.json(['prove']);

    expect([exit, codesOf(reasons)]).toEqual([3, ['TESTS_WEAKENED']]);
    expect(codesOf(warnings)).toEqual(['CHECKS_FROM_BASE', 'CONFIG_FROM_BASE']);
  });

  test('a test that the branch has git ignore still counts', async () => {
    const box = branch({ '.gitignore': 'test/\n' });
    box.git('rm', '-r', '--cached', 'test');
    box.commit();

    expect(await box.json(['prove'])).toMatchObject({ exit: 1, proof: { stillFailing: [expect.any(String)] } });
  });

  test('checks are discovered in the merge base, nearest to the folder, else taken from the branch', async () => {
    const harness = (command) => JSON.stringify({ test: command });
    const files = { [CONFIG]: '{}', 'src/.harness/config.json': harness('test -f sum.js') };
    const box = branch({ ...FIXED, 'src/.harness/config.json': harness('true') }, files);

    const inSource = await box.json(['-C', 'src', 'prove']);
    expect(inSource.commands).toMatchObject([{ command: 'test -f sum.js', cwd: 'src', exitCode: 0 }]);
    expect((await box.json(['prove'])).error.code).toBe('NO_CHECKS');

    box.write('.harness/config.json', harness('node --test'));
    const fromBranch = await box.json(['prove']);
    expect([fromBranch.exit, codesOf(fromBranch.warnings)]).toEqual([0, ['CHECKS_FROM_BRANCH']]);
  });

  test('an invalid configuration in the merge base is named as such', async () => {
    const { error } = await branch(configured(), { [CONFIG]: '{ "verify": [ }' }).json(['prove']);
    expect(error).toMatchObject({ code: 'CONFIG_INVALID', message: expect.stringContaining(`main:${CONFIG}`) });
  });
});

describe('ignored files', () => {
  test('a fix in an ignored file fails', async () => {
    const box = branch({ 'src/sum.js': "export * from './sum.local.js';\n" });
    box.write('src/sum.local.js', RIGHT);

    expect(await box.json(['prove'])).toMatchObject({ exit: 1, verdict: 'failed' });
  });

  test('dependencies are copied, and so is a file that the old code needs too', async () => {
    const box = branch(FIXED, { [TESTS]: `import 'dependency';\nimport '../version.local.js';\n${SUM_TESTS}` });
    box.write('node_modules/dependency/index.js', '');
    box.write('version.local.js', '');
    const { exit, fixed, warnings } = await box.json(['prove']);

    expect([exit, fixed.length, codesOf(warnings)]).toEqual([0, 1, ['IGNORED_FILES_USED']]);
  });

  test('tests that lacked a removed package on the old code are not reported as fixed or new', async () => {
    const other = { 'test/other.test.js': `${HEADER}test('loads', () => {});\n` };
    const box = branch(FIXED, { ...other, 'src/sum.js': `import 'left-pad';\n${RIGHT}` });
    const { exit, proof, warnings } = await box.json(['prove']);

    expect([exit, codesOf(warnings)]).toEqual([0, ['OLD_PACKAGE_MISSING']]);
    expect(proof.summary).toBe('3 tests pass; the old code could not be compared, as it cannot run without left-pad');
  });

  test('a module that the branch writes is no missing package', async () => {
    const box = branch({ 'slug.js': '' }, configured({ verify: [`NODE_PATH=. node -e "require('slug')"`] }));
    const { exit, proof, warnings } = await box.json(['prove']);

    expect([exit, proof.summary]).toEqual([0, expect.stringContaining('failed before and now pass')]);
    expect(codesOf(warnings)).not.toContain('OLD_PACKAGE_MISSING');
  });

  test('build output is made again, for the old code too', async () => {
    const files = { Makefile: 'build:\n', [TESTS]: SUM_TESTS.replace('../src', '../dist') };
    const box = branch(FIXED, files);
    fs.writeFileSync(path.join(box.bin, 'make'), '#!/bin/sh\ncp -r src dist\n', { mode: 0o755 });
    box.write('dist/sum.js', WRONG);

    expect(await box.json(['prove'])).toMatchObject({
      exit: 0,
      fixed: [expect.stringContaining('adds')],
      warnings: [],
    });
  });
});

describe('the base', () => {
  const QUICK = ['--verify', 'true'];

  test("is the pull request's, on a detached merge commit, and may exist only on origin", async () => {
    const box = branch(FIXED);
    box.git('switch', '--quiet', '--create', 'next', 'main');
    box.write('NEWS.md', 'Later\n');
    box.commit();
    const cwd = box.clone('--branch=work');
    box.git('-C', cwd, 'switch', '--quiet', '--detach', 'origin/next');
    box.git('-C', cwd, 'merge', '--quiet', '--no-ff', '--no-edit', 'origin/work');

    const inActions = await box.json(['prove', ...QUICK], { cwd, env: { GITHUB_BASE_REF: 'next' } });
    expect(inActions).toMatchObject({ exit: 0, base: 'origin/next', changedFiles: ['src/sum.js'] });
    const named = await box.json(['prove', 'main', ...QUICK], { cwd });
    expect(named).toMatchObject({ exit: 0, base: 'origin/main', changedFiles: ['NEWS.md', 'src/sum.js'] });
  });

  test('a shallow clone is told a command that helps', async () => {
    const box = branch(FIXED);
    const cwd = box.clone('--depth=1');
    const { exit, error } = await box.json(['prove', 'main', ...QUICK], { cwd });
    expect([exit, error.code, error.hint]).toEqual([2, 'SHALLOW_CLONE', expect.stringContaining('fetch-depth: 0')]);

    box.git('-C', cwd, ...error.hint.split('run: git ')[1].replaceAll("'", '').split(' '));
    expect((await box.json(['prove', 'main', ...QUICK], { cwd })).exit).toBe(0);
  });

  test('what cannot be compared is a usage error', async () => {
    const box = branch(FIXED);
    const unrelated = box.git('commit-tree', '-m', 'Alone', 'HEAD^{tree}');
    const codeOf = async (where, ...args) => {
      const { exit, error } = await where.json(['prove', ...args]);
      return `${exit} ${error.code}`;
    };

    expect(await codeOf(box, 'nowhere')).toBe('2 NO_BASE');
    expect(await codeOf(box, unrelated)).toBe('2 UNRELATED_HISTORIES');
    expect(await codeOf(box, 'HEAD')).toBe('2 NO_CHANGE');
    expect(await codeOf(box, '--changes-tests', '../elsewhere')).toBe('2 USAGE');
    expect(await codeOf(sandbox({ commit: false }))).toBe('2 NO_BASE');
    expect(await codeOf(sandbox({ git: false }))).toBe('2 NO_REPOSITORY');
  });
});

test('Ctrl-C stops the check and removes the temporary folder', async () => {
  const box = branch(FIXED);
  const { child, ended } = box.start(['prove', '--verify', 'echo $$ > "$SIGNALS/pid"; touch "$SIGNALS/on"; sleep 60']);
  await box.signalled('on');
  child.kill('SIGINT');

  expect(await ended).toMatchObject({ code: 4, stdout: '', stderr: expect.stringContaining('CANCELLED') });
  expect(isAlive((await box.signalled('pid')).trim())).toBe(false);
  expect(fs.readdirSync(box.env.TMPDIR)).toEqual([]);
});

test('a program gets the same verdict from the library', async () => {
  const box = branch(BENT);
  for (const [name, value] of Object.entries({ ...box.env, XDG_CONFIG_HOME: '' })) vi.stubEnv(name, value);

  expect(await prove({ cwd: box.repo, base: 'main' })).toMatchObject({ verdict: 'held', testEdits: [{ file: TESTS }] });
});
