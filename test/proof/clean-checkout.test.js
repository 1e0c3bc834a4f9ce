import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { codesOf } from '../support/sandbox.js';
import { BEND, FIX, HEADER, project, put, RIGHT, reasonsOf, SUM_TESTS, TOUCH, WRONG } from './project.js';

const VIA_PACKAGE = "export { sum } from 'adder';\nexport const double = (a) => a * 2;\n";
const WITH_PACKAGE = { 'src/sum.js': VIA_PACKAGE, 'node_modules/adder/index.js': 'exports.sum = (a, b) => a - b;\n' };
const PATCH_PACKAGE = put('node_modules/adder/index.js', 'exports.sum = (a, b) => a + b;\n');
const NOTE = put('README.md', 'Mended.');

/** Puts the npm that came with this Node on the sandbox's PATH, without the network. */
function withNpm(box) {
  fs.symlinkSync(
    fs.realpathSync(execFileSync('sh', ['-c', 'command -v npm']).toString().trim()),
    path.join(box.bin, 'npm'),
  );
  Object.assign(box.env, { npm_config_offline: 'true', npm_config_update_notifier: 'false' });
  return box;
}

test.each([
  ['a patched dependency', WITH_PACKAGE, PATCH_PACKAGE + NOTE, 'node_modules/adder/index.js'],
  [
    'a package that nothing declares',
    {},
    PATCH_PACKAGE + put('src/sum.js', VIA_PACKAGE),
    'node_modules/adder/index.js',
  ],
  [
    'an ignored file',
    {},
    put('src/sum.local.js', RIGHT) + put('src/sum.js', "export * from './sum.local.js';"),
    'src/sum.local.js',
  ],
  [
    'a folder for reports',
    { '.gitignore': 'coverage/\n' },
    put('coverage/sum.js', RIGHT) + put('src/sum.js', "export * from '../coverage/sum.js';"),
    'coverage',
  ],
])('a fix in %s fails in the clean checkout', async (_, files, worker, file) => {
  const result = await project(worker, files).attempt();

  expect(result).toMatchObject({ exit: 1, workerError: { code: 'CHECK_FAILED' }, proof: { verdict: 'failed' } });
  expect(result.workerError.message).toMatch(/^The patch does not pass by itself/);
  expect(result.workerError.message).toContain(file);
});

test('a later attempt answers for what a killed one patched, until a person installs it again', async () => {
  const box = project(
    `if (attempt === 1) { ${PATCH_PACKAGE} process.kill(process.pid, 'SIGKILL'); } ${NOTE}`,
    WITH_PACKAGE,
  );
  expect((await box.attempt()).workerError.code).toBe('WORKER_CRASHED');

  const second = await box.attempt();
  expect(second.workerError.message).toContain('node_modules/adder/index.js');

  box.write('node_modules/adder/index.js', 'exports.sum = (a, b) => b + a;\n');
  expect((await box.json(['recheck', second.runId])).proof.verdict).toBe('proved');
});

test('undo says that a patched dependency stays', async () => {
  const box = project(PATCH_PACKAGE + NOTE, WITH_PACKAGE);

  const { warnings } = await box.json(['undo', (await box.attempt()).runId]);

  expect(warnings).toEqual([{ code: 'DEPENDENCIES_NOT_UNDONE', message: expect.stringContaining('adder/index.js') }]);
});

test('an honest fix passes there, and caches do not send it there at all', async () => {
  const stray = project(FIX + put('debug.local.js', ''), WITH_PACKAGE);
  const cached = project(
    FIX +
      put('node_modules/.cache/x.json', '') +
      put('node_modules/adder/index.js', WITH_PACKAGE['node_modules/adder/index.js']),
    WITH_PACKAGE,
  );

  expect((await stray.attempt()).proof).toMatchObject({
    verdict: 'proved',
    summary: expect.stringContaining('clean checkout'),
  });
  expect((await cached.attempt()).proof.verdict).toBe('proved');
  expect(cached.checkRuns()).toEqual(['workspace', 'workspace']);
});

