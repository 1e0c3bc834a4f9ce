import { afterEach, expect, test, vi } from 'vitest';
import { AgentctlError, awaitRun, dispatch, parseContract, verifyHash } from '../dist/index.js';
import { FIX_AND_ANSWER, sandbox } from './support/sandbox.js';

afterEach(() => vi.unstubAllEnvs());

test('a program dispatches, waits and verifies through the library', async () => {
  const box = sandbox();
  for (const [name, value] of Object.entries({ ...box.env, XDG_CONFIG_HOME: '' })) vi.stubEnv(name, value);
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
