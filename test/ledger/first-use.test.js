import { execFileSync } from 'node:child_process';
import { afterEach, expect, test, vi } from 'vitest';
import { knownProjects } from '../../src/ledger/projects.ts';
import { projectOf } from '../../src/project/identity.ts';
import { recognize } from '../../src/project/recognize.ts';
import { BIN, FIX_AND_ANSWER, sandbox } from '../support/sandbox.js';

vi.mock('../../src/project/recognize.ts', { spy: true });
afterEach(() => vi.unstubAllEnvs());

test('a project that another process records while this one looks for it stays one project', () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  vi.mocked(recognize).mockImplementationOnce(() => {
    execFileSync(process.execPath, [BIN, 'dispatch', box.contract(), '--wait'], {
      cwd: box.repo,
      env: box.env,
      stdio: 'pipe',
    });
  });

  const project = projectOf(box.repo);

  expect(knownProjects()).toMatchObject([project]);
});
