import { expect, test } from 'vitest';
import { TASK_TYPES } from '../../src/contract/contract.ts';
import { parseContract } from '../../src/contract/parse.ts';
import { SUM_CHECK, SUM_FILES, sandbox } from '../support/sandbox.js';

const files = { ...SUM_FILES, 'package.json': JSON.stringify({ type: 'module', scripts: { test: SUM_CHECK } }) };

test("with no flags, each type validates strictly, by the project's checks and with the whole project in scope", async () => {
  const box = sandbox({ files });
  const written = async (...args) => {
    const { contract } = await box.json(['new', ...args]);
    return parseContract(box.read(contract), contract);
  };

  for (const type of TASK_TYPES) {
    const checks = type === 'research' || type === 'review' ? [] : [{ command: 'npm test' }];
    expect(await written(type, '--type', type)).toMatchObject({ scope: ['.'], checks });
  }
  box.configure({ verify: ['node `echo a.js`'] });
  expect((await written('Configured')).checks).toMatchObject([{ command: 'node `echo a.js`' }]);
  expect(await box.json(['validate', '--strict'])).toMatchObject({ exit: 0 });
});

test('a goal comes from standard input, and gives the title', async () => {
  const box = sandbox({ files });
  const { child, ended } = box.start(['new', '--goal', '-', '--json']);
  child.stdin.end('\uFEFFMake sum add. It subtracts.\r\n\r\nKeep its name.\r\n');

  const { contract, taskId } = JSON.parse((await ended).stdout);
  expect(taskId).toBe('make-sum-add');
  expect(box.read(contract)).toContain('# Make sum add\n\n## Goal\n\nMake sum add. It subtracts.\n\nKeep its name.\n');
  for (const args of [[], ['Title', '--goal', ' ']])
    expect(await box.json(['new', ...args])).toMatchObject({ exit: 2, error: { code: 'USAGE' } });
});
