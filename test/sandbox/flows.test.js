import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { planned } from '../support/phases.js';
import { pipelineBox } from '../support/pipeline.js';
import { FIX_AND_ANSWER, SUM_CHECK, SUM_FILES } from '../support/sandbox.js';
import { withBubblewrap } from './support.js';

/** It fails wherever the home can be seen, so every run of the checks has to be confined. */
const CHECK = `test ! -e "$AGENTCTL_HOME/ledger.sqlite" && ${SUM_CHECK}`;

function sandboxesOfRuns(box) {
  const runs = path.join(box.home, 'runs');
  return fs.readdirSync(runs).map((id) => JSON.parse(box.read(path.join(runs, id, 'observations.json'))).sandbox);
}

test("a contract's sandbox holds for its task in the pipeline, for its review and for the landing", async () => {
  const box = withBubblewrap(pipelineBox());
  box.worker(FIX_AND_ANSWER);
  box.worker('report();', 'critic');
  await box.add(['sum', { scope: ['src'], verify: [CHECK], sandbox: true }]);
  box.write('other.txt', 'The base has moved.\n');
  box.commit();

  expect(await box.json(['pipeline', 'run'])).toMatchObject({ exit: 0 });
  expect(box.read('src/sum.js')).toContain('a + b');
  expect(sandboxesOfRuns(box).length).toBeGreaterThanOrEqual(3);
  expect(new Set(sandboxesOfRuns(box))).toEqual(new Set(['bubblewrap']));
});

function pipelineUpToApproval() {
  const box = withBubblewrap(pipelineBox({ pipeline: { approval: 'human' } }));
  box.worker("write('src/' + process.env.AGENTCTL_TASK_ID + '.txt', ''); answer();");
  box.worker('report();', 'critic');
  return box;
}

test('a pipeline stays in the sandbox when the configuration that asked for it is gone', async () => {
  const box = pipelineUpToApproval();
  box.write('agentctl.config.json', '{ "sandbox": true }');
  await box.add('a');
  expect((await box.go()).states).toEqual({ a: 'review_passed' });

  fs.rmSync(box.path('agentctl.config.json'));
  await box.add('b');
  expect((await box.cli(['pipeline', 'run'])).stderr).toContain('SANDBOX_KEPT');
  expect(sandboxesOfRuns(box)).toEqual(Array(4).fill('bubblewrap'));
});

test("an appended task is confined as the plan's contracts are", async () => {
  const box = pipelineUpToApproval();
  await box.add(['a', { sandbox: true }]);
  await box.pipeline('append', 'b', '--verify', 'test -f src/b.txt');

  expect((await box.go()).states).toEqual({ a: 'review_passed', b: 'review_passed' });
  expect(sandboxesOfRuns(box)).toEqual(Array(4).fill('bubblewrap'));
});

test('a step file can ask for the sandbox', async () => {
  const step = `---\nscope: [src]\nsandbox: true\nverify: ['${CHECK}']\n---\n# Fix the sum\n`;
  const box = withBubblewrap(planned({ steps: 1, files: { ...SUM_FILES, 'phases/mvp/step0.md': step } }));
  box.worker(FIX_AND_ANSWER);

  expect(await box.json(['phase', 'run', 'mvp'])).toMatchObject({ exit: 0 });
  expect(sandboxesOfRuns(box)).toEqual(['bubblewrap']);
});
