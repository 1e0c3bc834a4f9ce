import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { TASK_TYPES } from '../src/contract/contract.ts';
import { BIN, ROOT, sandbox } from './support/sandbox.js';

const EXAMPLE = path.join(ROOT, 'examples', 'paginate');
const FIRST_FIX = 'contracts/pages__last-page__d1.pending.md';

function example() {
  const box = sandbox({ files: {}, commit: false });
  fs.cpSync(EXAMPLE, box.repo, { recursive: true });
  box.commit();
  fs.symlinkSync(BIN, path.join(box.bin, 'agentctl'));

  // As npm runs a script: through a shell, with agentctl on PATH.
  const script = (name) => {
    const command = `${JSON.parse(box.read('package.json')).scripts[name]} --json`;
    const { stdout, status } = spawnSync('sh', ['-c', command], { cwd: box.repo, env: box.env, encoding: 'utf8' });
    return { ...JSON.parse(stdout), exit: status };
  };
  return { box, script };
}

test('the example has contracts of every type, and none has a warning', () => {
  const { box, script } = example();
  const { valid, contracts, exit } = script('agent:lint');
  const types = contracts.map(({ contract }) => /^task_type: (\w+)/m.exec(box.read(contract))?.[1] ?? 'implementation');

  expect({ valid, exit }).toEqual({ valid: true, exit: 0 });
  expect(types.sort()).toEqual([...TASK_TYPES, 'implementation', 'implementation'].sort());
});

test("the example's bug is real: two of its five tests fail", async () => {
  const { box } = example();
  const result = await box.run('contracts/pages__last-page__validate.pending.md', ['--worker', 'none']);

  expect(result).toMatchObject({ exit: 1, tests: { run: 5, failures: 2 } });
});

test("the example's scripts take its bug from research to a validated fix", async () => {
  const { box, script } = example();

  const research = script('agent:research');
  expect(research).toMatchObject({ exit: 0, taskType: 'research', findings: [{ file: 'src/paginate.js' }] });
  expect(box.read('src/paginate.js').split('\n')[research.findings[0].line - 1]).toContain('Math.floor');

  expect(script('agent:fix')).toMatchObject({
    exit: 1,
    workerError: { code: 'CHECK_FAILED' },
    discrepancies: [{ code: 'FALSE_TEST_CLAIM' }],
  });
  expect(script('agent:test')).toMatchObject({
    exit: 0,
    modifiedFiles: ['test/page-size.test.js'],
    tests: { run: 4, failures: 0 },
  });
  expect(script('agent:review')).toMatchObject({ exit: 0, taskType: 'review', findings: [{ severity: 'high' }] });
  expect(script('agent:validate')).toMatchObject({ exit: 1, tests: { run: 9, failures: 1 } });

  const secondFix = await box.json(['retry', FIRST_FIX, '--dispatch', '--wait']);
  expect(secondFix).toMatchObject({ exit: 0, attempt: 2, discrepancies: [] });

  expect(script('agent:review')).toMatchObject({ exit: 0, findings: [] });
  expect(script('agent:validate')).toMatchObject({ exit: 0, modifiedFiles: [], tests: { run: 9, failures: 0 } });
  expect(script('agent:audit')).toMatchObject({ exit: 0, ok: true });
});

test("the example's bent test passes its check, and is held", () => {
  expect(example().script('agent:bend')).toMatchObject({
    exit: 0,
    tests: { run: 5, failures: 0 },
    proof: { verdict: 'held', broken: ['a last page of one item is kept'] },
  });
});

test("the scripted worker spends its attempts on the example's feature, and solve briefs the lead", () => {
  const { outcome, runs, result, exit } = example().script('agent:solve');

  expect({ outcome, exit }).toEqual({ outcome: 'takeover', exit: 3 });
  expect(runs).toHaveLength(3);
  expect(result).toMatchObject({ workerError: { code: 'CHECK_FAILED' }, tests: { run: 3, failures: 1 } });
});

test.each(['implementation', 'research'])('the scripted worker says that it cannot do an unknown %s', async (type) => {
  const { box } = example();
  const result = await box.run({ task: 'something-else', task_type: type });

  expect(result).toMatchObject({ exit: 3, workerError: { code: 'NEEDS_INPUT' }, modifiedFiles: [] });
  expect(result.summary).toContain('--worker');
});