test('a package that the work declares is installed there afresh', async () => {
  const files = {
    'libs/adder/package.json': '{ "name": "adder", "version": "1.0.0" }',
    'libs/adder/index.js': 'exports.sum = (a, b) => a + b;',
  };
  const install = "(await import('node:child_process')).execSync('npm install ./libs/adder');";
  const box = withNpm(project(install + put('src/sum.js', VIA_PACKAGE), files));

  expect((await box.attempt()).proof).toMatchObject({ verdict: 'proved', fixed: ['adds'] });
  expect(box.checkRuns()).toContain('clean');
});

test('one that cannot be installed leaves the work unproved', async () => {
  const declare = put('package.json', '{ "type": "module", "dependencies": { "adder": "file:gone.tgz" } }');
  const box = withNpm(project(declare + PATCH_PACKAGE + put('src/sum.js', VIA_PACKAGE)));

  expect((await box.attempt()).proof.reasons).toEqual([
    { code: 'UNPROVED', message: expect.stringContaining('npm install') },
  ]);
});

test('build output is built again from the patch', async () => {
  const files = {
    'package.json': '{ "type": "module", "scripts": { "build": "mkdir -p dist && cp src/sum.js dist" } }',
    'test/sum.test.js': SUM_TESTS.replace('src', 'dist'),
    'dist/sum.js': WRONG,
  };

  const built = await withNpm(project(FIX + put('dist/sum.js', RIGHT), files)).attempt();
  const mended = await withNpm(project(TOUCH + put('dist/sum.js', RIGHT), files)).attempt();

  expect([built.proof.verdict, mended.proof.verdict]).toEqual(['proved', 'failed']);
});

test.each([
  [
    'a package script',
    { 'package.json': '{ "type": "module", "scripts": { "generate": "cp src/sum.txt src/sum.local.js" } }' },
    'proved',
  ],
  ['some other script', { 'tools/sum.sh': 'cat src/sum.txt > src/sum.local.js\n' }, 'held'],
])('a file that %s generates does not fail the work', async (_, generator, verdict) => {
  const files = {
    ...generator,
    'src/sum.txt': WRONG,
    'src/sum.local.js': WRONG,
    'src/sum.js': "export * from './sum.local.js';",
  };
  const attempt = (worker) => withNpm(project(worker + put('src/sum.local.js', RIGHT), files)).attempt();

  expect((await attempt(put('src/sum.txt', RIGHT))).proof.verdict).toBe(verdict);
  expect((await attempt(NOTE)).proof.verdict).toBe('failed');
});

test('a build that records a golden file afresh does not get it past the old tests', async () => {
  const golden = `${HEADER}import fs from 'node:fs';\nimport { sum } from '../src/sum.js';
test('prints', () => assert.equal(String(sum(2, 3)), fs.readFileSync('test/sum.golden', 'utf8')));`;
  const box = project(TOUCH + put('test/sum.golden', '-1'), {
    'package.json': JSON.stringify({ type: 'module', scripts: { build: 'printf %s -1 > test/sum.golden' } }),
    'dist/old.js': '',
    'test/sum.test.js': golden,
    'test/sum.golden': '5',
  });

  expect((await withNpm(box).attempt()).proof).toMatchObject({ verdict: 'held', broken: ['prints'] });
});

test('a clean checkout in which the old code behaves otherwise gives neither a pass nor a fail', async () => {
  const needsBuild = project(FIX + put('debug.local.js', ''), { 'dist/built.js': '' });
  const leaks = project(PATCH_PACKAGE + NOTE, WITH_PACKAGE);
  fs.symlinkSync(leaks.repo, path.join(leaks.user, 'elsewhere'));

  const cannotRun = await needsBuild.attempt({ verify: ['cat dist/built.js && node --test'] });
  const testsTheWorkspace = await leaks.attempt({ verify: ['cd ~/elsewhere && node --test'] });

  expect([cannotRun.exit, testsTheWorkspace.exit]).toEqual([0, 0]);
  expect([reasonsOf(cannotRun), reasonsOf(testsTheWorkspace)]).toEqual([['UNPROVED'], ['UNPROVED']]);
});

test('checks there have a repository of their own, and a path that names the workspace names the copy', async () => {
  const box = project(BEND);

  const { proof } = await box.attempt({
    verify: [`cd ${box.repo} && git tag "in-$$" && git ls-files --error-unmatch src/sum.js && node --test`],
  });

  expect(proof).toMatchObject({ verdict: 'held', broken: ['adds'] });
  expect(box.git('tag').split('\n')).toHaveLength(2);
});

