import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/ledger/driver.ts';
import { afterFix, FIX, FIX_AND_ANSWER, isAlive, sandbox, until } from '../support/sandbox.js';

const WORKS_FOREVER = `
  print({ event: 'session', id: 'conversation-7' });
  process.on('SIGTERM', () => {});
  ${FIX} signal('worker', process.pid); await hang();`;

async function startWorking(box, contract = box.contract()) {
  box.worker(WORKS_FOREVER);
  const runId = await box.dispatch(contract);
  const worker = await box.signalled('worker');
  await until(() => box.read(`${box.home}/runs/${runId}/observations.json`).includes('conversation-7'));

  const { runnerPid } = await box.json(['status', runId]);
  return { runId, worker, runnerPid, contract };
}

/** As a power cut would: nobody is left to notice. */
function killWithGuardian(runnerPid) {
  const children = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,command='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, parent]) => Number(parent) === runnerPid);
  const [guardian] = children.find((words) => words.some((word) => word.endsWith('guardian.js')));

  for (const pid of [Number(guardian), runnerPid]) process.kill(pid, 'SIGKILL');
  return until(() => !isAlive(runnerPid));
}

test('when the runner is killed, the worker is stopped and the run sealed though nobody is looking', async () => {
  const box = sandbox();
  const { runId, worker, runnerPid, contract } = await startWorking(box);

  process.kill(runnerPid, 'SIGKILL');
  await until(() => box.has(contract.replace('.pending.md', '.sha256')));

  expect(isAlive(worker)).toBe(false);
  expect(await box.json(['await', runId])).toMatchObject({
    exit: 4,
    status: 'ERROR',
    workerError: { code: 'INTERRUPTED' },
    attemptCounted: false,
    modifiedFiles: ['src/sum.js'],
    sessionId: 'conversation-7',
  });
  expect((await box.cli(['verify-hash', runId])).code).toBe(0);
});

test('with the guardian dead too, the next look at the run seals it', async () => {
  const box = sandbox();
  const { runId, worker, runnerPid } = await startWorking(box);
  await killWithGuardian(runnerPid);

  const looks = await Promise.all([1, 2, 3].map(() => box.json(['status', runId])));

  for (const look of looks) expect(look).toMatchObject({ status: 'ERROR', errorCode: 'INTERRUPTED' });
  expect(looks[0]).not.toHaveProperty('runnerPid');
  expect(isAlive(worker)).toBe(false);
});

test("a process that has come by the dead runner's or worker's pid is never signalled", async () => {
  const box = sandbox();
  const { runId, runnerPid } = await startWorking(box);
  await killWithGuardian(runnerPid);

  const bystander = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
  onTestFinished(() => bystander.kill('SIGKILL'));
  const ledger = connect(path.join(box.home, 'ledger.sqlite'));
  ledger.prepare('UPDATE runs SET runnerPid = ?').run(bystander.pid);
  ledger.close();
  const journal = path.join(box.home, 'runs', runId, 'observations.json');
  const observations = JSON.parse(box.read(journal));
  box.write(journal, JSON.stringify({ ...observations, leader: { ...observations.leader, pid: bystander.pid } }));

  expect(await box.json(['cancel', runId])).toMatchObject({ status: 'ERROR', errorCode: 'INTERRUPTED' });
  expect(isAlive(bystander.pid)).toBe(true);
});

test('a dead run does not hold up the one behind it', async () => {
  const box = sandbox();
  const { runnerPid } = await startWorking(box);
  const behind = await box.dispatch({ task: 'check', task_type: 'validation', worker: 'none' });

  await killWithGuardian(runnerPid);

  expect((await box.json(['await', behind])).status).toBe('SUCCESS');
});

