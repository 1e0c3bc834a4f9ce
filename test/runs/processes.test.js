import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { FIX, FIX_AND_ANSWER, isAlive, SUM_CHECK, sandbox, until } from '../support/sandbox.js';

/** A child in its own session that holds standard output, ignores SIGTERM, and writes a file once it is told to. */
const leaveChild = (spawnOptions = '') => `
  const script = \`
    process.on('SIGTERM', () => {});
    const fs = require('fs');
    setInterval(() => fs.existsSync('\${process.env.SIGNALS}/late') && fs.writeFileSync('late.txt', ''), 10);
    fs.writeFileSync('\${process.env.SIGNALS}/child-ready', '');\`;
  const child = spawn(process.execPath, ['-e', script], { detached: true, stdio: 'inherit', ${spawnOptions} });
  child.unref();
  await waitFor('child-ready');
  signal('child', child.pid);
`;

test("neither the worker nor a check inherits agentctl's standard input, which never closes", async () => {
  const box = sandbox();
  box.worker(`prompt(); ${FIX_AND_ANSWER}`);

  const result = await box.run({ verify: ['cat', SUM_CHECK] });

  expect(result).toMatchObject({ exit: 0, status: 'SUCCESS' });
});

test('a 300 KB prompt arrives whole though the worker first writes 1 MB to standard error', async () => {
  const box = sandbox();
  const body = `# Big\n${'A line of the contract, 合同.\n'.repeat(10_000)}The end.\n`;
  box.worker(`fs.writeFileSync(2, 'e'.repeat(1 << 20)); signal('prompt', prompt()); ${FIX_AND_ANSWER}`);

  expect((await box.run({ body })).status).toBe('SUCCESS');
  expect((await box.signalled('prompt')).includes(body)).toBe(true);
});

test('a worker that exits with output still pending loses none of it', async () => {
  const box = sandbox();
  box.worker(`console.log('x'.repeat(2 << 20)); ${FIX_AND_ANSWER} process.exit(0);`);

  const { status, logArtifact } = await box.run();

  expect([status, box.read(logArtifact).includes('x'.repeat(2 << 20))]).toEqual(['SUCCESS', true]);
});

describe('a child that the worker leaves behind', () => {
  test.each([
    ['keeps its environment', ''],
    ['has cleared its environment', 'env: {}'],
  ])('is gone before the checks run, if it %s', async (_, spawnOptions) => {
    const box = sandbox();
    box.worker(leaveChild(spawnOptions) + FIX_AND_ANSWER);

    const result = await box.run({
      verify: [{ command: 'touch "$SIGNALS/late" && sleep 0.2', once: true }, SUM_CHECK],
    });

    expect(result).toMatchObject({ status: 'SUCCESS', modifiedFiles: ['src/sum.js'], checkModifiedFiles: [] });
    expect(isAlive(await box.signalled('child'))).toBe(false);
  });

  test('is gone after a timeout', async () => {
    const box = sandbox();
    box.worker(`${leaveChild()} await hang();`);

    expect((await box.run({ timeout_seconds: 4 })).status).toBe('TIMEOUT');
    expect(isAlive(await box.signalled('child'))).toBe(false);
  });

  test('is gone after a cancel', async () => {
    const box = sandbox();
    box.worker(`${leaveChild()} await hang();`);
    const runId = await box.dispatch();
    const child = await box.signalled('child');

    await box.cli(['cancel', runId]);

    expect(isAlive(child)).toBe(false);
  });

  test('is gone after a check, too', async () => {
    const box = sandbox();
    box.worker(FIX_AND_ANSWER);

    expect((await box.run({ verify: ['sleep 600 & echo $! > "$SIGNALS/child"'] })).status).toBe('SUCCESS');
    expect(isAlive((await box.signalled('child')).trim())).toBe(false);
  });
});

