import fs from 'node:fs';
import { expect, test } from 'vitest';
import { FIX, sandbox } from '../support/sandbox.js';

const FILES = {
  'package.json': '{ "type": "module" }',
  '.gitignore': 'node_modules/\nvendor/\ndist/\n',
  'src/sum.js': 'export const sum = (a, b) => a - b;\n',
  'node_modules/dependency/index.js': 'exports.same = (a, b) => { if (a !== b) throw new Error(a + " is not " + b); };',
};
const CONTRACT = { scope: ['src', 'test'], verify: ['node test/new.test.js'], expect_red: true };

const writeTest = (check, from = '../src/sum.js') =>
  `write('test/new.test.js', "import { same } from 'dependency'; import { sum } from '${from}'; ${check}");`;

function project(worker, files) {
  const box = sandbox({ files: { ...FILES, ...files } });
  box.worker(`${worker} answer();`);
  return box;
}

test('a test that fails on the old code and passes on the new is RED, and both outcomes are recorded', async () => {
  const box = project(writeTest('same(sum(2, 3), 5);') + FIX);

  expect(await box.run(CONTRACT)).toMatchObject({
    exit: 0,
    commands: [{ exitCode: 0 }],
    red: {
      proved: true,
      commands: [{ exitCode: 1, outputTail: expect.stringContaining('-1 is not 5') }],
      control: [{ exitCode: 0 }],
    },
  });
  expect(box.read('src/sum.js')).toContain('a + b');
});

test('a test that passes on the old code proves nothing, in the retry too', async () => {
  const box = project(writeTest('same(sum(0, 0), 0);') + FIX);

  const first = await box.run(CONTRACT);

  expect(first).toMatchObject({
    exit: 1,
    workerError: { code: 'CHECK_FAILED' },
    red: { proved: false, commands: [{ exitCode: 0 }] },
  });
  expect((await box.json(['retry', first.runId, '--wait'])).red.proved).toBe(false);
});

test("a new test that does not compile counts, and the old code is the task's first snapshot", async () => {
  const box = project(
    `if (attempt === 1) write('src/new.js', 'export const sum = () => 5;'); else ${writeTest('same(sum(), 5);', '../src/new.js')}`,
  );
  await box.run(CONTRACT);

  expect(await box.run(CONTRACT)).toMatchObject({ exit: 0, red: { proved: true } });
});

test('a scratch copy that cannot run the checks at all is not taken for RED', async () => {
  const box = project(writeTest('same(sum(0, 0), 0);') + FIX, { 'dist/built.js': '' });

  expect(await box.run({ ...CONTRACT, verify: ['cat dist/built.js && node test/new.test.js'] })).toMatchObject({
    exit: 4,
    workerError: { code: 'CHECK_SETUP' },
    red: { proved: false },
    deliverable: false,
  });
});

test("the copy has the dependencies, and a package that links to the workspace gets the copy's code", async () => {
  const box = project(writeTest('same(sum(2, 3), 5);', '@own/sum/sum.js') + FIX, { 'vendor/tool.txt': 'original' });
  fs.mkdirSync(box.path('node_modules/@own'));
  fs.symlinkSync('../../src', box.path('node_modules/@own/sum'));

  const result = await box.run({
    ...CONTRACT,
    verify: ['cat vendor/tool.txt && pwd > vendor/tool.txt && node test/new.test.js'],
  });

  expect(result.red.proved).toBe(true);
  expect(box.read('vendor/tool.txt').trim()).toBe(box.repo);
});

test('expect_red with nothing to check is refused', async () => {
  expect(await project('').run({ ...CONTRACT, verify: [] })).toMatchObject({
    exit: 2,
    error: { code: 'CONTRACT_INVALID' },
  });
});
