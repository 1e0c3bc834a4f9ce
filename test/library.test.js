import { afterEach, expect, test, vi } from 'vitest';
import { AgentctlError, accept, awaitRun, dispatch, parseContract, readDiff, verifyHash } from '../dist/index.js';
import { withBubblewrap } from './sandbox/support.js';
import { FIX_AND_ANSWER, sandbox } from './support/sandbox.js';

afterEach(() => vi.unstubAllEnvs());

function enter(box) {
  for (const [name, value] of Object.entries({ ...box.env, XDG_CONFIG_HOME: '' })) vi.stubEnv(name, value);
  return box;
}

test('a program dispatches, waits and verifies through the library', async () => {
  const box = enter(sandbox());
  box.worker(`await waitFor('go'); ${FIX_AND_ANSWER}`);
  const contract = box.contract();

  const { runId } = await dispatch(contract, { workspace: box.repo });
  const early = await awaitRun(runId, { waitSeconds: 0 });
  box.signal('go');
  const { finished, result } = await awaitRun(runId);

  expect(parseContract(box.read(contract), contract)).toMatchObject({ taskId: 'sum', scope: ['src/**'] });
  expect(early).toMatchObject({ finished: false, run: { runId } });
  expect({ finished, status: result.status }).toEqual({ finished: true, status: 'SUCCESS' });
  expect(await verifyHash(runId, { expect: result.resultHash })).toMatchObject({ ok: true });
  await expect(awaitRun('unknown')).rejects.toBeInstanceOf(AgentctlError);
});

test('a program has work done in a worktree and the sandbox, reads its diff and accepts it', async () => {
  const box = enter(withBubblewrap(sandbox()));
  box.worker(`try { write(${JSON.stringify(box.path('README.md'))}, 'stray'); } catch {} ${FIX_AND_ANSWER}`);

  const { runId } = await dispatch(box.contract(), { workspace: box.repo, worktree: true, sandbox: true });
  const { result } = await awaitRun(runId);
  expect(result).toMatchObject({ deliverable: true, worktree: expect.any(String), sandbox: 'bubblewrap' });
  expect(box.git('status', '--short')).toBe('');
  expect((await readDiff(runId)).patch).toContain('+export const sum = (a, b) => a + b;');

  expect((await accept(runId, { by: 'a program' })).report).toContain('**Accepted** by a program');
  expect([box.git('status', '--short'), box.has(result.worktree)]).toEqual([' M src/sum.js', false]);
});
