import { expect, test } from 'vitest';
import { runAttempts } from '../../src/flows/runtime/attempt-loop.ts';

test('a flow that asks for the same contract again and again is ended, and does not spin', async () => {
  let dispatches = 0;
  // A contract that has run already is answered with that run.
  const run = async () => {
    dispatches += 1;
    if (dispatches > 10) throw new Error('The loop went on.');
    return { runId: 'same', taskType: 'implementation' };
  };
  const flow = { runs: () => [], next: async () => ({ kind: 'attempt', write: () => ({ contract: { path: 'a' } }) }) };

  await expect(runAttempts({ run, budgetReached: () => null }, flow)).rejects.toThrow('a contract of its own');
  expect(dispatches).toBe(2);
});
