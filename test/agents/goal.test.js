import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../support/sandbox.js';
import { agentNamed } from './agents.js';
import { createProject } from './project.js';
import { claimOfSuccess } from './steps.js';

test.each(['codex', 'claude'])(
  'with %s installed and nothing set up, three commands lead to a commit',
  async (name) => {
    const agent = agentNamed(name);
    const project = await createProject(agent);
    const git = async (...args) => (await project.run('git', args)).stdout;
    fs.mkdirSync(path.join(project.root, 'bin'));
    fs.symlinkSync(agent.program, path.join(project.root, 'bin', name));
    project.env.PATH = `${path.join(project.root, 'bin')}${path.delimiter}${project.env.PATH}`;
    project.write('package.json', JSON.stringify({ scripts: { test: 'node check.mjs' } }));
    await git('config', 'user.name', 'Test');
    await git('config', 'user.email', 'test@example.com');
    await git('rm', '--quiet', 'agentctl.config.json');
    await git('add', '.');
    await git('commit', '--quiet', '--message=Add a test script');

    project.model.play({ run: "echo 'export const add = (a, b) => a + b;' > src/add.mjs" }, claimOfSuccess());
    const running = project.agentctl('run', 'Add two numbers');
    await until(() => project.model.turns.length > 0);
    project.write('src/subtract.mjs', '// Mine.\n');
    const first = await running;
    expect(first).toMatchObject({ exitCode: 0, result: { result: { workerType: name } } });

    project.model.play({ run: "echo '// Adds.' >> src/add.mjs" }, claimOfSuccess());
    const second = await project.agentctl('continue', 'add-two-numbers', 'Also say what it does');
    expect(second).toMatchObject({ exitCode: 0, result: { result: { sessionId: first.result.result.sessionId } } });
    // The conversation has gone on: the model is shown its own earlier command.
    expect(JSON.stringify(project.model.turns[0])).toMatch(/echo 'export const add.*Also say what it does/);

    expect(await project.agentctl('accept', 'add-two-numbers', '--commit')).toMatchObject({ exitCode: 0 });
    expect(await git('show', '--numstat', '--format=%s')).toBe('Add two numbers\n\n2\t0\tsrc/add.mjs');
    expect(await git('status', '--short', '--ignored')).toBe(' M src/subtract.mjs');
  },
);
