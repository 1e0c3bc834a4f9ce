import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { installedProject, PYTHON } from './installed-project.js';
import { INSTALLERS, POETRY_ELSEWHERE } from './projects/installers.js';
import { WORKSPACES } from './projects/workspaces.js';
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

const { uv, Poetry } = INSTALLERS;
const PROJECTS = { ...WORKSPACES, uv, Poetry, 'Poetry with its environment elsewhere': POETRY_ELSEWHERE };
const namesOf = (...quick) => Object.keys(PROJECTS).filter((name) => isAll || quick.includes(name));
const IN_WORKTREE = { worktree: true };

function expectProved(result) {
  expect(result).toMatchObject({ workerError: null, worktree: expect.any(String), proof: { verdict: 'proved' } });
}

test.each(namesOf("Yarn 4 workspaces with Plug'n'Play", 'uv'))(
  "with %s, a worktree's checks test its own code",
  async (name) => {
    const installer = PROJECTS[name];
    const { source, fix, use } = installer;
    const box = await installedProject(installer, registry.url);
    const before = await box.listFiles();

    const mended = await box.attempt('true', { [source]: fix }, IN_WORKTREE);
    expectProved(mended);
    expect(await box.listFiles()).toBe(before);
    expect(await box.json(['accept', mended.runId])).toMatchObject({ state: 'accepted', warnings: [] });

    // The user's code now passes. This worktree begins with the packages of the last.
    const broken = await box.attempt('true', { [source]: use('wrong') }, { ...IN_WORKTREE, task: 'break' });
    expect(broken.workerError).toMatchObject({ code: 'CHECK_FAILED' });
    expect(fs.readFileSync(broken.logArtifact, 'utf8')).toMatch(/-1 !==? 5/);
    await box.sh(installer.check);
  },
);

test.each(namesOf())('with %s, a package that a task adds is installed for the combined check too', async (name) => {
  const installer = PROJECTS[name];
  const box = await installedProject(installer, registry.url);
  const before = await box.listFiles();

  const result = await box.attempt(installer.add('right'), { [installer.source]: installer.use('right') }, IN_WORKTREE);
  expectProved(result);
  expect(await box.listFiles()).toBe(before);

  box.write('README.md', 'The workspace has moved.');
  expect(await box.json(['accept', result.runId])).toMatchObject({
    checkedAgain: { passed: true },
    warnings: [{ code: 'INSTALL_NEEDED' }],
  });
  await box.sh(`${installer.install} && ${installer.check}`);
});

test.each(namesOf())('with %s, a worktree installs the packages that the user has not', async (name) => {
  const installer = PROJECTS[name];
  const box = await installedProject(installer, registry.url);
  box.git('clean', '-xfd');
  const before = await box.listFiles();

  expectProved(await box.attempt('true', { [installer.source]: installer.fix }, IN_WORKTREE));
  expect(await box.listFiles()).toBe(before);
});