describe('a worker that traps the signal, prints success and exits 0', () => {
  const trapping = `
    print({ event: 'session', id: 'conversation-7' });
    process.on('SIGTERM', () => { signal('asked'); answer({ modifiedFiles: ['src/sum.js'] }); process.exit(0); });
    ${FIX} signal('working'); await hang();`;
  const kept = { sessionId: 'conversation-7', modifiedFiles: ['src/sum.js'], deliverable: false, attemptCounted: true };

  test('has timed out, and its edits and session are kept', async () => {
    const box = sandbox();
    box.worker(trapping);

    const result = await box.run({}, ['--timeout', '3']);

    expect(result).toMatchObject({ exit: 124, status: 'TIMEOUT', workerError: { code: 'DEADLINE' }, ...kept });
    expect(box.has('../signals/asked')).toBe(true);
    expect(box.read('src/sum.js')).toContain('a + b');
  });

  test('has been cancelled, and its edits and session are kept', async () => {
    const box = sandbox();
    box.worker(trapping);
    const runId = await box.dispatch();
    await box.signalled('working');

    expect(await box.json(['cancel', runId])).toMatchObject({ exit: 0, errorCode: 'CANCELLED' });
    expect(await box.json(['await', runId])).toMatchObject({ exit: 4, workerError: { code: 'CANCELLED' }, ...kept });
  });
});

test('a worker that ignores the request to stop is killed when the grace is over', async () => {
  const box = sandbox();
  box.worker("process.on('SIGTERM', () => {}); signal('pid', process.pid); await hang();");

  expect((await box.run({ timeout_seconds: 2 })).status).toBe('TIMEOUT');
  expect(isAlive(await box.signalled('pid'))).toBe(false);
});

test('cancelling a run that changed nothing, or is still queued, uses no attempt', async () => {
  const box = sandbox();
  box.worker("signal('working'); await hang();");
  const running = await box.dispatch();
  const queued = await box.dispatch({ task: 'other' });
  await box.signalled('working');

  for (const runId of [queued, running]) {
    await box.cli(['cancel', runId]);
    expect(await box.json(['await', runId])).toMatchObject({
      workerError: { code: 'CANCELLED' },
      attemptCounted: false,
    });
  }
});

test('a gigabyte of output, with a 50 MB line and invalid UTF-8, takes flat memory and leaves a capped log', async () => {
  const box = sandbox();
  box.worker(`
    const line = Buffer.concat([Buffer.from('noise '.repeat(170)), Buffer.of(0xff, 0xfe, 0xc3, 0x0a)]);
    const megabyte = Buffer.concat(Array(1024).fill(line));
    console.log('the first line');
    fs.writeFileSync(1, Buffer.alloc(50 << 20, 'x'));
    for (let written = 50; written < 1024; written++) fs.writeFileSync(1, megabyte);
    ${FIX_AND_ANSWER}`);

  // The runner inherits this heap limit, which is a sixteenth of the output.
  const result = await box.run({}, [], { env: { NODE_OPTIONS: '--max-old-space-size=64' } });

  expect(result).toMatchObject({ exit: 0, status: 'SUCCESS', outputTruncated: false });
  const log = fs.readFileSync(result.logArtifact);
  expect(log.length).toBeLessThanOrEqual(64 << 20);
  expect(log.subarray(0, 2000).toString()).toContain('the first line');
  expect(log.includes('[agentctl] log truncated')).toBe(true);
  expect(log.subarray(-1000).toString()).toContain('"summary":"Did it."');
});

test('the run outlives its caller', async () => {
  const box = sandbox();
  box.worker(`signal('working'); await waitFor('go'); ${FIX_AND_ANSWER}`);
  const contract = box.contract();
  const caller = box.start(['dispatch', contract, '--wait']);
  await box.signalled('working');

  caller.child.kill('SIGKILL');
  await caller.ended;
  box.signal('go');

  await until(() => box.has(contract.replace('.pending.md', '.result.json')));
  expect((await box.json(['await', contract])).status).toBe('SUCCESS');
});
