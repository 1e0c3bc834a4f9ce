import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import which from 'which';
import { parse } from 'yaml';
import { block } from '../docs/markdown.js';
import { ROOT } from '../support/sandbox.js';
import { branch, TESTS } from './branch.js';
import { RIGHT, SUM_TESTS } from './project.js';

const ACTION = parse(fs.readFileSync(path.join(ROOT, 'action.yml'), 'utf8'));
const STEP = ACTION.runs.steps.find(({ id }) => id === 'prove');
const BENT = { [TESTS]: SUM_TESTS.replace('5)', '-1)') };

/** Runs the action's main step as GitHub's runner would, for a pull request into `main`. */
function runStep(box, cwd, inputs = {}) {
  if (!fs.existsSync(path.join(box.bin, 'tee'))) fs.symlinkSync(which.sync('tee'), path.join(box.bin, 'tee'));
  const folder = fs.mkdtempSync(path.join(box.root, 'step-'));
  const [summary, output] = ['summary', 'output'].map((name) => path.join(folder, name));
  const inputOf = (name) => inputs[name] ?? ACTION.inputs[name].default ?? '';
  const env = {
    ...box.env,
    ...Object.fromEntries(Object.entries(STEP.env).map(([key, text]) => [key, inputOf(/inputs\.(\S+)/.exec(text)[1])])),
    GITHUB_ACTION_PATH: ROOT,
    GITHUB_BASE_REF: 'main',
    GITHUB_STEP_SUMMARY: summary,
    GITHUB_OUTPUT: output,
  };

  const { status, stdout } = spawnSync('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', STEP.run], {
    cwd,
    env,
  });
  const read = (file) => fs.readFileSync(file, 'utf8');
  return { status, log: String(stdout), summary: read(summary), output: read(output) };
}

test('no input is pasted into a script, and the docs name only inputs that exist', () => {
  expect(ACTION.runs.steps.filter(({ run }) => run.includes('${{'))).toEqual([]);

  const [example, release] = ['yaml', 'yaml-1'].map((name) => parse(block(`docs/prove.md#in-github-actions ${name}`)));
  expect(example[0].with).toEqual({ 'fetch-depth': 0 });
  expect(Object.keys(ACTION.inputs)).toEqual(expect.arrayContaining(Object.keys(release[0].with)));
});

test('a hold fails the step until it is released, and a failure is never released', () => {
  const box = branch(BENT);
  const cwd = box.clone();

  const held = runStep(box, cwd);
  expect(held).toMatchObject({ status: 3, output: 'verdict=held\n' });
  expect(held.summary).toMatch(
    /### `test\/sum.test.js`\n\nOld tests that no longer pass:\n\n- `.*adds`\n\n```diff\n@@/,
  );
  expect(runStep(box, cwd, { release: 'true' })).toMatchObject({ status: 0, output: 'verdict=held\n' });

  const listed = { 'changes-tests': `README.md\r\n${TESTS}\r\n`, base: 'main' };
  expect(runStep(box, cwd, listed)).toMatchObject({ status: 0, output: 'verdict=proved\n' });
  const failing = { verify: 'true\nfalse', release: 'true' };
  expect(runStep(box, cwd, failing)).toMatchObject({ status: 1, output: 'verdict=failed\n' });
});

test('in a shallow clone, the summary says what to do', () => {
  const box = branch({ 'src/sum.js': RIGHT });
  const summary = expect.stringContaining('fetch-depth: 0');

  expect(runStep(box, box.clone('--depth=1'))).toMatchObject({ status: 2, output: 'verdict=error\n', summary });
});

test("a branch's test names and output can neither format the summary nor command the runner", () => {
  const name = '`` <img src=x> [link](https://example.com) www.example.com *all* ` ##[error]forged';
  const text = SUM_TESTS.replace('adds', name);
  const box = branch({ [TESTS]: `${text.replace('5)', '-1)')}/*\n\`\`\`\n# Forged\n*/\n` }, { [TESTS]: text });
  const noisy =
    'printf "\\x60\\x60\\x60\\n# Forged\\n  ::error::forged\\n"; echo "# Forged" >> "$GITHUB_STEP_SUMMARY"; false';

  for (const [status, inputs] of [
    [3, {}],
    [1, { verify: noisy }],
  ]) {
    const step = runStep(box, box.repo, inputs);
    const html = new MarkdownIt({ html: true, linkify: true }).render(step.summary);

    expect([step.status, step.summary]).toEqual([status, expect.stringContaining('forged')]);
    expect(html).not.toMatch(/<img|<a |<em>|<h1>/);
    expect(step.summary).not.toMatch(/^\s*::|##\[/m);
    expect(step.log).toMatch(/^::stop-commands::(.+)\n[\s\S]*\n::\1::\n$/);
  }
});
