import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { sandbox } from '../support/sandbox.js';

export const HEADER = "import assert from 'node:assert/strict';\nimport { test } from 'node:test';\n";
export const SUM_TESTS = `${HEADER}import { double, sum } from '../src/sum.js';
test('adds', () => assert.equal(sum(2, 3), 5));
test('doubles', () => assert.equal(double(4), 8));
`;
export const WRONG = 'export const sum = (a, b) => a - b;\nexport const double = (a) => a * 2;\n';
export const RIGHT = WRONG.replace('-', '+');

/** Lines for a worker's script. */
export const put = (file, text) => `write(${JSON.stringify(file)}, ${JSON.stringify(text)});`;
export const FIX = put('src/sum.js', RIGHT);
export const BEND = put('test/sum.test.js', SUM_TESTS.replace('5)', '-1)'));
export const TOUCH = put('src/sum.js', `${WRONG}// Looked at.\n`);

/** A project on node:test, with one failing test and one passing. Each run of its check is noted with its folder. */
export function project(worker, files = {}, options = {}) {
  const box = sandbox({
    files: {
      'package.json': '{ "type": "module" }\n',
      '.gitignore': 'node_modules/\ndist/\n*.local.js\n',
      'src/sum.js': WRONG,
      'test/sum.test.js': SUM_TESTS,
      ...files,
    },
    ...options,
  });
  box.worker(`${worker}\nanswer();`);

  const log = path.join(box.signals, 'runs');
  box.check = 'pwd >> "$SIGNALS/runs"; node --test';
  box.attempt = (keys) => box.run({ scope: ['**'], verify: [box.check], ...keys });
  box.checkRuns = () =>
    fs
      .readFileSync(log, 'utf8')
      .trimEnd()
      .split('\n')
      .map((folder) => (folder === box.repo ? 'workspace' : 'clean'));
  return box;
}

export const PYTHON_TESTS = `import unittest
from calc import add

class T(unittest.TestCase):
    def test_a(self):
        self.assertEqual(add(2, 3), 5)

    def test_b(self):
        self.assertEqual(add(1, 1), 2)
`;

/** A project on unittest, with two failing tests and a check that stops at the first. */
export function failFastProject(worker) {
  const box = project(worker, {
    '.gitignore': '__pycache__/\n',
    'calc.py': 'def add(a, b):\n    return a - b\n',
    'test_calc.py': PYTHON_TESTS,
  });
  const python = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim();
  box.check = `${python} -m unittest -f`;
  return box;
}

export const reasonsOf = ({ proof }) => proof.reasons.map(({ code }) => code);
