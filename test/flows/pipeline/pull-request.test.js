import { expect, test } from 'vitest';
import { addRemote, installGh, REPOSITORY_URL } from '../../support/gh.js';
import { pipelineBox } from '../../support/pipeline.js';

test('a squashed plan lands as one commit that names its tasks', async () => {
  const box = pipelineBox({ pipeline: { squash: true } });
  await box.add('one', 'two');

  expect(await box.go()).toMatchObject({ exit: 0, deliveryStatus: 'delivered' });
  expect(box.git('log', '--format=%s')).toBe('one, and 1 more task\ntest');
  expect(box.git('log', '-1', '--format=%b')).toMatch(/^- task-\w+ \(one\)\n- task-\w+ \(two\)$/);
  expect(box.git('diff', '--name-only', 'HEAD^')).toBe('src/one.txt\nsrc/two.txt');
  expect(box.git('status', '--short')).toBe('');
});

test('--pr opens one pull request, also after a failure and for a plan that grows', async () => {
  const box = pipelineBox({ review: "verdict = finding('low', 'Ask @boss, fixes #7.');" });
  const remote = addRemote(box);
  await box.add('one');
  expect((await box.pipeline('run', '--pr')).error.code).toBe('GH_MISSING');
  expect(box.hasRun('one', 'implementation', 1)).toBe(false);

  const gh = installGh(box, { failing: { 'pr create': 'HTTP 502' } });
  const blocked = await box.pipeline('run', '--pr', '--squash');
  expect(blocked.attention).toMatchObject([{ kind: 'landing', reason: expect.stringContaining('HTTP 502') }]);

  gh.set({ failing: {} });
  const opened = await box.go();
  expect(opened).toMatchObject({ exit: 3, plans: [{ branches: [{ pullRequestUrl: `${REPOSITORY_URL}/pull/101` }] }] });
  const [{ title, body, headRefName }] = gh.pullRequests();
  expect(title).toBe('one');
  expect(body).toMatch(/## Goal.*## Proof.*test -f src\/one.txt.*## Limitations.*Review, low/s);
  expect(body).not.toMatch(/@boss|#7/);
  expect(remote('rev-list', '--count', `main..${headRefName}`)).toBe('1');

  await box.pipeline('append', 'two', '--scope', 'src/**', '--verify', 'test -f src/two.txt');
  expect(await box.go()).toMatchObject({ exit: 3 });
  expect(gh.pullRequests()).toHaveLength(1);
  expect(remote('rev-list', '--count', `main..${headRefName}`)).toBe('2');
  expect(box.git('log', '--format=%s')).toBe('test');

  box.git('push', 'origin', `${headRefName}:main`);
  expect(await box.pipeline('status')).toMatchObject({ deliveryStatus: 'delivered' });
});
