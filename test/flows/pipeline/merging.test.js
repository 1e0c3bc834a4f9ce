import { expect, test } from 'vitest';
import { OWN_FILE, pipelineBox } from '../../support/pipeline.js';

const KEEP_BOTH = "write('src/list.txt', read('src/list.txt').replace(/^[<=>]{7}.*\\n/gm, ''));";
const listing = (merger) => `
  if (task.endsWith('.merge')) { ${merger} } else { ${OWN_FILE} write('src/list.txt', task + '\\n'); }`;

/** Two tasks that are both reviewed before either is merged. */
async function approvedPair(box, ...tasks) {
  box.settings({ approval: 'human' });
  await box.add(...tasks);
  await box.go();
  for (const task of ['a', 'b']) await box.pipeline('approve', task);
  return box.go();
}

test('two tasks that pass alone and fail together do not both reach the branch', async () => {
  const box = pipelineBox({
    files: { 'src/lib.mjs': 'export const old = 1;' },
    work: `
      const name = heard.includes('Use the new name') ? 'renamed' : 'old';
      if (task === 'a') write('src/lib.mjs', 'export const renamed = 1;');
      else write('src/use.mjs', 'import { ' + name + ' } from "./lib.mjs";');`,
  });
  const ended = await approvedPair(
    box,
    ['a', { verify: ['node src/lib.mjs'] }],
    ['b', { verify: ['node src/use.mjs'] }],
  );

  expect(ended).toMatchObject({ exit: 3, states: { a: 'merged', b: 'merge_incomplete' } });
  expect(box.git('ls-tree', '-r', '--name-only', ended.plans[0].branches[0].name)).toBe('src/lib.mjs');
  expect(await box.pipeline('retry', 'b')).toMatchObject({
    exit: 3,
    error: {
      message: expect.stringContaining('lose its context'),
      hint: 'Allowed now: request-changes, resolve, cancel, note.',
    },
  });

  await box.pipeline('request-changes', 'b', 'Use the new name.');
  box.settings({ approval: 'auto' });
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.heard('b', 'implementation', 2)).toContain("export named 'old'");
});

test("the combined tree must also pass the merged tasks' checks", async () => {
  const box = pipelineBox();
  const ended = await approvedPair(box, ['a', { verify: ['test ! -f src/b.txt'] }], 'b');
  expect(ended.states).toEqual({ a: 'merged', b: 'merge_incomplete' });

  box.settings({ verify: 'test -f src/a.txt' });
  await box.pipeline('resolve', 'b');
  expect(await box.go()).toMatchObject({ exit: 0 });
});

test('a conflict goes to a merger and a review, and needs no second approval', async () => {
  const box = pipelineBox({ work: listing(`${KEEP_BOTH} git('commit', '-am', 'Mine');`) });

  expect(await approvedPair(box, 'a', 'b')).toMatchObject({ exit: 0 });
  expect(box.read('src/list.txt')).toBe('b\na\n');
  expect(box.heard('b.merge', 'implementation', 1)).toContain('In scope:\n- `src/list.txt`\n\n');
  expect(box.heard('b.merge', 'review', 1)).toContain('-<<<<<<<');
  await box.journeys();
});

test.each([
  ['leaves the markers', "fs.appendFileSync('src/list.txt', 'Done.');", '', 'markers are left'],
  ['edits another file', `${KEEP_BOTH} write('README.md', 'Mine');`, '', 'SCOPE_VIOLATION'],
  [
    'is faulted by the review',
    KEEP_BOTH,
    "if (task === 'b.merge') verdict = finding('high', 'Wrong order.');",
    'Wrong order.',
  ],
])('when the merger %s, the files are listed, and a person can resolve them', async (_, merger, review, reason) => {
  const box = pipelineBox({ work: listing(merger), review, config: { maxAttempts: 1 } });

  const waiting = await approvedPair(box, 'a', 'b');
  expect(waiting).toMatchObject({
    exit: 3,
    states: { b: 'merge_conflict' },
    attention: [{ kind: 'conflict', conflictFiles: ['src/list.txt'], reason: expect.stringContaining(reason) }],
  });
  const { worktree, branch, targetBranch } = await box.show('b');
  expect((await box.events()).at(-1)).toMatchObject({
    event_type: 'merge:conflict',
    source_branch: branch,
    target_branch: targetBranch,
    conflict_files: ['src/list.txt'],
  });
  expect([box.git('-C', worktree, 'status', '--short'), box.read(`${worktree}/src/list.txt`)]).toEqual(['', 'b\n']);

  // The printed command merges the plan's branch as it is by then.
  const newTip = box.git('commit-tree', `${targetBranch}^{tree}`, '-p', targetBranch, '-m', 'later');
  box.git('update-ref', `refs/heads/${targetBranch}`, newTip);
  const printed = /^git (.*), commit/.exec(waiting.attention[0].next)[1];
  expect(() => box.git(...printed.split(' '))).toThrow();
  expect(box.git('-C', worktree, 'rev-parse', 'MERGE_HEAD')).toBe(newTip);
  box.write(`${worktree}/src/list.txt`, 'a and b\n');
  expect(await box.pipeline('resolve', 'b')).toMatchObject({ exit: 3, error: { code: 'MERGE_OPEN' } });
  box.git('-C', worktree, 'commit', '--all', '--no-edit');
  await box.pipeline('resolve', 'b');

  box.settings({ approval: 'auto' });
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.heard('b', 'review', 2)).toContain('+a and b');
  expect([box.read('src/list.txt'), box.read('README.md')]).toEqual(['a and b\n', '# Sum\n']);
});

