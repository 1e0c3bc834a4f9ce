import { expect, test } from 'vitest';
import { failureSignature } from '../../../src/flows/longrun/progress.ts';
import { argsForSandbox } from '../../../src/workers/command-line.ts';
import { receiver, replying } from '../../notify/support.js';
import { longrunBox, OBJECTIVE } from '../../support/longrun.js';
import { FIX } from '../../support/sandbox.js';

test('a worker that only touches its notes is stagnant, whatever the checks write', async () => {
  const box = await longrunBox(`
    setState({ next_actions: ['Step ' + round] });
    fs.appendFileSync('.codex-longrun/progress.md', 'Busy.');
    write('.codex-longrun/thoughts-' + round + '.md', 'Hmm.');`);
  const stamping = `node -e "require('fs').writeFileSync('coverage.txt', String(Math.random()))"`;

  expect(await box.supervise('--verify', stamping)).toMatchObject({ exit: 124, code: 'STAGNANT', iterations: 3 });
  expect(box.inbox.json()).toMatchObject([
    { status: 'stopped', message: expect.stringMatching(/^Stagnant.*1 failed/s) },
  ]);
});

test('a worker that alternates between two trees is stagnant', async () => {
  const box = await longrunBox("write('src/sum.js', 'export const sum = () => ' + (round % 2));");
  expect(await box.supervise('--max-stagnant-runs', '2')).toMatchObject({ exit: 124, code: 'STAGNANT', iterations: 4 });
});

test('a worker that commits real work each round goes on, past the cap on attempts', async () => {
  const box = await longrunBox(`
    write('src/part' + round + '.js', '');
    if (round === 6) { ${FIX} claimDone(); }
    git('add', 'src'); git('commit', '-m', 'Part ' + round);`);
  box.configure({ maxAttempts: 1 });

  expect(await box.supervise('--max-stagnant-runs', '1')).toMatchObject({ exit: 0, iterations: 6 });
  expect(box.git('rev-list', '--count', 'HEAD')).toBe('7');
});

test('a failure that survives five different fixes is blocked, with the evidence', async () => {
  const box = await longrunBox("write('src/sum.js', 'export const sum = () => 9' + round); claimDone();");
  const ended = await box.supervise('--until-done');

  expect(ended).toMatchObject({ exit: 3, code: 'SAME_FAILURE', iterations: 5, notebook: { phaseStatus: 'blocked' } });
  expect(box.read('.codex-longrun/blockers.md')).toContain('2 + 3 is not 5');
  for (const { runId } of ended.history) expect(ended.message).toContain(runId);
});

test('a failure is the same whatever its times and line numbers, but not its counts', () => {
  const of = (outputTail) => failureSignature([{ command: 'test', failure: 'exited with 1', outputTail }]);

  expect(of('12:01:02 2 failed at a.js:3:9 (14.2ms)')).toBe(of('12:07:44 2 failed at a.js:51:2 (9 ms)'));
  expect(of('2 failed')).not.toBe(of('1 failed'));
});

test('the guards are printed at the start, and 0 or --until-done lifts them', async () => {
  const box = await longrunBox(`${FIX} write('round', String(round)); claimDone();`);
  const guards = async (...flags) => /Guards: (.*)/.exec((await box.cli(box.runArgs(...flags))).stderr)[1];

  expect(await guards()).toBe('iterations 50, runtime 8 h, each run 30 min, stagnant runs 3, cost $100.00');
  expect(await guards('--until-done', '--max-cost', '0')).toBe(
    'iterations no limit, runtime no limit, each run 30 min, stagnant runs 3, cost no limit',
  );
});

test('the limit on cost stops the run between iterations', async () => {
  const box = await longrunBox("print({ event: 'usage', input: 1, output: 1, costUsd: 0.6 }); write('r' + round, '');");

  expect(await box.supervise('--max-cost', '1')).toMatchObject({
    exit: 124,
    code: 'BUDGET_REACHED',
    spending: { tokenUsage: { costUsd: 1.2 } },
  });
});

test('the limit on runtime cancels a worker that hangs', async () => {
  const box = await longrunBox('await hang();');
  expect(await box.supervise('--max-runtime-seconds', '3')).toMatchObject({
    exit: 124,
    code: 'MAX_RUNTIME',
    liveRun: null,
  });
});

