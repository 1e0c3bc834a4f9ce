import { expect, test } from 'vitest';
import { longrunBox, OBJECTIVE } from '../../support/longrun.js';
import { BIN, FIX, isAlive, until } from '../../support/sandbox.js';

const ended = (box) => until(async () => (await box.longrun('status')).status !== 'running');

test('a detached supervisor is alone in its project, and after SIGKILL the same command takes up its run', async () => {
  const box = await longrunBox(`
    if (round === 2) { ${FIX} claimDone(); signal('claimed'); await waitFor('go'); } else write('start', '');`);
  const { pid, log, commands, exit } = await box.supervise('--detach');
  await box.signalled('claimed');

  expect(exit).toBe(0);
  expect(commands.status).toBe(`agentctl longrun status --project ${box.repo}`);
  expect(box.read(log)).toContain('Iteration 2');
  expect(await box.longrun('status')).toMatchObject({ status: 'running', pid, verified: false });
  for (const args of [box.runArgs(), ['longrun', 'init', '--objective', 'Other', '--force']])
    expect(await box.json(args)).toMatchObject({ exit: 3, error: { code: 'SUPERVISOR_BUSY' } });

  process.kill(pid, 'SIGKILL');
  await ended(box);
  expect((await box.cli(['longrun', 'status'])).stdout).toMatch(/interrupted.*done \(not verified\)/s);

  await box.supervise('--detach');
  box.signal('go');
  await ended(box);
  expect(await box.longrun('status')).toMatchObject({ status: 'done', verified: true, iterations: 2 });
  expect(box.inbox.json()).toMatchObject([{ status: 'done' }]);
  expect(box.has('.codex-longrun/archive')).toBe(false);
});

test('after a reboot the same command goes on, and the guards have not been reset', async () => {
  const box = await longrunBox(
    "write('r' + round, ''); if (round === 2) { claimDone(); signal('worker', process.pid); await hang(); }",
  );
  const supervisor = box.start(box.runArgs('--max-iterations', '3'));
  const worker = Number(await box.signalled('worker'));
  const { runnerPid } = await box.json(['status', (await box.longrun('status')).liveRun]);

  supervisor.child.kill('SIGKILL');
  process.kill(runnerPid, 'SIGKILL');
  await until(() => !isAlive(worker));

  expect(await box.supervise('--max-iterations', '3')).toMatchObject({
    exit: 124,
    iterations: 3,
    notebook: { phaseStatus: 'debugging' },
  });
  expect(box.has('r5')).toBe(false);
});

test.each([
  [[], 'SUCCESS'],
  [['--now'], 'ERROR'],
])('stop %j ends the supervisor, keeps the edits and notifies', async (flags, status) => {
  const box = await longrunBox(`${FIX} signal('working'); await waitFor('go');`);
  const supervisor = box.start([...box.runArgs(), '--json']);
  await box.signalled('working');

  expect(await box.longrun('stop', ...flags)).toEqual({ exit: 0, status: flags.length ? 'stopped' : 'stopping' });
  box.signal('go');
  const { code, stdout } = await supervisor.ended;
  const report = JSON.parse(stdout);

  expect({ exit: code, ...report }).toMatchObject({ exit: 4, status: 'stopped', changedFiles: ['src/sum.js'] });
  expect(await box.json(['status', report.history[0].runId])).toMatchObject({ status });
  expect(box.inbox.json()).toMatchObject([{ status: 'stopped', title: 'Stopped: repo' }]);
  expect(await box.longrun('stop')).toMatchObject({ status: 'not-running' });
  expect(await box.supervise('--max-iterations', '1')).toMatchObject({ code: 'MAX_ITERATIONS' });
});

test('SIGTERM is announced and leaves the iteration running, which stop --now then cancels', async () => {
  const box = await longrunBox("signal('worker', process.pid); await hang();");
  const supervisor = box.start(box.runArgs());
  const worker = Number(await box.signalled('worker'));

  supervisor.child.kill('SIGTERM');
  expect((await supervisor.ended).code).toBe(5);
  expect(box.inbox.json()).toMatchObject([{ status: 'stopped' }]);
  expect(await box.supervise('--force-init')).toMatchObject({ exit: 3, error: { code: 'TASK_BUSY' } });

  expect(await box.longrun('stop', '--now')).toMatchObject({ status: 'stopped' });
  expect(isAlive(worker)).toBe(false);

  box.script(`${FIX} claimDone();`);
  expect(await box.supervise()).toMatchObject({ exit: 0, status: 'done' });
});

test('a worker cannot start a supervisor', async () => {
  const box = await longrunBox(`
    const { spawnSync } = await import('node:child_process');
    const env = { ...process.env, AGENTCTL_HOME: process.env.SIGNALS + '/home' };
    signal('inner', spawnSync('node', ['${BIN}', 'longrun', 'run', '--objective', '${OBJECTIVE}', '--json'], { env }).stdout);`);
  await box.supervise('--max-iterations', '1');

  expect(JSON.parse(await box.signalled('inner'))).toMatchObject({ error: { code: 'NESTED_SUPERVISOR' } });
});

test('what --detach refuses, it refuses in the foreground', async () => {
  const box = await longrunBox('');
  for (const flags of [
    ['--worker', 'nobody'],
    ['--per-run-timeout-seconds', '9999'],
    ['--max-iterations', '-1'],
  ])
    expect(await box.supervise('--detach', ...flags)).toMatchObject({ exit: 2 });
  expect(await box.supervise('--detach', '--reviewer', 'codex')).toMatchObject({ error: { code: 'WORKER_NOT_FOUND' } });
  expect(box.has('.codex-longrun')).toBe(false);
});