test("a runner killed during the checks keeps the worker's changes apart from theirs", async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const runId = await box.dispatch({ verify: [afterFix('touch coverage.txt "$SIGNALS/checking"; sleep 600')] });
  await box.signalled('checking');

  process.kill((await box.json(['status', runId])).runnerPid, 'SIGKILL');

  expect(await box.json(['await', runId])).toMatchObject({
    workerError: { code: 'INTERRUPTED' },
    modifiedFiles: ['src/sum.js'],
    checkModifiedFiles: ['coverage.txt'],
    violations: [],
  });
});

test('a runner killed during the baseline blames no worker, and a retry does the work', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const pauseOnce = 'test -e "$SIGNALS/checking" || { touch "$SIGNALS/checking"; sleep 600; }';
  const runId = await box.dispatch({ verify: [`${pauseOnce}; node test/sum.test.js`] });
  await box.signalled('checking');
  box.write('README.md', 'Typed meanwhile.');

  process.kill((await box.json(['status', runId])).runnerPid, 'SIGKILL');

  expect(await box.json(['await', runId])).toMatchObject({
    workerError: { code: 'INTERRUPTED' },
    modifiedFiles: [],
    violations: [],
  });
  expect(await box.json(['retry', runId, '--wait'])).toMatchObject({ exit: 0, proof: { verdict: 'proved' } });
  expect(box.read('README.md')).toBe('Typed meanwhile.');
});

test('the mirror of a killed run is removed', async () => {
  const box = sandbox();
  box.worker("signal('mirror', process.cwd()); await hang();");
  const runId = await box.dispatch({ task_type: 'research' });
  const mirror = await box.signalled('mirror');

  process.kill((await box.json(['status', runId])).runnerPid, 'SIGKILL');

  expect((await box.json(['await', runId])).workerError.code).toBe('INTERRUPTED');
  expect(fs.existsSync(mirror)).toBe(false);
});

test('a dead run whose folder in the home is gone still ends', async () => {
  const box = sandbox();
  const { runId, runnerPid, worker } = await startWorking(box);
  await killWithGuardian(runnerPid);
  fs.rmSync(path.join(box.home, 'runs', runId), { recursive: true });

  expect((await box.json(['status'])).runs).toMatchObject([{ status: 'ERROR', errorCode: 'INTERRUPTED' }]);
  expect(await box.json(['await', runId])).toMatchObject({ exit: 6, error: { code: 'ARTIFACT_MISSING' } });
  expect(isAlive(worker)).toBe(false);
});

test('a result whose contract folder is gone stays in the home and verifies', async () => {
  const box = sandbox();
  box.worker(`fs.rmSync(${JSON.stringify(box.contracts)}, { recursive: true }); ${FIX_AND_ANSWER}`);

  const result = await box.run();

  expect(result.status).toBe('SUCCESS');
  expect(result.resultArtifact.startsWith(box.home)).toBe(true);
  expect((await box.cli(['verify-hash', result.runId])).code).toBe(0);
});

test('a worker that deletes the whole workspace is reported, and the run is sealed', async () => {
  const box = sandbox();
  box.worker('fs.rmSync(process.cwd(), { recursive: true }); answer();');

  const result = await box.run({ workspace: box.repo }, [], { cwd: box.root });

  expect(result.workerError.code).toBe('SCOPE_VIOLATION');
  expect(result.violations.map((violation) => violation.path)).toEqual(expect.arrayContaining(['README.md', '.git']));
});

test('after a reboot, what has been written since is not held against the worker, and the lateness is said', async () => {
  const box = sandbox();
  const { runId, runnerPid } = await startWorking(box);
  await killWithGuardian(runnerPid);
  const ledger = connect(path.join(box.home, 'ledger.sqlite'));
  ledger.exec("UPDATE runs SET createdAt = '2001-01-01T00:00:00Z'");
  ledger.close();
  fs.utimesSync(path.join(box.home, 'runs', runId, 'plan.json'), 1e9, 1e9);

  box.write('notes.txt', 'Written the next morning.');

  expect(await box.json(['await', runId])).toMatchObject({ violations: [], warnings: [{ code: 'RECOVERED_LATE' }] });
});
