import { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { dismissReadyRunner, keepRunnerReady, readyRunId, startRunner } from '../../src/runs/start-runner.ts';
import { sandbox } from '../support/sandbox.js';

afterEach(() => {
  dismissReadyRunner();
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

test('the id of a ready runner that has died serves one run, and is not offered to the next contract', async () => {
  const box = sandbox();
  fs.mkdirSync(box.home);
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  // Node refuses to start with this, so every runner dies at once.
  vi.stubEnv('NODE_OPTIONS', '--no-such-flag');
  const spawn = vi.spyOn(ChildProcess.prototype, 'spawn');

  keepRunnerReady();
  const runId = readyRunId();
  await once(spawn.mock.contexts[0], 'exit');
  await startRunner(runId);

  expect(spawn.mock.contexts[1].spawnargs.at(-1)).toBe(runId);
  expect(readyRunId()).toBeUndefined();
});
