import { expect, test } from 'vitest';
import { requireAuthority } from '../../../src/flows/pipeline/actions/rules.ts';
import { openBoard } from '../../support/board.js';
import { OWN_FILE, pipelineBox } from '../../support/pipeline.js';
import { until } from '../../support/sandbox.js';

const BODY = Array.from({ length: 1200 }, (_, index) => `line ${index}\n`).join('');
const SHORTENED = BODY.replace(/line 100\n.*line 1099\n/s, '');

/** Each task rewrites the first line. The merger keeps both, and drops 1,000 lines unless it is told not to. */
function conflictBox(options) {
  return pipelineBox({
    files: { 'src/list.txt': `first\n${BODY}`, '.gitattributes': '*.txt conflict-marker-size=12\n' },
    pipeline: { approval: 'human' },
    work: `
      const list = read('src/list.txt');
      if (task.endsWith('.merge')) {
        const both = list.replace(/^[<=>]{12}.*\\n/gm, '');
        write('src/list.txt', heard.includes('Keep every line') ? both : both.replace(/line 100\\n.*line 1099\\n/s, ''));
      } else { ${OWN_FILE} write('src/list.txt', list.replace('first', '<b>' + task)); }`,
    ...options,
  });
}

test("a merger's change far from the conflict is held and shown, and the merger can try again", async () => {
  const box = conflictBox();
  box.git('config', 'merge.conflictStyle', 'diff3');
  await box.add('a', 'b');
  await box.go();
  await box.pipeline('approve', 'a');
  await box.go();
  box.settings({ approval: 'auto' });

  const held = await box.go();
  expect(held).toMatchObject({
    exit: 3,
    states: { b: 'merge_conflict' },
    attention: [
      {
        reason: expect.stringMatching(/CHANGED_OUTSIDE_CONFLICT.*1,000 lines removed, 0 added/),
        actions: ['approve', 'request-changes', 'resolve', 'cancel'],
        changedOutsideConflict: { excerpt: { lines: expect.arrayContaining(['-line 100']) } },
      },
    ],
  });
  expect(box.heard('b.merge', 'implementation', 1)).toContain('Change only the lines between the markers.');
  const changed = (await box.pipeline('diff', 'b')).patch.match(/^[-+](?![-+]).*/gm);
  expect(changed).toEqual(Array.from({ length: 1000 }, (_, index) => `-line ${index + 100}`));

  const { conflictSides, worktree } = await box.show('b');
  expect(conflictSides).toMatchObject([
    {
      path: 'src/list.txt',
      theirs: { tasks: [{ taskId: 'a' }], commits: { lines: [] } },
      hunks: [{ line: 1, ours: { lines: ['<b>b'] }, theirs: { lines: ['<b>a'] } }],
    },
  ]);
  expect(await box.pipeline('approve', 'b')).toMatchObject({ exit: 3, error: { code: 'CHANGED_OUTSIDE_CONFLICT' } });
  box.write(`${worktree}/src/b.txt`, 'Mine');
  expect(await box.pipeline('approve', 'b', '--reason', 'Yes.')).toMatchObject({ error: { code: 'OWN_RESOLUTION' } });
  box.git('-C', worktree, 'checkout', 'src/b.txt');

  await box.pipeline('resolve', 'b', 'Keep every line.');
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect(box.read('src/list.txt')).toBe(`<b>b\n<b>a\n${BODY}`);
  await box.journeys();
});

test('so is one in a conflict with the base, also after a kill, and the board can keep it', async () => {
  const box = conflictBox();
  await box.add('a');
  await box.go();
  box.write('src/list.txt', `base\n${BODY}`);
  box.git('commit', '-am', 'Rename the first entry');
  box.settings({ approval: 'auto' });

  // Killed once the resolution is on the task's branch, and before it is held.
  box.review("if (task.endsWith('.merge')) { signal('reviewing', 'yes'); await waitFor('killed'); }");
  const scheduler = box.start(['pipeline', 'run']);
  await box.signalled('reviewing');
  scheduler.child.kill('SIGKILL');
  await scheduler.ended;
  box.signal('killed');

  const { attention } = await box.go();
  expect(attention).toMatchObject([{ task: { title: 'Bring the plan up to date with main' } }]);
  const board = await openBoard(box);
  const view = () => board.ask(`/plan-tasks/${attention[0].task.id}`);
  const { offers, conflictSides } = await view();
  expect(conflictSides).toMatchObject([
    {
      ours: { name: 'main', commits: { lines: [expect.stringContaining('Rename the first entry')] } },
      theirs: { tasks: [{ taskId: 'a' }] },
    },
  ]);
  expect((await board.ask(`/plan-tasks/${attention[0].task.id}/diff`)).files).toMatchObject([
    { path: 'src/list.txt', additions: 0, deletions: 1000 },
  ]);

  expect(await board.act(offers[0], 'They were dead code.')).toMatchObject({ http: 200 });
  await until(async () => (await view()).status === 'merged');
  await box.idle();
  expect(box.read('src/list.txt')).toBe(`base\n<b>a\n${SHORTENED}`);
  expect((await view()).notes).toMatchObject([{ action: 'approve', via: 'board', text: 'They were dead code.' }]);
});

test('so is one in the refresh before a revision, which goes on once it is kept', async () => {
  const box = conflictBox();
  await box.add('a', 'b');
  await box.go();
  await box.pipeline('approve', 'a');
  await box.go();
  await box.pipeline('request-changes', 'b', 'Once more.');
  box.settings({ approval: 'auto' });

  expect(await box.go()).toMatchObject({ exit: 3, states: { b: 'merge_conflict' } });
  // With no words the merger does the same again. That is held too, and uses up no revision.
  await box.pipeline('resolve', 'b');
  expect(await box.go()).toMatchObject({ exit: 3, states: { b: 'merge_conflict' } });
  expect(await box.show('b')).toMatchObject({ revisions: 1 });
  expect([box.hasRun('b.merge', 'implementation', 2), box.hasRun('b', 'implementation', 2)]).toEqual([true, false]);
  await box.pipeline('resolve', 'b', 'approve', '--reason', 'They were dead code.');
  expect(await box.go()).toMatchObject({ exit: 0 });
  expect([box.read('src/b.txt'), box.read('src/list.txt')]).toEqual(['b2', `<b>b\n<b>a\n${SHORTENED}`]);
});

test('an agent may keep a held resolution only where escalations are delegated', () => {
  const task = { id: '1', title: 'b', status: 'merge_conflict', progress: { conflict: { outside: {} } } };
  const keep = (pipeline) => () => requireAuthority(task, { action: 'approve' }, { via: 'mcp' }, { pipeline });
  expect(keep({ approval: 'auto', escalations: 'human' })).toThrow('pipeline.escalations');
  expect(keep({ approval: 'human', escalations: 'delegated' })).not.toThrow();
});
