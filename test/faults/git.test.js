import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { planned } from '../support/phases.js';
import { FIX_AND_ANSWER, SUM_FILES, sandbox } from '../support/sandbox.js';

const objectOf = (box, revision) => box.path(`.git/objects/${box.git('rev-parse', revision).replace(/^../, '$&/')}`);

/** How each fault is made, and what the message and the hint must then say. */
const FAULTS = {
  'dubious ownership': [
    (box) => Object.assign(box.env, { GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' }),
    /dubious ownership.*safe\.directory/,
    /safe\.directory/,
  ],
  'a broken configuration': [
    (box) => fs.appendFileSync(box.path('.git/config'), '[core\n'),
    /bad config line/,
    /Correct that setting/,
  ],
  'an unknown extension': [
    (box) => box.write('.git/config', '[core]\nrepositoryformatversion = 1\n[extensions]\nfuture = true\n'),
    /unknown repository extension.*future/,
    /as new as/,
  ],
  'a missing git': [(box) => fs.rmSync(path.join(box.bin, 'git')), /ENOENT/, /Install git/],
  'a missing commit': [(box) => fs.rmSync(objectOf(box, 'HEAD')), /object/, /git fsck/],
  'an emptied ref': [(box) => box.write('.git/refs/heads/main', ''), /ref/, /git fsck/],
  'a lost HEAD': [(box) => fs.rmSync(box.path('.git/HEAD')), /not a git repository/, /Restore its `\.git`/],
};

test.each(Object.keys(FAULTS))(
  "with %s, commands give git's reason and the fix, and no worker starts",
  async (name) => {
    const [cause, message, hint] = FAULTS[name];
    const box = planned({ files: SUM_FILES });
    cause(box);

    for (const command of [
      ['phase', 'run', 'mvp'],
      ['pipeline', 'add', box.contract()],
    ]) {
      expect(await box.json(command)).toMatchObject({
        exit: 4,
        error: { code: 'GIT_FAILED', message: expect.stringMatching(message), hint: expect.stringMatching(hint) },
      });
    }

    const { exit, workerError } = await box.run();
    expect(exit).toBe(4);
    expect(workerError.code).toBe('GIT_FAILED');
    expect(workerError.message).toMatch(message);
    expect(workerError.message).toMatch(hint);
    expect(box.starts()).toBe('');
  },
);

test('work is neither accepted nor undone as if there were no repository, and doctor says why', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const { runId } = await box.run();
  const env = { GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' };

  for (const command of ['accept', 'undo'])
    expect((await box.json([command, runId], { env })).error?.message).toContain('dubious ownership');
  const { checks } = await box.json(['doctor'], { env });
  expect(checks.find(({ name }) => name === 'git')).toMatchObject({
    status: 'failed',
    detail: expect.stringContaining('dubious ownership'),
  });
  expect(await box.json(['undo', runId])).toMatchObject({ exit: 0 });
});

test("a run whose worker breaks git's configuration is sealed, with git's reason", async () => {
  const box = sandbox();
  box.worker(`fs.appendFileSync('.git/config', '[core\\n'); ${FIX_AND_ANSWER}`);

  const { violations, warnings } = await box.run();
  expect(violations).toMatchObject([{ path: '.git' }]);
  expect(warnings).toContainEqual({ code: 'GIT_FAILED', message: expect.stringContaining('bad config line') });
});
