import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { isAlive, ROOT, sandbox } from './support/sandbox.js';

const WORKER = 'examples/paginate/tools/scripted-worker.js';
const SPEC = 'spec/page-number.spec.js';

/** A sandbox whose temporary folder can be looked into afterwards. */
function demoBox() {
  const box = sandbox();
  const temporary = path.join(box.root, 'temporary files');
  fs.mkdirSync(temporary);
  box.env.TMPDIR = temporary;
  return { box, leftovers: () => fs.readdirSync(temporary) };
}

/** Starts the demo from a copy of the package in which the scripted worker was edited. */
function demoWithWorker(box, edit, ...args) {
  const copy = path.join(box.root, 'package');
  for (const name of ['package.json', 'bin', 'dist', 'examples', 'templates']) {
    fs.cpSync(path.join(ROOT, name), path.join(copy, name), { recursive: true });
  }
  fs.symlinkSync(path.join(ROOT, 'node_modules'), path.join(copy, 'node_modules'));
  box.write(path.join(copy, WORKER), edit(box.read(path.join(copy, WORKER))));

  const options = { cwd: box.repo, env: box.env, extendEnv: false, reject: false };
  return execa(process.execPath, [path.join(copy, 'bin', 'agentctl.js'), 'demo', ...args], options);
}

test('the demo goes from a bent test and a false claim through a takeover to a forgery, and leaves nothing behind', async () => {
  const { box, leftovers } = demoBox();
  const { code, stdout, stderr } = await box.cli(['demo']);

  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toMatch(
    /● HELD · TESTS_WEAKENED.+Old tests +a last page of one item.+\+ +assert.+Undo.+CHECK_FAILED/s,
  );
  expect(stdout).toMatch(/a script, not a model.+CHECK_FAILED.+False claims.+✔ SUCCESS.+HASH_MISMATCH.+demo passed/s);
  expect(stdout).toMatch(/attempt 3.+more lines.+TAKEOVER_REQUIRED.+# Takeover.+TAKEOVER_VIOLATION.+Accepted/s);
  expect(stdout).toContain("+ assert.equal(pageFor('abc'), NaN)");
  expect(stdout).not.toContain('\u001b');
  expect(leftovers()).toEqual([]);
});

test("the demo neither uses nor touches the user's home, configuration, repository or git settings", async () => {
  const { box } = demoBox();
  const hooks = path.join(box.user, 'hooks');
  box.write(path.join(hooks, 'pre-commit'), '#!/bin/sh\nexit 1\n');
  fs.chmodSync(path.join(hooks, 'pre-commit'), 0o755);
  box.write(path.join(box.user, '.gitconfig'), `[core]\nhooksPath = ${hooks}\n[commit]\ngpgSign = true\n`);
  box.write(path.join(box.user, '.config/agentctl/agentctl.config.json'), 'not JSON');

  const observe = () => [fs.readdirSync(box.user, { recursive: true }), box.git('log', '--all'), box.git('status')];
  const before = observe();
  const env = {
    XDG_CONFIG_HOME: path.join(box.user, '.config'),
    GIT_CONFIG_GLOBAL: path.join(box.user, '.gitconfig'),
    GIT_CONFIG_PARAMETERS: "'commit.gpgsign=true'",
    GIT_DIR: box.path('.git'),
    GIT_AUTHOR_NAME: '',
  };

  expect(await box.json(['demo'], { env })).toMatchObject({ exit: 0, ok: true, kept: null });
  expect(observe()).toEqual(before);
  expect(fs.existsSync(box.home)).toBe(false);
});

test('--keep leaves an accepted task, and a forgery that only the ledger can tell', async () => {
  const { box } = demoBox();
  const { kept, events } = await box.json(['demo', '--keep']);
  const inKept = (args, home) => box.json(args, { cwd: kept.project, env: { AGENTCTL_HOME: home } });
  const verify = (home) => inKept(['verify-hash'], home);
  const exitCodes = events.filter(({ type }) => type === 'output').map(({ exitCode }) => exitCode);

  expect(exitCodes).toEqual([0, 0, 3, 0, 1, 0, 0, 0, 1, 1, 1, 3, 0, 3, 0, 0, 0, 6]);
  expect(await inKept(['task', 'show', 'page-number'], kept.home)).toMatchObject({ state: 'accepted' });
  expect(box.read(path.join(kept.project, SPEC))).toBe(box.read(path.join(ROOT, 'examples/paginate', SPEC)));
  expect(await verify(kept.home)).toMatchObject({ exit: 6, error: { code: 'HASH_MISMATCH' } });
  expect(await verify(box.home)).toMatchObject({ exit: 0, runs: Array(7).fill({ source: 'sha256-file', ok: true }) });
});

test.each([
  ['an exit code', (code) => code.replace("roundWith('Math.round')", "roundWith('Math.ceil')"), 'with 0 instead of 1'],
  ['a verdict', (code) => code.replace("roundWith('Math.round')", "writeFileSync('stray', '')"), 'CHECK_FAILED'],
  ['the code that the lead finds', (code) => code.replace('Math.max(1,', 'Math.max(+1,'), 'does not hold'],
])('the demo fails when %s is not the one that it narrates', async (_, edit, complaint) => {
  const { box, leftovers } = demoBox();
  const { exitCode, stdout } = await demoWithWorker(box, edit, '--json');

  expect(exitCode).toBe(4);
  expect(JSON.parse(stdout).error).toMatchObject({ code: 'DEMO_FAILED', message: expect.stringContaining(complaint) });
  expect(leftovers()).toEqual([]);
});

test('an interrupted demo stops its worker and cleans up', async () => {
  const { box, leftovers } = demoBox();
  const hangingWorker = `
    process.env.SIGNALS = ${JSON.stringify(box.signals)};
    await import(${JSON.stringify(new URL('./support/worker-kit.js', import.meta.url))});
    signal('working', process.pid);
    await hang();`;

  const demo = demoWithWorker(box, () => hangingWorker);
  const worker = await box.signalled('working');
  demo.kill('SIGINT');

  expect(await demo).toMatchObject({ exitCode: 4, stderr: expect.stringContaining('The demo was stopped') });
  expect(isAlive(worker)).toBe(false);
  expect(leftovers()).toEqual([]);
});

test('without git, or without a temporary folder, the demo says what it needs', async () => {
  const { box, leftovers } = demoBox();
  const noFolder = await box.json(['demo'], { env: { TMPDIR: box.path('missing') } });
  expect(noFolder).toMatchObject({ exit: 4, error: { hint: expect.stringContaining('TMPDIR') } });

  fs.rmSync(path.join(box.bin, 'git'));
  expect(await box.json(['demo'])).toMatchObject({
    exit: 4,
    error: { hint: expect.stringContaining('Install git') },
  });
  expect(leftovers()).toEqual([]);
});
