import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { receiver } from '../notify/support.js';
import { AGENTS } from './agents.js';
import { createProject } from './project.js';

const EXAMPLE = path.join(import.meta.dirname, '..', '..', 'examples', 'roman');

const SOURCES = {
  'src/to-roman.js': `export const VALUES = { M: 1000, CM: 900, D: 500, CD: 400, C: 100, XC: 90, L: 50, XL: 40, X: 10, IX: 9, V: 5, IV: 4, I: 1 };
export function toRoman(number) {
  const [letters, value] = Object.entries(VALUES).find(([, worth]) => worth <= number) ?? [];
  return letters ? letters + toRoman(number - value) : '';
}
`,
  'src/from-roman.js': `import { VALUES } from './to-roman.js';
export const fromRoman = (text) => text.match(/CM|CD|XC|XL|IX|IV|./g).reduce((sum, part) => sum + VALUES[part], 0);
`,
  'src/cli.js': `import { fromRoman } from './from-roman.js';
import { toRoman } from './to-roman.js';
const word = process.argv[2];
console.log(String(Number(word) ? toRoman(Number(word)) : fromRoman(word)));
`,
};

const setStatus = (status) => ({
  run: `sed -i 's/"phase_status": "[a-z]*"/"phase_status": "${status}"/' .codex-longrun/state.json`,
});

function iteration(file, status, ...first) {
  const answer = { summary: `Wrote ${file}.`, modifiedFiles: [file], commands: [], limitations: [] };
  return [...first, { create: file, content: SOURCES[file] }, setStatus(status), { answer }];
}

test.each(['codex', 'claude'])('%s takes the example to a verified done, through a killed supervisor', async (name) => {
  const project = await createProject(AGENTS.find((agent) => agent.name === name));
  const inbox = await receiver();
  fs.cpSync(EXAMPLE, project.workspace, { recursive: true });
  Object.assign(project.env, { SCT_SENDKEY: 'made-up-key-4711', AGENTCTL_SERVERCHAN_URL: `${inbox.url}/{key}.send` });

  const gate = path.join(project.workspace, '.codex-longrun', 'go');
  project.model.play(
    ...iteration('src/to-roman.js', 'implementing'),
    // This one claims too much, and waits until its supervisor has been killed.
    ...iteration('src/from-roman.js', 'done', { run: `until test -e ${gate}; do sleep 0.1; done` }),
    ...iteration('src/cli.js', 'done'),
  );

  const objective = fs.readFileSync(path.join(EXAMPLE, 'objective.txt'), 'utf8');
  const start = () => project.agentctl('longrun', 'run', '--objective', objective, '--detach');
  const status = async () => (await project.agentctl('longrun', 'status')).result;
  const until = (condition) => vi.waitUntil(condition, { timeout: 120_000, interval: 200 });

  const { result: first } = await start();
  await until(() => project.model.turns.length >= 4);
  process.kill(first.pid, 'SIGKILL');
  fs.writeFileSync(gate, '');
  await until(async () => (await status()).status === 'interrupted');

  expect((await start()).exitCode).toBe(0);
  await until(async () => (await status()).status !== 'running');

  expect(await status()).toMatchObject({
    status: 'done',
    verified: true,
    history: [{ checksPassed: false }, { checksPassed: false }, { checksPassed: true }],
    changedFiles: Object.keys(SOURCES).sort(),
    tests: { run: 3, failures: 0 },
  });
  expect(JSON.stringify(project.model.turns.at(-1))).toContain('does not hold');
  expect(inbox.forms()).toMatchObject([
    { title: 'Done: project', desp: expect.stringContaining('3 of 3 tests passed') },
  ]);
});
