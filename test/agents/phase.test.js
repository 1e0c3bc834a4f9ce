import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { AGENTS } from './agents.js';
import { createProject } from './project.js';

const EXAMPLE = path.join(import.meta.dirname, '..', '..', 'examples', 'word-count');
const readExample = (file) => fs.readFileSync(path.join(EXAMPLE, file), 'utf8');

const MODULES = {
  words: {
    code: 'export const words = (text) => text.toLowerCase().match(/[a-z]+/g) ?? [];',
    check: "words('The cat, the hat'), ['the', 'cat', 'the', 'hat']",
  },
  tally: {
    code: `import { words } from './words.js';
export const tally = (text) =>
  [...new Set(words(text))].sort().map((word) => [word, words(text).filter((other) => other === word).length]).sort((a, b) => b[1] - a[1]);`,
    check: "tally('b a b'), [['b', 2], ['a', 1]]",
  },
  report: {
    code: `import { tally } from './tally.js';
export const report = (text) => tally(text).map(([word, count]) => count + ' ' + word).join('\\n');`,
    check: "report('b a b'), '2 b\\n1 a'",
  },
};

function turnsOf([name, { code, check }]) {
  const [source, spec] = [`src/${name}.js`, `test/${name}.test.js`];
  const content = `import assert from 'node:assert';\nimport { ${name} } from '../${source}';\nassert.deepEqual(${check});\n`;

  return [
    { create: spec, content },
    { create: source, content: `${code}\n` },
    { answer: { summary: `Exported ${name}.`, modifiedFiles: [source, spec], commands: [], limitations: [] } },
  ];
}

test.each(['codex', 'claude'])('%s takes the example from its plan to a completed branch', async (name) => {
  const project = await createProject(AGENTS.find((agent) => agent.name === name));
  const git = async (...args) => (await project.run('git', args)).stdout;
  for (const file of ['package.json', 'plan.md', 'AGENTS.md']) project.write(file, readExample(file));
  await git('config', 'user.name', 'Test');
  await git('config', 'user.email', 'test@example.com');
  await git('add', '.');
  await git('commit', '--quiet', '--message=Add the plan');

  const steps = Object.keys(MODULES).map(
    (step, number) => `=== step ${number}: ${step} ===\n${readExample(`phases/word-count/step${number}.md`)}`,
  );
  project.model.play({ answer: { report: steps.join(''), examinedFiles: [], findings: [], limitations: [] } });
  expect((await project.agentctl('phase', 'plan', 'word-count', '--from', 'plan.md')).exitCode).toBe(0);
  expect((await project.agentctl('phase', 'run', 'word-count')).result.error.code).toBe('PHASE_NOT_APPROVED');
  expect((await project.agentctl('phase', 'approve', 'word-count')).exitCode).toBe(0);

  project.model.play(...Object.entries(MODULES).flatMap(turnsOf));
  const { exitCode, result } = await project.agentctl('phase', 'run', 'word-count');

  expect({ exitCode, ...result }).toMatchObject({
    exitCode: 0,
    status: 'completed',
    steps: Array(3).fill({ attempts: 1 }),
  });
  expect((await git('log', '-7', '--reverse', '--format=%s', 'feat-word-count')).split('\n')).toEqual([
    ...Object.keys(MODULES).flatMap((step, number) => [
      `feat(word-count): step ${number} — ${step}`,
      `chore(word-count): step ${number} output`,
    ]),
    'chore(word-count): mark phase completed',
  ]);
  expect(await git('status', '--short')).toBe('');

  // No warning also means that the agent did call the hooks.
  const last = await project.agentctl('await', result.steps[2].runId);
  expect(last.result).toMatchObject({ red: { proved: true }, warnings: [], commands: { length: 2 } });
});
