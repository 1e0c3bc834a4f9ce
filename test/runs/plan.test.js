import { afterEach, expect, test, vi } from 'vitest';
import { defaultConfig } from '../../src/config/config.ts';
import { loadPlan } from '../../src/runs/stored-run.ts';
import { sandbox } from '../support/sandbox.js';

afterEach(() => {
  vi.unstubAllEnvs();
});

test('a stored plan gets the defaults of the settings that it predates, and keeps its own', () => {
  const box = sandbox();
  vi.stubEnv('AGENTCTL_HOME', box.home);
  const { notify: _notify, pipeline: _pipeline, ...older } = defaultConfig();
  box.write(`${box.home}/runs/old/plan.json`, JSON.stringify({ runId: 'old', config: { ...older, maxAttempts: 7 } }));

  expect(loadPlan('old')).toEqual({ runId: 'old', config: { ...defaultConfig(), maxAttempts: 7 } });
});
