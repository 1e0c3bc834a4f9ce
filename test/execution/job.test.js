import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { afterEach, expect, test, vi } from 'vitest';
import { execute } from '../../src/execution/index.ts';
import { readObservations } from '../../src/job/observations.ts';
import { freezeRun } from '../../src/runs/freeze.ts';
import { jobFor } from '../../src/runs/job.ts';
import { judge } from '../../src/verdict/verdict.ts';
import { FIX_AND_ANSWER, ROOT, sandbox } from '../support/sandbox.js';

afterEach(() => vi.unstubAllEnvs());

/** Bundles `execution/` by itself, as a package with the prompts. Returns the program and the modules that went into it. */
async function buildExecutor(box) {
  const folder = fs.mkdtempSync(path.join(box.root, 'executor-'));
  const program = path.join(folder, 'dist', 'execute-job.js');
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: ['test/execution/execute-job.js'],
    outfile: program,
    bundle: true,
    format: 'esm',
    platform: 'node',
    metafile: true,
    banner: { js: "import { createRequire as cr } from 'node:module'; const require = cr(import.meta.url);" },
  });
  for (const name of ['package.json', 'templates']) fs.symlinkSync(path.join(ROOT, name), path.join(folder, name));
  return { program, modules: Object.keys(metafile.inputs) };
}

/** Makes the job as a runner does, writes it as JSON, and executes that in a process whose home cannot exist. */
async function executeElsewhere(box, contract) {
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  const { plan } = freezeRun(box.contract(contract), { workspace: box.repo });
  const made = jobFor(plan);
  expect(JSON.parse(JSON.stringify(made))).toEqual(made);

  const file = path.join(box.root, 'job.json');
  fs.writeFileSync(file, JSON.stringify(made).replaceAll(box.home, path.join(box.root, 'elsewhere')));
  const job = JSON.parse(fs.readFileSync(file, 'utf8'));

  // Nothing can be created or read below a file.
  const noHome = path.join(file, 'home');
  const { program } = await buildExecutor(box);
  const forWorker = JSON.stringify({ PATH: box.bin, FROM_HOST: 'given' });
  const env = { PATH: box.bin, HOME: noHome, AGENTCTL_HOME: noHome, FROM_PROCESS: 'inherited' };
  execFileSync(process.execPath, [program, file, forWorker], { env, cwd: box.root });

  const observations = readObservations(job.folder);
  return { job, observations, verdict: judge(observations, plan.contract.taskType) };
}

test('a job written as JSON is executed by another process that has no home', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);

  const { job, observations, verdict } = await executeElsewhere(box, {});

  expect(verdict).toMatchObject({ status: 'SUCCESS', deliverable: true });
  expect(observations).toMatchObject({
    isComplete: true,
    changes: [{ path: 'src/sum.js' }],
    checks: [{ exitCode: 0 }],
    warnings: [],
  });
  expect(fs.readFileSync(path.join(job.folder, 'changes.patch'), 'utf8')).toContain('+export const sum');
});

test('there, too, a change outside the scope is a violation', async () => {
  const box = sandbox();
  box.worker(`write('README.md', 'changed'); ${FIX_AND_ANSWER}`);

  const { verdict, observations } = await executeElsewhere(box, {});

  expect(verdict.error.code).toBe('SCOPE_VIOLATION');
  expect(observations.violations).toMatchObject([{ path: 'README.md', rule: 'outside-scope' }]);
});

test('the read-only and the clean checkout are made where the job says, and the read-only one is removed', async () => {
  const box = sandbox();
  box.worker(`answer({ report: process.cwd() });`);
  const research = await executeElsewhere(box, { task_type: 'research' });
  box.worker(FIX_AND_ANSWER);
  const red = await executeElsewhere(box, { task: 'red', expect_red: true, name: 'core__red__d1' });

  expect(research.observations.answer.answer.report).toBe(research.job.checkout.folder);
  expect(red.observations.red).toMatchObject({ withoutCode: [{ exitCode: 1 }], withCode: [{ exitCode: 0 }] });
  expect(fs.existsSync(research.job.checkout.folder)).toBe(false);
  expect(fs.readdirSync(path.join(red.job.cleanFolder, 'files'))).toEqual(['repo']);
});

test("the worker and the checks get the host's variables, not the process's, and its secrets are hidden", async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);

  const { observations } = await executeElsewhere(box, {
    verify: ['echo "[$FROM_HOST] [$FROM_PROCESS] a-secret-of-the-host"'],
  });

  expect(observations.checks[0].outputTail).toContain('[given] [] ');
  expect(observations.checks[0].outputTail).not.toContain('a-secret-of-the-host');
});

test("a job with a flow's state files is refused before its worker starts, unless the host can judge them", async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  const { plan } = freezeRun(box.contract(), { workspace: box.repo });
  const stateFiles = { patterns: ['notes/**'], pinned: [], notebook: { objective: 'Add.' } };
  const job = jobFor({ ...plan, flow: { stateFiles, projectChecks: [], guards: plan.config.guards } });

  await expect(execute(job, { env: box.env, secrets: [] })).rejects.toThrow('its host cannot judge them');
  expect(box.git('status', '--short')).toBe('');
});

test('nothing that execution loads, however indirectly, belongs to the ledger, to runs or to a flow', async () => {
  const { modules } = await buildExecutor(sandbox());

  expect(modules).toContain('src/snapshot/take.ts');
  expect(modules.filter((file) => /^src\/(ledger|notebook|notify|runs|tasks|attempts|flows)\//.test(file))).toEqual([]);
});