test('a timeout resumes the conversation, and the iteration after that is fresh again', async () => {
  const box = await longrunBox(`
    signal('session-' + round, process.env.AGENTCTL_SESSION_ID ?? 'fresh');
    print({ event: 'session', id: 'talk-1' });
    if (round === 1) { claimDone(); await hang(); }
    ${FIX} if (round === 3) claimDone();`);

  expect(await box.supervise('--per-run-timeout-seconds', '4')).toMatchObject({ exit: 0, iterations: 3 });
  expect([await box.signalled('session-2'), await box.signalled('session-3')]).toEqual(['talk-1', 'fresh']);
});

/** A stand-in for codex that meets a usage limit on its first `times` starts. */
async function limitedBox(times) {
  const box = await longrunBox(`
    signal('args', JSON.stringify(process.argv.slice(2)));
    if (round <= ${times}) { print({ type: 'turn.failed', error: { message: "You've hit your usage limit." } }); process.exit(1); }
    ${FIX} claimDone();
    print({ type: 'item.completed', item: { type: 'agent_message', text: '{"modifiedFiles":[],"commands":[],"limitations":[]}' } });
    print({ type: 'turn.completed', usage: {} });
    process.exit();`);
  box.configure({
    workers: { script: { kind: 'codex', command: [process.execPath, `${box.root}/worker-script.mjs`] } },
  });
  return box;
}

test('a usage limit is waited out, and is no iteration', async () => {
  const box = await limitedBox(1);
  expect(await box.supervise('--max-iterations', '1', '--full-auto', '--sandbox', 'danger-full-access')).toMatchObject({
    exit: 0,
    iterations: 1,
  });

  const args = JSON.parse(await box.signalled('args'));
  expect(args.filter((_, index) => args[index - 1] === '-s')).toEqual(['danger-full-access']);
  expect(args).not.toContain('--full-auto');
});

test('the limit on runtime ends the wait for a usage limit', async () => {
  const box = await limitedBox(99);
  expect(await box.supervise('--max-runtime-seconds', '4')).toMatchObject({
    exit: 124,
    code: 'MAX_RUNTIME',
    iterations: 0,
  });
});

test('a sandbox replaces the configured one, and a restriction that an agent lacks is never dropped in silence', () => {
  const worker = (kind, args = []) => ({ kind, name: kind, args });

  expect(
    argsForSandbox(worker('codex', ['--sandbox', 'read-only', '--yolo', '-p', 'x']), 'workspace-write').args,
  ).toEqual(['-p', 'x', '-s', 'workspace-write']);
  expect(argsForSandbox(worker('claude'), 'workspace-write').warnings).toMatchObject([{ code: 'SANDBOX_UNSUPPORTED' }]);
  expect(() => argsForSandbox(worker('gemini'), 'read-only')).toThrow('no read-only sandbox');
});

test('a worker that only crashes, or is not installed, is a failure, and is announced', async () => {
  const box = await longrunBox('process.exit(9);');
  expect(await box.supervise('--until-done', '--max-stagnant-runs', '0')).toMatchObject({
    exit: 4,
    code: 'WORKER_CRASHED',
    iterations: 3,
  });

  expect(await box.supervise('--worker', 'codex')).toMatchObject({ exit: 4, code: 'WORKER_NOT_FOUND', iterations: 3 });
  expect(box.inbox.json()).toMatchObject([{ title: 'Failed: repo' }, { title: 'Failed: repo', status: 'stopped' }]);
});

test('when every try fails, that is a delivery blocker and the verdict stands', async () => {
  const box = await longrunBox(`${FIX} claimDone();`);
  box.configure({ notify: [{ kind: 'webhook', url: (await receiver(replying(503))).url }] });
  const { code, stdout, stderr } = await box.cli(box.runArgs());

  expect(code).toBe(0);
  expect(stderr).not.toContain('NO_CHANNEL');
  for (const text of [stdout, box.read('.codex-longrun/blockers.md'), (await box.cli(['longrun', 'report'])).stdout])
    expect(text.replace(/\s+/g, ' ')).toMatch(/Delivery blocker.*503/);
  expect(box.state()).toMatchObject({ objective: OBJECTIVE, phase_status: 'done', blockers: [] });
});

test('having no channel is a warning, and blocks nothing', async () => {
  const box = await longrunBox(`${FIX} claimDone();`);
  box.configure({ notify: [] });
  const { code, stdout, stderr } = await box.cli(box.runArgs());

  expect(code).toBe(0);
  expect(stderr).toContain('NO_CHANNEL');
  for (const text of [stdout, box.read('.codex-longrun/blockers.md'), (await box.cli(['longrun', 'report'])).stdout])
    expect(text).not.toContain('Delivery blocker');
});