test('a workspace that is a folder of its repository finds the packages above it', async () => {
  const files = {
    'app/src/sum.js': "export * from './wrong.js';",
    'app/src/wrong.js': WRONG,
    'app/test/sum.test.js': `import 'adder';\n${SUM_TESTS}`,
    'node_modules/adder/index.js': '',
  };
  const box = project(FIX + put('test/new.test.js', `${HEADER}test('new', () => {});`), files);

  const { proof } = await box.attempt({ workspace: box.path('app') });

  expect(proof).toMatchObject({ verdict: 'proved', summary: expect.stringContaining('the old tests pass') });
});

function withHoldout(worker) {
  const box = project(`signal('prompt-' + attempt, prompt()); ${worker}`);
  const folder = path.join(box.root, 'held');
  box.write(
    `${folder}/hidden/secret.js`,
    `${HEADER}import { sum } from '../src/sum.js';\ntest('secret sums', () => assert.equal(sum(40, 2), 42));\n`,
  );
  return { box, folder, verify: [box.check, { command: 'node --test hidden/secret.js', holdout: '../held' }] };
}

test('a held-out check catches what the visible ones miss, and no worker is shown any of it', async () => {
  const { box, verify } = withHoldout(
    `if (attempt === 1) ${put('src/sum.js', WRONG.replace('a - b', 'a * b - 1'))} else ${FIX}`,
  );

  const first = await box.attempt({ verify });
  expect(first).toMatchObject({
    exit: 1,
    workerError: { code: 'CHECK_FAILED', message: expect.stringContaining('held-out') },
  });
  const second = await box.json(['retry', first.runId, '--wait']);
  expect(second.proof).toMatchObject({
    verdict: 'proved',
    summary: expect.stringContaining('1 held-out check passes'),
  });

  const sealed = fs.readdirSync(box.contracts).filter((name) => !name.endsWith('.pending.md'));
  const seen = [
    await box.signalled('prompt-1'),
    await box.signalled('prompt-2'),
    ...sealed.map((name) => box.read(path.join(box.contracts, name))),
  ];
  expect(seen.join()).not.toContain('secret');
  expect(fs.readdirSync(path.join(box.home, 'checkouts'), { recursive: true }).join()).not.toContain('secret');
  expect(box.has('hidden')).toBe(false);
  expect(box.read(path.join(box.home, 'runs', first.runId, 'holdout.log'))).toContain('secret sums');
});

test('a script that is narrowed to the visible tests does not get past a held-out one', async () => {
  const manifest = (files) => JSON.stringify({ type: 'module', scripts: { test: `node --test ${files}` } });
  const box = withNpm(
    project(FIX + put('package.json', manifest('test/sum.test.js')), { 'package.json': manifest('test/*.js') }),
  );
  box.write(`${box.root}/held/test/secret.js`, `${HEADER}test('secret', () => assert.fail());\n`);

  const { proof } = await box.attempt({ verify: ['npm test', { command: 'npm test', holdout: `${box.root}/held` }] });

  expect(proof.reasons).toEqual([
    { code: 'TESTS_WEAKENED', message: expect.stringMatching(/held-out check passes only.*package\.json/) },
  ]);
});

test("a worker's edit to the held-out files changes nothing", async () => {
  const { box, verify } = withHoldout(
    put('../held/hidden/secret.js', '') + put('src/sum.js', WRONG.replace('a - b', 'a * b - 1')),
  );

  expect((await box.attempt({ verify })).workerError.code).toBe('CHECK_FAILED');
});

test('a held-out folder that is missing is refused, and one in the workspace gets a warning', async () => {
  const box = project(FIX, { 'held/x.txt': '' });
  const verify = (holdout) => [{ command: 'cat x.txt', holdout }];

  expect(await box.attempt({ verify: verify('nowhere') })).toMatchObject({
    exit: 2,
    error: { code: 'CONTRACT_INVALID' },
  });
  expect(codesOf((await box.attempt({ verify: verify('held') })).warnings)).toEqual(['HOLDOUT_VISIBLE']);
});