test('a conflict is resolved in files of any name', async () => {
  const names = ['src/[id] (é).txt', 'src/back\\slash.txt', 'src/line\nbreak ', '!first', '~$x'];
  const box = pipelineBox({
    work: `for (const name of ${JSON.stringify(names)}) write(name, task + '\\n');`,
    config: { maxAttempts: 1 },
  });
  const anywhere = { scope: ['**'], verify: ['true'] };

  const { attention } = await approvedPair(box, ['a', anywhere], ['b', anywhere]);
  expect(attention).toEqual([]);
  expect(names.map((name) => box.read(name))).toEqual(names.map(() => 'b.merge\n'));
});

test('a conflict that has no markers is not settled by being left alone', async () => {
  const box = pipelineBox({
    work: `${listing(KEEP_BOTH)} if (!task.endsWith('.merge')) write('src/logo.png', '\\0' + task);`,
  });
  expect(await approvedPair(box, 'a', 'b')).toMatchObject({
    states: { b: 'merge_conflict' },
    attention: [{ reason: expect.stringMatching(/left src\/logo.png as/) }],
  });
});

test('a branch is refreshed before its revision, through a conflict if need be', async () => {
  const box = pipelineBox({ pipeline: { approval: 'human' }, work: listing(KEEP_BOTH) });
  await box.add('a', 'b');
  await box.go();
  await box.pipeline('approve', 'a');
  await box.go();

  box.work(`if (task.endsWith('.merge')) { ${KEEP_BOTH} } else write('src/b.txt', read('src/a.txt'));`);
  await box.pipeline('request-changes', 'b', 'Copy a.');
  box.settings({ approval: 'auto' });
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.heard('b', 'implementation', 2)).toContain('Copy a.');
  expect((await box.journeys()).b.join(' ')).toContain('re_executing merging ready executing');
  expect(box.read('src/b.txt')).toBe('a1');
});

test.each([
  ["the plan's branch", '/plan$', { deliveryStatus: 'in_progress', tasks: [{ status: 'merging' }] }],
  ['the base', 'heads/main$', { tasks: [{ status: 'merged' }], plans: [{ state: 'landing' }] }],
])('killed just as %s has moved, it goes on and merges nothing twice', async (_, ref, standing) => {
  const box = pipelineBox({ pipeline: { approval: 'human' } });
  await box.add('a');
  await box.go();
  await box.pipeline('approve', 'a');

  box.hook(
    'reference-transaction',
    `if [ $1 = committed ] && grep -q '${ref}' && [ -f "$SIGNALS/pid" ]; then kill -9 $(cat "$SIGNALS/pid"); rm "$SIGNALS/pid"; fi`,
  );
  const { child, ended } = box.start(['pipeline', 'run']);
  box.write('../signals/pid', String(child.pid));
  expect((await ended).code).toBe(null);
  expect(await box.pipeline('status')).toMatchObject(standing);

  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.git('rev-list', '--merges', '--count', 'HEAD')).toBe('1');
  expect(
    (await box.events()).filter(({ event_type }) => /merge:completed|plan:delivered/.test(event_type)),
  ).toHaveLength(2);
});

test('a plan is checked together with what the base has gained, and a task can mend that', async () => {
  const box = pipelineBox({
    pipeline: { approval: 'human' },
    work: `${OWN_FILE} if (task === 'mend') fs.rmSync('src/trap');`,
  });
  await box.add(['a', { verify: ['test ! -f src/trap'] }]);
  await box.go();
  box.write('src/trap', '');
  box.write('NEWS.md', 'Meanwhile');
  box.commit();

  box.settings({ approval: 'auto' });
  expect(await box.go()).toMatchObject({
    exit: 3,
    attention: [{ kind: 'landing', reason: expect.stringContaining('LANDING_FAILED') }],
  });
  expect(box.has('src/a.txt')).toBe(false);

  await box.pipeline('append', 'Mend');
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(['src/a.txt', 'NEWS.md', 'src/trap'].map((file) => box.has(file))).toEqual([true, true, false]);
});

test.each([
  ['src/secret.local', true, { exit: 1, attention: [{ kind: 'failed' }] }],
  ['node_modules/patch.js', true, { exit: 1, attention: [{ kind: 'failed' }] }],
  ['node_modules/patch.js', false, { exit: 3, attention: [{ kind: 'landing' }] }],
])('a file that only the worktree has cannot carry a plan onto the base: %s, proof %s', async (file, proof, ending) => {
  const files = { '.gitignore': '*.local\nnode_modules/\n' };
  const box = pipelineBox({ files, work: `${OWN_FILE} write('${file}', '');` });
  await box.add(['a', { verify: [`test -f ${file}`], proof }]);

  expect(await box.go()).toMatchObject(ending);
  expect(box.has('src/a.txt')).toBe(false);
});

test('a conflict with the base goes to a merger too', async () => {
  const box = pipelineBox({ pipeline: { approval: 'human' }, work: listing(KEEP_BOTH) });
  await box.add('a');
  await box.go();
  box.write('src/list.txt', 'base\n');
  box.commit();

  await box.pipeline('approve', 'a');
  expect(await box.go()).toMatchObject({
    exit: 0,
    tasks: [{ taskId: 'a' }, { title: 'Bring the plan up to date with main' }],
  });
  expect(box.read('src/list.txt')).toBe('base\na\n');
});
