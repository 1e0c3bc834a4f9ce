import fs from 'node:fs';
import { expect, test } from 'vitest';
import { OWN_FILE, pipelineBox } from '../../support/pipeline.js';

/** A check that says where it runs. `inBatch` is run only in a batch's worktree. */
const logged = (task, check, inBatch = ':') => [
  task,
  {
    verify: [
      `place=other; case $PWD in *-batch) place=batch;; esac; echo $place ${task} >> "$SIGNALS/checks"; if [ $place = batch ]; then ${inBatch}; fi; ${check}`,
    ],
  },
];
const checksRun = (box) => box.read('../signals/checks').trim().split('\n');

async function approveAll(box, ...tasks) {
  await box.add(...tasks);
  await box.go();
  for (const task of tasks) await box.pipeline('approve', [task].flat()[0]);
  box.write('../signals/checks', '');
}

test('the good tasks of a batch merge, and one that fails, conflicts or was edited takes the usual way', async () => {
  const box = pipelineBox({
    pipeline: { approval: 'human' },
    work: `
      if (task.endsWith('.merge')) write('src/list.txt', 'both');
      else { ${OWN_FILE} if ('ad'.includes(task)) write('src/list.txt', task); }`,
  });
  await approveAll(box, ['a', { verify: ['test ! -f src/c.txt'] }], 'b', 'c', 'd', 'e');
  box.write(`${(await box.show('e')).worktree}/src/e.txt`, 'edited');

  const ended = await box.go();
  expect(ended.states).toEqual({ a: 'merged', b: 'merged', c: 'merge_incomplete', d: 'merged', e: 'review_passed' });
  expect(ended.tasks[2].reason).toMatch(/^The combined tree fails its checks\. CHECK_FAILED.*test ! -f src\/c\.txt/s);

  // The branch was never at the commit that merges `a` alone.
  const branch = ended.plans[0].branches[0].name;
  expect(box.git('log', '--walk-reflogs', '--format=%s', branch).match(/(?<=^Merge .*\()\w/gm)).toEqual(['d', 'b']);
  expect(box.git('ls-tree', '--name-only', `${branch}:src`)).toBe('a.txt\nb.txt\nd.txt\nlist.txt\nsum.js');
  expect((await box.pipeline('diff', 'b')).modifiedFiles).toEqual(['src/b.txt']);
  expect((await box.journeys()).b.slice(-3)).toEqual(['pending_merge', 'merging', 'merged']);
}, 300_000);

test('a batch goes on without a cancelled task, and no kill makes it repeat a check', async () => {
  const box = pipelineBox({ pipeline: { approval: 'human' } });
  const waitFor = (name) => `touch "$SIGNALS/in-${name}"; until [ -f "$SIGNALS/${name}" ]; do sleep 0.1; done`;
  await approveAll(
    box,
    logged('a', 'test -f src/a.txt'),
    logged('b', 'test -f src/b.txt', waitFor('never')),
    logged('c', 'test -f src/c.txt', waitFor('go')),
  );

  const first = box.start(['pipeline', 'run']);
  await box.signalled('in-never');
  await box.pipeline('cancel', 'b');
  await box.signalled('in-go');
  first.child.kill('SIGKILL');
  await first.ended;

  box.hook(
    'reference-transaction',
    `if [ $1 = committed ] && grep -q '/plan$' && [ -f "$SIGNALS/pid" ]; then kill -9 $(cat "$SIGNALS/pid"); rm "$SIGNALS/pid"; fi`,
  );
  const second = box.start(['pipeline', 'run']);
  box.write('../signals/pid', String(second.child.pid));
  box.signal('go');
  expect((await second.ended).code).toBe(null);

  const ended = await box.go();
  expect(ended.states).toEqual({ a: 'merged', b: 'cancelled', c: 'merged' });
  expect(box.git('ls-tree', '--name-only', `${ended.plans[0].branches[0].name}:src`)).toBe('a.txt\nc.txt\nsum.js');
  expect(checksRun(box)).toEqual(['batch a', 'batch b', 'batch a', 'batch c']);
  expect(fs.readdirSync(`${box.env.AGENTCTL_HOME}/worktrees`).filter((name) => name.endsWith('-batch'))).toEqual([]);
});

test("the landing takes a batch's result, unless the base has moved", async () => {
  const box = pipelineBox({ pipeline: { approval: 'human' } });
  await approveAll(box, logged('a', 'test ! -f trap'), logged('b', 'true'));
  const start = box.git('rev-parse', 'HEAD');
  box.write('trap', '');
  box.git('add', 'trap');
  box.git('commit', '--message=Trap');
  expect(await box.go()).toMatchObject({ exit: 3, attention: [{ kind: 'landing' }] });

  box.git('reset', '--keep', start);
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(checksRun(box)).toEqual(['batch a', 'batch b', 'other a', 'other b']);
});

test('a merge check that lacks a package is an obstacle, and not a failed check', async () => {
  const box = pipelineBox({
    pipeline: { approval: 'human' },
    files: { '.gitignore': 'node_modules/\n', 'package.json': '{"dependencies": {"tool": "1"}}' },
  });
  box.write('node_modules/tool/index.js', '');
  await approveAll(box, ['a', { verify: [{ command: 'node -r tool -e 0', once: true }] }]);
  fs.rmSync(`${(await box.show('a')).worktree}/node_modules/tool`, { recursive: true });

  expect((await box.go()).tasks).toMatchObject([
    { status: 'merge_incomplete', reason: expect.stringMatching(/^CHECK_SETUP: .*needs the package "tool"/) },
  ]);
});
