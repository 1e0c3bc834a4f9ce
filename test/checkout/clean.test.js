import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openCheckout } from '../../src/checkout/open.ts';
import { FIX, project, put, SUM_TESTS } from '../proof/project.js';
import { sandbox } from '../support/sandbox.js';

/** `fill` takes each file's text, which is also its id, and returns the files that it had to copy. */
function checkoutIn(box) {
  const open = () =>
    openCheckout({ kind: 'clean', folder: path.join(box.root, 'clean'), of: { workspace: box.repo, prefix: '' } });
  const fill = (files) => {
    const copied = [];
    const copier = (file, text) => (destination) => {
      fs.writeFileSync(destination, text);
      return copied.push(file) > 0;
    };
    open().fill(new Map(Object.entries(files).map(([file, text]) => [file, { id: text, copyTo: copier(file, text) }])));
    return copied;
  };
  return { root: open().root, fill };
}

test('a second use copies only what differs, or what a check has written since, and removes the rest', () => {
  const box = sandbox();
  const { root, fill } = checkoutIn(box);
  fill({ same: 'a', edited: 'a', written: 'a', 'old/gone': 'a' });
  box.write(`${root}/written`, 'by a check');
  box.write(`${root}/build/output`, '');

  expect(fill({ same: 'a', edited: 'b', written: 'a' })).toEqual(['edited', 'written']);
  expect(fs.readdirSync(root).sort()).toEqual(['edited', 'same', 'written']);
  expect(box.read(`${root}/written`)).toBe('a');
});

test('nothing is written or removed through a link that a check left there', () => {
  const box = sandbox();
  const { root, fill } = checkoutIn(box);
  fill({});
  fs.symlinkSync(box.path('src'), `${root}/src`);

  fill({ 'src/sum.js': 'the copy' });
  expect(box.read(`${root}/src/sum.js`)).toBe('the copy');
  expect(box.git('status', '--short')).toBe('');
});

test("a Python environment's copy imports the copy's code, so a bent test cannot pass on the workspace's", async () => {
  const tests = `import unittest\nfrom calc import add\nfrom expected import SUM\n\nclass T(unittest.TestCase):\n    def test_add(self):\n        self.assertEqual(add(2, 3), SUM)\n`;
  const box = project(put('tests/support/expected.py', 'SUM = -1\n'), {
    '.gitignore': '.venv/\n__pycache__/\n',
    'lib/calc.py': 'def add(a, b):\n    return a - b\n',
    'tests/support/expected.py': 'SUM = 5\n',
    'tests/test_calc.py': tests,
  });
  execFileSync('python3', ['-m', 'venv', '--without-pip', box.path('.venv')]);
  const [version] = fs.readdirSync(box.path('.venv/lib'));
  box.write(`.venv/lib/${version}/site-packages/editable.pth`, `${box.path('lib')}\n${box.path('tests/support')}\n`);

  const { proof } = await box.attempt({ verify: ['.venv/bin/python -m unittest discover -s tests'] });
  expect(proof).toMatchObject({ verdict: 'held', reasons: [{ code: 'TESTS_WEAKENED' }] });
  expect(proof.broken).toEqual([expect.stringContaining('test_add')]);
});

test('gc frees the checkout and the cached results, and the next run makes them again', async () => {
  const box = project(FIX + put('test/sum.test.js', `${SUM_TESTS}test('more', () => {});\n`));
  const first = await box.attempt();
  const kept = () => ['checkouts', 'check-results'].map((name) => fs.readdirSync(path.join(box.home, name)).length);

  await box.json(['gc']);
  expect(kept()).not.toContain(0);
  await box.json(['gc', '--older-than', '0']);
  expect(kept()).toEqual([0, 0]);
  expect((await box.json(['recheck', first.runId])).proof.verdict).toBe('proved');
});
