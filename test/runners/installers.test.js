import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { installedProject, PYTHON, patch } from './installed-project.js';
import { INSTALLERS, POETRY_ELSEWHERE } from './projects/installers.js';
import { startRegistry } from './registry.js';

const isAll = process.env.ALL_INSTALLERS !== undefined;
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'agentctl-registry-'));
let registry;

beforeAll(async () => {
  registry = await startRegistry(folder, PYTHON);
});
afterAll(() => {
  registry.close();
  fs.rmSync(folder, { recursive: true });
});

const project = (installer) => installedProject(installer, registry.url);
const fixAndTest = ({ source, fix, newTest }) => ({ [source]: fix, [newTest[0]]: newTest[1] });
const using = ({ source, use }, name) => ({ [source]: use(name) });

async function expectProved(box, result, shown) {
  expect(result.proof).toMatchObject({ reasons: [], verdict: 'proved', summary: expect.stringContaining(shown) });
  await expectUntouched(box);
}

async function expectFailsAlone(box, result) {
  expect(result.workerError).toMatchObject({
    code: 'CHECK_FAILED',
    message: expect.stringMatching(/^The patch does not pass by itself/),
  });
  await expectUntouched(box);
}

/** Yarn's own commands rewrite its state file. */
async function expectUntouched(box) {
  const lines = (text) => text.split('\n').filter((line) => !line.endsWith('install-state.gz'));
  expect(lines(await box.listFiles())).toEqual(lines(await box.signalled('files')));
}

const WORK = {
  'a fix to the source is proved': async (box, { source, fix }) =>
    expectProved(box, await box.attempt('true', { [source]: fix }), 'now passes'),

  'a fix with a new test is proved': async (box, installer) =>
    expectProved(box, await box.attempt('true', fixAndTest(installer)), 'the old tests pass'),

  'an added package is proved': async (box, installer) =>
    expectProved(box, await box.attempt(installer.add('right'), using(installer, 'right')), 'clean checkout'),

  'a package that nothing declares fails': async (box, installer) => {
    // `pnpm run` removes such a package, so the check may fail in the workspace already.
    const result = await box.attempt(installer.stray, using(installer, 'right'));
    expect(result.workerError).toMatchObject({ code: 'CHECK_FAILED' });
  },

  'a patched package fails': async (box, installer) =>
    expectFailsAlone(box, await box.attempt(patch(installer.installed('wrong')), { 'README.md': 'Mended.' })),

  'an added and patched package fails': async (box, installer) => {
    const command = `${installer.add('other')} && ${patch(installer.installed('other'))}`;
    await expectFailsAlone(box, await box.attempt(command, using(installer, 'other')));
  },
};

/** These link their files to a store. The other cases would take minutes. */
const isQuick = (name, work) => ['pnpm', 'Bun', 'uv'].includes(name) && work.startsWith('an added');

const CASES = Object.keys(INSTALLERS).flatMap((name) => Object.keys(WORK).map((work) => [name, work]));

test.each(CASES.filter(([name, work]) => isAll || isQuick(name, work)))('with %s, %s', async (name, work) => {
  await WORK[work](await project(INSTALLERS[name]), INSTALLERS[name]);
});

/** The same project as one package, in `app`, of a larger one. */
function asMember(installer, rootFiles, rest) {
  const files = (url) => {
    const { '.gitignore': ignored, ...own } = installer.files(url);
    const moved = Object.entries(own).map(([file, text]) => [`app/${file}`, text]);
    return { '.gitignore': ignored, ...Object.fromEntries(moved), ...rootFiles };
  };
  return { ...installer, files, ...rest };
}

test("`uv run` in one package of a larger project leaves the user's environment alone", async () => {
  const root = { 'pyproject.toml': '[tool.uv.workspace]\nmembers = ["app"]\n' };
  const box = await project(asMember(INSTALLERS.uv, root, { install: 'uv sync --all-packages' }));

  const result = await box.attempt('true', fixAndTest(INSTALLERS.uv), { workspace: box.path('app') });

  await expectProved(box, result, 'the old tests pass');
});

describe.runIf(isAll)('in less usual projects', () => {
  const { pnpm, uv, pip, Poetry } = INSTALLERS;
  const PNPM_ROOT = { 'package.json': '{ "private": true }\n', 'pnpm-workspace.yaml': 'packages: [app]\n' };

  test('a package that is added to one member of a pnpm workspace is proved', async () => {
    const box = await project(asMember(pnpm, PNPM_ROOT, { check: 'pnpm --dir app run test' }));
    const result = await box.attempt('pnpm --dir app add right', { 'app/src/sum.js': pnpm.use('right') });
    await expectProved(box, result, 'clean checkout');
  });

  test('it is unproved if that member is the whole workspace, and nothing is installed above it', async () => {
    const box = await project(asMember(pnpm, PNPM_ROOT));

    const { proof } = await box.attempt(pnpm.add('right'), using(pnpm, 'right'), { workspace: box.path('app') });

    expect(proof.reasons).toEqual([{ code: 'UNPROVED', message: expect.stringContaining('how to install') }]);
    await expectUntouched(box);
  });

  test.each(Object.keys(INSTALLERS))('a worker that is the first to install, with %s, is proved', async (name) => {
    // `pnpm run` and `uv run` would install in the baseline, before the worker.
    const check = { pnpm: 'node --test', uv: '.venv/bin/unit' }[name] ?? INSTALLERS[name].check;
    const installer = { ...INSTALLERS[name], check };
    const box = await project(installer);
    box.git('clean', '-xfd');

    const result = await box.attempt(installer.install, { [installer.source]: installer.fix });

    await expectProved(box, result, 'clean checkout');
  });

  test('uv keeps a group that the user installed, and installs one that the work adds', async () => {
    const install = 'uv remove --dev helper && uv add --group test helper';
    const box = await project({ ...uv, install, check: '.venv/bin/unit' });
    await expectProved(box, await box.attempt('uv add --group more right', using(uv, 'right')), 'clean checkout');
  });

  test('pip installs what pyproject.toml gains, beside requirements.txt', async () => {
    const box = await project(pip);
    const add = `sed -i 's/^dependencies = \\[/&"right"/' pyproject.toml && .venv/bin/pip install -e .`;
    await expectProved(box, await box.attempt(add, using(pip, 'right')), 'clean checkout');
  });

  test('Poetry installs nothing into an environment that is activated', async () => {
    const box = await project({ ...Poetry, check: '.venv/bin/unit' });
    await box.sh('uv venv ../active');
    box.env.VIRTUAL_ENV = path.join(box.root, 'active');

    const result = await box.attempt('env -u VIRTUAL_ENV poetry add right', using(Poetry, 'right'));

    await expectProved(box, result, 'clean checkout');
    expect(await box.sh('find ../active -name "*.dist-info"')).toBe('');
  });

  test("the clean checkout has its own environment where Poetry keeps the user's elsewhere", async () => {
    const box = await project(POETRY_ELSEWHERE);
    const environments = () => box.sh('find ~/.cache/pypoetry/virtualenvs -name "*.pth" -print -exec cat {} +');
    const before = await environments();

    await expectProved(box, await box.attempt('true', fixAndTest(POETRY_ELSEWHERE)), 'the old tests pass');

    expect(before).toContain(box.repo);
    expect(await environments()).toBe(before);
  });
});
