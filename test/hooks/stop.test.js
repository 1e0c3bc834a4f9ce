import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { project, TOUCH } from '../proof/project.js';
import { afterFix, BIN, codesOf, FIX, SUM_CHECK, sandbox } from '../support/sandbox.js';
import { STOP_HOOK } from './support.js';

const DONE = "answer({ modifiedFiles: ['src/sum.js'] });";

/** Runs a worker that adds what `stop()` tells it to `replies`. */
async function runWith(box, body, contract, options) {
  box.worker(`${STOP_HOOK} const replies = []; ${body} signal('replies', JSON.stringify(replies)); ${DONE}`);
  const result = await box.run(contract, [], options);
  return { result, replies: JSON.parse(await box.signalled('replies')) };
}

test('a failing check sends the worker back with its output fenced and redacted, until it passes', async () => {
  const verify = [`node -e 'console.log("\`\`\`", process.env.SHOP_API_KEY)' && ${SUM_CHECK}`];
  const body = `replies.push(await stop()); ${FIX} replies.push(await stop());`;
  const env = { SHOP_API_KEY: 'a-dummy-secret-value-123' };
  const { result, replies } = await runWith(sandbox(), body, { verify }, { env });

  expect(replies).toEqual([expect.stringMatching(/exited with 1.*````text\n``` .*2 \+ 3 is not 5/s), null]);
  expect(replies[0]).not.toContain(env.SHOP_API_KEY);
  expect(result.status).toBe('SUCCESS');
});

test('the hook lets known failures be, and runs neither a `once` check nor a held-out one', async () => {
  const box = project('');
  box.write(`${box.root}/held/extra.txt`, '');
  const noting = (name) => `echo ${name} >> "$SIGNALS/ran"`;
  const verify = [
    'node --test',
    { command: noting('once'), once: true },
    { command: noting('held'), holdout: `${box.root}/held` },
  ];
  const body = `${TOUCH} replies.push(await stop()); write(process.env.SIGNALS + '/ran', 'worker\\n' + ((await import('node:fs')).existsSync(process.env.SIGNALS + '/ran') ? 'too early\\n' : ''));`;
  const { result, replies } = await runWith(box, body, { verify, known_failures: ['adds'] });

  expect(replies).toEqual([null]);
  expect(result.status).toBe('SUCCESS');
  expect(await box.signalled('ran')).toBe('worker\nonce\nheld\n');
});

test('the worker is sent back a bounded number of times, and two hooks at once count as one', async () => {
  const body = `for (let turn = 0; turn < 3; turn++) replies.push((await Promise.all([stop(), stop()])).filter(Boolean).length);`;
  const { result, replies } = await runWith(sandbox(), body, { verify: [`sleep 2; ${SUM_CHECK}`] });

  expect(replies).toEqual([1, 1, 0]);
  expect(result.workerError.code).toBe('CHECK_FAILED');
});

test('a worker that gives up, or whose check needs a missing program, is let go', async () => {
  const blocked = `replies.push(await stop({ last_assistant_message: '{"status": "blocked"}' }));`;
  expect((await runWith(sandbox(), blocked)).replies).toEqual([null]);

  const missing = await runWith(sandbox(), 'replies.push(await stop());', { verify: ['no-such-program'] });
  expect(missing.replies).toEqual([null]);
});

test("what the hook's checks write is put back in each round, and the verdict's checks write it again", async () => {
  const verify = [`printf x >> "$SIGNALS/rounds"; echo ran >> report.txt; echo ran >> README.md; ${SUM_CHECK}`];
  const box = sandbox();
  const { result } = await runWith(box, `await stop(); ${FIX} await stop(); await stop();`, { verify });

  expect(result).toMatchObject({ status: 'SUCCESS', modifiedFiles: ['src/sum.js'], violations: [] });
  expect(result.checkModifiedFiles).toEqual(['README.md', 'report.txt']);
  expect(codesOf(result.warnings)).toContain('CHECK_CHANGED_FILES');
  expect(box.read('report.txt')).toBe('ran\n');
  // The baseline, twice for the hook, which does not check an unchanged workspace again, and once for the verdict.
  expect(await box.signalled('rounds')).toBe('xxxx');
});

describe('a check that rewrites a file launders no edit by the worker, before it or after it', () => {
  const verify = ['echo ran >> README.md; echo ran > report.txt; echo ran > other.txt'];
  const body = `${FIX} write('README.md', 'mine'); await stop(); write('report.txt', 'mine');`;

  test('without a baseline, the edits are violations', async () => {
    const box = sandbox();
    const { result } = await runWith(box, body, { verify, proof: false });

    expect(result.violations.map(({ path }) => path)).toEqual(['README.md', 'report.txt']);
    expect(box.read('README.md')).toBe('mine');
    expect(box.has('other.txt')).toBe(false);
  });

  test('where the baseline shows that the check writes those files, the edits are put back, and a copy is kept', async () => {
    const box = sandbox();
    const readme = box.read('README.md');
    const { result } = await runWith(box, body, { verify });

    expect(result.modifiedFiles).toEqual(['src/sum.js']);
    expect([box.read('README.md'), box.read('report.txt')]).toEqual([`${readme}ran\n`, 'ran\n']);
    const { message } = result.warnings.find(({ code }) => code === 'CHECK_OUTPUT_PUT_BACK');
    const copies = message.split(' ').at(-1);
    expect([box.read(`${copies}/README.md`), box.read(`${copies}/report.txt`)]).toEqual(['mine', 'mine']);
  });
});

const WAITING_CHECK = afterFix('touch "$SIGNALS/checking"; until test -f "$SIGNALS/written"; do sleep 0.05; done');
const duringCheck = (script) =>
  `spawn('sh', ['-c', ${JSON.stringify(`until test -f "$SIGNALS/checking"; do sleep 0.05; done; ${script}; touch "$SIGNALS/written"`)}]);`;

test("what a worker's background process writes during the hook's check is put back or judged, and not lost", async () => {
  const box = sandbox();
  const readme = box.read('README.md');
  const writes = 'mkdir docs; echo notes > docs/x.md; echo A=1 > .env; rm README.md; echo 1 > src/late.js';
  const { result } = await runWith(box, `${FIX} ${duringCheck(writes)} await stop();`, { verify: [WAITING_CHECK] });

  expect([box.has('docs'), box.has('.env'), box.read('README.md')]).toEqual([false, false, readme]);
  expect(result).toMatchObject({ modifiedFiles: ['src/late.js', 'src/sum.js'], checkModifiedFiles: [] });

  const { message } = result.warnings.find(({ code }) => code === 'HOOK_PUT_BACK');
  expect((await box.json(['gc'])).exit).toBe(0);
  const records = JSON.parse(fs.readFileSync(/\S+put-back\.json/.exec(message)[0], 'utf8'));
  expect(records.map(({ path, keptIn }) => [path, keptIn && fs.readFileSync(keptIn, 'utf8')])).toEqual([
    ['.env', 'A=1\n'],
    ['README.md', null],
    ['docs/x.md', 'notes\n'],
  ]);
});

test('a hook that is killed during its check excuses nothing', async () => {
  const body = `${FIX}
    const hook = spawn(process.execPath, [${JSON.stringify(BIN)}, 'hook', 'stop']);
    hook.stdin.end('{}');
    await new Promise((resolve) => spawn('sh', ['-c', 'until test -f "$SIGNALS/checking"; do sleep 0.05; done']).on('exit', resolve));
    hook.kill('SIGKILL');
    write('stray.txt', 'mine');
    signal('written', '');`;
  const { result } = await runWith(sandbox(), body, { verify: [WAITING_CHECK] });

  expect(result.violations.map(({ path }) => path)).toEqual(['stray.txt']);
});

test("a run that is cancelled during the hook's check does not blame the worker for it", async () => {
  const box = sandbox();
  box.worker(`${STOP_HOOK} ${FIX} await stop();`);
  const runId = await box.dispatch({
    verify: [afterFix('echo ran > report.txt; touch "$SIGNALS/checking"; sleep 600')],
  });
  await box.signalled('checking');
  await box.cli(['cancel', runId]);

  expect(await box.json(['await', runId])).toMatchObject({ violations: [], modifiedFiles: ['src/sum.js'] });
  expect(box.has('report.txt')).toBe(false);
});

test('waiting for the hook is not idleness', async () => {
  const box = sandbox({ config: { idleSeconds: 3 } });
  const verify = [afterFix('test -f "$SIGNALS/replies" || { sleep 5; touch "$SIGNALS/waited"; }')];
  const { result } = await runWith(box, `${FIX} console.log('stopping'); await stop();`, { verify });

  expect([result.status, box.has('../signals/waited')]).toEqual(['SUCCESS', true]);
});
