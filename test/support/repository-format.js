import { expect, test } from 'vitest';
import { commitFile, diverge, everHad, OPERATIONS } from './git-states.js';
import { COMPLETED, commitsOf, planned } from './phases.js';
import { pipelineBox } from './pipeline.js';
import { codesOf, FIX_AND_ANSWER, SUM_FILES, sandbox } from './sandbox.js';

/** Takes each flow through a repository that `git init` has made with these flags. */
export function testRepositoryFormat(initFlags) {
  test('a phase waits for a cherry-pick and a revert, and then commits on its own branch', async () => {
    const box = planned({ steps: 1, initFlags, before: "process.on('exit', () => git('commit', '-qam', 'Mine'));" });
    diverge(box);
    for (const [begin, end] of [OPERATIONS['a cherry-pick'], OPERATIONS['a revert']]) {
      begin(box);
      expect((await box.runPhase()).error?.hint).toContain(`git ${end}`);
      box.git(...end.split(' '));
    }

    expect(await box.runPhase()).toMatchObject({ exit: 0 });
    expect([box.git('branch', '--show-current'), box.subjects()]).toEqual(['feat-mvp', [...commitsOf(0), COMPLETED]]);
  });

  test('a plan lands on the branch that is checked out, without a commit that was removed from it', async () => {
    const box = pipelineBox({ initFlags, pipeline: { approval: 'human' } });
    box.git('switch', '--quiet', '--create', 'trunk');
    commitFile(box, 'secret.txt', 'key');
    await box.add('a');
    await box.go();
    box.git('reset', '--quiet', '--hard', 'HEAD~');
    await box.pipeline('approve', 'a');

    expect(await box.go()).toMatchObject({ exit: 0, deliveryStatus: 'delivered' });
    expect([box.git('show', 'trunk:src/a.txt'), everHad(box, 'trunk', 'secret.txt')]).toEqual(['a1', false]);
  });

  test('a run that stashes and switches branches is warned of, and undo brings the edits back', async () => {
    const box = sandbox({ initFlags });
    box.write('src/mine.js', 'Staged.');
    box.git('add', 'src/mine.js');
    box.worker(`git('stash', '--quiet'); git('switch', '--quiet', '--create', 'other'); ${FIX_AND_ANSWER}`);

    const { runId, warnings } = await box.run();
    expect(codesOf(warnings)).toEqual(expect.arrayContaining(['HEAD_MOVED', 'STASH_CHANGED']));

    expect(await box.json(['undo', runId])).toMatchObject({ exit: 0 });
    expect([box.read('src/sum.js'), box.git('show', ':src/mine.js')]).toEqual([SUM_FILES['src/sum.js'], 'Staged.']);
  });
}
