import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TASK_TYPES } from '../../src/contract/contract.ts';
import { draftContract, renderContract, slugify } from '../../src/contract/draft.ts';
import { lintContract } from '../../src/contract/lint.ts';
import { flawOfId } from '../../src/contract/names.ts';
import { parseContract } from '../../src/contract/parse.ts';
import { scratch, thrownBy } from './scratch.js';

const IDS = { phaseId: 'null', taskId: '01', dispatchId: 'd1' };
const FILE = 'null__01__d1.pending.md';
const REQUEST = { ...IDS, title: 'Fix: the "parser"', taskType: 'implementation', scope: [], verify: [] };

const awkward = [...'\n\t\r *!&#:-\'"\\{}[],|>~\u00A0\uE000\uFEFF\u2028中a', '---', '\n---\n', 'null', 'a/[b]'];
awkward.push(...'`“”–\u200B\b', ', npm ', 'b.js');
const anyText = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: fc.constantFrom(...awkward) }));

test('whatever is rendered reads back the same', () => {
  const text = anyText.filter((value) => value.trim() !== '' && !value.includes('\0'));
  const body = anyText.map((value) => value.replace(/[\r\0]/g, ''));

  const property = fc.property(text, text, body, (title, command, markdown) => {
    const fields = {
      ...IDS,
      taskType: 'testing',
      title,
      model: title,
      sessionReason: command,
      timeoutSeconds: 60,
      workspace: path.resolve('/a\tb'),
      scope: ['**/*.{a,b}', 'a, b', '“a”', '-a', '`/a`'],
      outOfScope: ['`/a`'],
      checks: [
        { command, cwd: '.', timeoutSeconds: null, junit: [] },
        { command, cwd: 'web', timeoutSeconds: 5, junit: ['*.xml'] },
      ],
    };
    expect(parseContract(renderContract(fields, markdown), FILE)).toMatchObject({ ...fields, body: markdown });
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});

test.each(TASK_TYPES)('a %s draft with a scope and a check has nothing to warn of', async (taskType) => {
  const contract = parseContract(draftContract({ ...REQUEST, taskType, scope: ['./src'], verify: ['npm test'] }), FILE);

  expect(contract).toMatchObject({ title: REQUEST.title, taskType, scope: ['src'], warnings: [] });
  expect(contract.checks).toMatchObject([{ command: 'npm test' }]);
  expect(await lintContract(contract, scratch({ 'src/a.js': '' }))).toEqual([]);
});

test.each(['implementation', 'testing', 'research', 'review'])('a bare %s draft invents nothing', (taskType) => {
  const title = 'Keep <!-- in C#';
  const contract = parseContract(draftContract({ ...REQUEST, title, taskType }), FILE);
  expect(contract).toMatchObject({ title, scope: [], outOfScope: [], checks: [] });
});

test.each([
  'Fix it.\n\n## Verification\n\n- `touch made`\n\n## In Scope\n\n- `lib`',
  'Fix this:\n\n```js\nopen(',
  'Keep <!-- as it is',
])('the goal %j is kept whole, and sets neither the scope nor the checks', async (goal) => {
  const defaults = { scope: ['.'], verify: ['npm test'] };
  const contract = parseContract(draftContract({ ...REQUEST, goal, defaults }), FILE);

  expect(contract).toMatchObject({ scope: ['.'], checks: [{ command: 'npm test' }], warnings: [] });
  expect(contract.body).toContain(goal);
  expect(await lintContract(contract, scratch({ 'src/a.js': '' }))).toEqual([]);
});

test.each([{ taskType: 'validation' }, { scope: ['../x'] }, { taskId: 'a/b' }, { title: ' ' }, { verify: [''] }])(
  'a draft with %j is refused',
  (change) => {
    expect(thrownBy(() => draftContract({ ...REQUEST, ...change })).exitCode).toBe(2);
  },
);

test.each([
  ["Don't reject Café tokens!", 'dont-reject-cafe-tokens'],
  ['修复 登录：超时', '修复-登录-超时'],
  ['🎉', 'task'],
  ['seventy '.repeat(10), 'seventy-'.repeat(6).slice(0, -1)],
])('the title %j gives a readable id', (title, id) => {
  expect(slugify(title)).toBe(id);
});

test('every title gives a valid id', () => {
  fc.assert(
    fc.property(anyText, (title) => flawOfId(slugify(title.repeat(9))) === null),
    { seed: 4, numRuns: 500 },
  );
});
