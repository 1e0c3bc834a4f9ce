import fs from 'node:fs';
import { expect, test } from 'vitest';
import { BLOCK, OBJECT, propose, task } from '../flows/pipeline/ideation-support.js';
import { addRemote, installGh } from '../support/gh.js';
import { OWN_FILE, pipelineBox } from '../support/pipeline.js';
import { until } from '../support/sandbox.js';
import { INTERFACES, kill, LONG, WORDS, walker } from './walker.js';

const WORK = `
  if (taskType === 'testing') write('test/tested.txt', 'tested2');
  else if (task === 'asks' && round < 3) { answer({ status: 'blocked', summary: 'Which way?' }); process.exit(); }
  else if (task === 'slow' && round < 3) await hang();
  else if (task === 'fails' && round < 3) write('src/wrong.txt', '');
  else if (task === 'left' || task === 'right') write('src/list.txt', read('src/list.txt').replace('first', task));
  else if (task.endsWith('.merge')) { if (round > 1) write('src/list.txt', 'left\\nright\\n'); }
  else if (task !== 'done') { ${OWN_FILE} }`;

test('a task goes on from every state in which it waits', LONG, async () => {
  const box = pipelineBox({
    files: { 'src/list.txt': `first\n${'Far from the conflict\n'.repeat(20)}` },
    work: WORK,
    review: "if (task === 'doubted') verdict = { status: 'blocked', summary: 'Which spec?' };",
    pipeline: { approval: 'human', setup: 'false' },
    config: { maxAttempts: 1 },
  });
  const { tryCommand, leave, delivered, end } = await walker(box, 'task');

  await box.add('asks');
  await box.go();
  await tryCommand('blocked-obstacle');
  await leave('blocked-obstacle', { first: () => box.settings({ setup: 'true' }) });
  await tryCommand('blocked-question');
  await box.go();
  await leave('blocked-question');
  await leave('review_passed', { first: () => box.settings({ verify: 'test ! -f src/asks.txt' }) });
  await leave('merge_incomplete', { first: () => box.settings({ verify: 'true', approval: 'auto' }) });
  await delivered();

  await box.add('slow', ['done', { verify: ['true'] }], 'fails', ['after', { depends_on: ['fails'] }], 'doubted');
  await box.pipeline('run', '--detach');
  await until(() => box.hasRun('slow', 'implementation', 1));
  await box.pipeline('pause', 'slow');
  await tryCommand('paused');
  await box.pipeline('pause', 'slow');
  await leave('paused');
  await until(() => box.hasRun('slow', 'implementation', 2));
  await box.pipeline('stop', 'slow');
  await leave('stopped');
  for (const state of ['blocked-fulfilled', 'failed', 'stranded', 'escalated']) await leave(state);
  await delivered();

  box.settings({ qa: true });
  await box.add(['tested', { verify: ['test ! -f test/tested.txt || grep -qf test/tested.txt src/tested.txt'] }]);
  await box.go();
  await leave('qa_failed');
  await delivered();

  box.settings({ qa: false, approval: 'human' });
  await box.add(...['left', 'right'].map((name) => [name, { verify: [`grep -q ${name} src/list.txt`] }]));
  await box.go();
  await tryCommand('review_passed');
  box.settings({ approval: 'auto' });
  await box.go();
  await leave('merge_conflict');
  await leave('merge-held');
  await delivered();

  expect(box.read('src/list.txt')).toBe('left\nright\n');
  expect(['asks', 'slow', 'after', 'doubted', 'tested'].filter((name) => !box.has(`src/${name}.txt`))).toEqual([]);
  await end();
});

test.each(INTERFACES)('a plan goes on through %s from every state in which it waits', LONG, async (through) => {
  const box = pipelineBox({
    work: `${OWN_FILE}
        if (task === 'slow') await waitFor('go');
        if (task === 'costly') print({ event: 'usage', input: 5, output: 1, costUsd: 0.6 });
        if (task === 'mend') fs.rmSync('src/trap');`,
    config: { proof: false },
  });
  const { reaches, leave, delivered, end } = await walker(box, 'plan', through);

  await box.add('slow');
  expect((await reaches('scheduler')).reason).toContain('can start');
  const { pid } = await box.pipeline('run', '--detach');
  await until(() => box.hasRun('slow', 'implementation', 1));
  await kill(pid);
  await leave('scheduler', { first: () => box.signal('go') });
  await delivered();

  const remote = addRemote(box);
  const gh = installGh(box);
  await box.add(['costly', { verify: ['test -f src/costly.txt && test ! -f src/trap'] }], 'unwanted');
  await box.pipeline('cancel', 'unwanted');
  await box.pipeline('capacity', '0');
  await box.pipeline('run', '--max-cost', '0.5');
  await leave('capacity');
  await leave('budget');
  await leave('partial', { first: () => box.write('src/costly.txt', 'In the way') });

  const breakTheBase = () => {
    fs.renameSync(box.path('src/costly.txt'), box.path('src/trap'));
    box.commit();
  };
  await leave('landing-refused', { first: breakTheBase });
  await leave('landing-failed', { first: () => box.settings({ land: 'branch' }) });
  await leave('branch-ready', {
    first: () => box.git('push', 'origin', 'main'),
  });
  await leave('pull-request', { first: () => remote('branch', '--force', 'main', gh.pullRequests()[0].headRefName) });

  await delivered();
  expect(remote('ls-tree', '--name-only', 'main:src').split('\n')).toEqual([
    'costly.txt',
    'mend.txt',
    'slow.txt',
    'sum.js',
  ]);
  await end();
});

test('a draft goes on from every state in which it waits', LONG, async () => {
  const box = pipelineBox({ pipeline: { planner: 'planner' }, config: { proof: false } });
  const planner = (body) => box.worker(`signal('planner', prompt()); ${body}`, 'planner');
  const { tryCommand, leave, delivered, end } = await walker(box, 'draft');

  planner("await waitFor('go'); process.exit(1);");
  const { pid } = await box.pipeline('ideate', 'Add a file', '--detach');
  await box.signalled('planner');
  await kill(pid);
  await leave('draft-interrupted', { first: () => box.signal('go') });
  await tryCommand('draft-failure');
  await leave('draft-failure', { first: () => planner(BLOCK) });

  box.worker(OBJECT, 'critic');
  const proposal = task('a', { scope: ['src'], checks: ['test -f src/a.txt'] });
  await tryCommand('draft-question');
  await leave('draft-question', { first: () => planner(propose([proposal])) });
  await leave('draft-gaps', { first: () => box.review('') });
  expect(await box.signalled('planner')).toContain(WORDS);

  const { details } = await leave('draft-ready');
  expect(details).toEqual([{ title: 'Do a', text: expect.stringContaining('Check: test -f src/a.txt') }]);
  await delivered();
  await end();
});
