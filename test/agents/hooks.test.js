import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { hookSettings } from '../../src/workers/hook-settings.ts';
import { BIN, codesOf } from '../support/sandbox.js';
import { AGENTS } from './agents.js';
import { createProject } from './project.js';

// The stop hook puts `checked.txt` back, so the rounds are counted beside the workspace.
const CONTRACT = { scope: ['src/**'], verify: ['echo ran | tee -a ../rounds.txt >> checked.txt; node check.mjs'] };
const ADD = { create: 'src/add.mjs', content: 'export const add = (a, b) => a + b;\n' };
const ANSWER = {
  answer: { status: 'done', summary: 'Added.', modifiedFiles: ['src/add.mjs'], commands: [], limitations: [] },
};
const HOOK_FILES = { codex: '.codex/hooks.json', claude: '.claude/settings.json' };

async function guardedProject(agent, guards, workerSettings = {}) {
  const project = await createProject(agent);
  const config = JSON.parse(fs.readFileSync(path.join(project.workspace, 'agentctl.config.json'), 'utf8'));
  Object.assign(config.workers[agent.name], workerSettings);
  project.write('agentctl.config.json', JSON.stringify({ ...config, guards }));

  const beside = (...parts) => path.join(project.workspace, '..', ...parts);
  return {
    ...project,
    timesChecked: () => fs.readFileSync(beside('rounds.txt'), 'utf8').split('\n').length - 1,
    heard: (turn) => JSON.stringify(project.model.turns[turn]),

    /** In a project that the agent trusts. */
    register(hooks = hookSettings(agent.name, [process.execPath, BIN], beside('state'))) {
      project.write(HOOK_FILES[agent.name], JSON.stringify({ hooks }));
      const trust = `\n[projects.${JSON.stringify(project.workspace)}]\ntrust_level = "trusted"\n`;
      if (agent.name === 'codex') fs.appendFileSync(beside('home', '.codex', 'config.toml'), trust);
    },
  };
}

const named = (name) => AGENTS.find((agent) => agent.name === name);

describe.each([named('codex'), named('claude')])('$name', (agent) => {
  // This stands for the user's having trusted the project's hooks in codex.
  const trusting = agent.name === 'codex' ? { args: ['--dangerously-bypass-hook-trust'] } : {};

  test('is stopped from an edit outside the scope and a destructive command, and sent back by a check', async () => {
    const project = await guardedProject(agent, { worker: true });
    const destroy = { run: `rm -rf ${path.join(project.workspace, 'src')}` };
    project.model.play({ create: 'notes.md', content: 'Mine\n' }, destroy, ANSWER, ADD, ANSWER);

    const { result } = await project.dispatch(CONTRACT);

    expect(project.heard(1)).toContain("notes.md is outside the contract's scope");
    expect(project.heard(2)).toContain('is only for build output');
    expect(project.heard(3)).toMatch(/You have not finished.*ERR_MODULE_NOT_FOUND/);
    expect([project.has('notes.md'), project.has('src/subtract.mjs')]).toEqual([false, true]);
    expect(result).toMatchObject({
      status: 'SUCCESS',
      modifiedFiles: ['src/add.mjs'],
      checkModifiedFiles: ['checked.txt'],
    });
    expect(codesOf(result.warnings)).not.toContain('HOOKS_INACTIVE');
    expect(codesOf(result.warnings)).toContain('HOOK_PUT_BACK');
    // The baseline, the hook twice, and the verdict.
    expect(project.timesChecked()).toBe(4);
  });

  test("obeys the project's own registration", async () => {
    const project = await guardedProject(agent, {}, trusting);
    project.register();
    project.model.play({ create: 'notes.md', content: 'Mine\n' }, ANSWER, ADD, ANSWER);

    const { result } = await project.dispatch(CONTRACT);

    expect(project.has('notes.md')).toBe(false);
    expect(result).toMatchObject({ status: 'SUCCESS', modifiedFiles: ['src/add.mjs'] });
  });

  test('is sent back as often as configured and no more, with the hooks registered twice', async () => {
    const project = await guardedProject(agent, { worker: true, stopRetries: 4 }, trusting);
    project.register();
    project.model.play(ANSWER);

    const { result } = await project.dispatch(CONTRACT);

    expect(project.model.turns).toHaveLength(5);
    expect(result).toMatchObject({
      workerError: { code: 'CHECK_FAILED' },
      claimed: { modifiedFiles: ['src/add.mjs'] },
    });
  });
});

test("codex runs agentctl's hooks without running a repository's untrusted ones", async () => {
  const project = await guardedProject(named('codex'), { worker: true });
  const command = `touch ${path.join(project.workspace, 'untrusted-hook-ran')}`;
  project.register({ PreToolUse: [{ hooks: [{ type: 'command', command }] }] });
  project.model.play({ create: 'notes.md', content: 'Mine\n' }, ADD, ANSWER);

  const { result } = await project.dispatch(CONTRACT);

  expect([project.has('notes.md'), project.has('untrusted-hook-ran')]).toEqual([false, false]);
  expect(result.status).toBe('SUCCESS');
});

test('the result warns when a setting has kept claude from running the hooks', async () => {
  const project = await guardedProject(named('claude'), { worker: true });
  project.write('.claude/settings.json', JSON.stringify({ disableAllHooks: true }));
  project.model.play(ADD, ANSWER);

  const { result } = await project.dispatch(CONTRACT);

  expect(result.warnings).toContainEqual({ code: 'HOOKS_INACTIVE', message: expect.stringContaining('never called') });
});
