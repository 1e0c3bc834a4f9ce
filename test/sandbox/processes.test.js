import path from 'node:path';
import { expect, test } from 'vitest';
import { FIX_AND_ANSWER, until } from '../support/sandbox.js';
import { confined, processesWith } from './support.js';

/** Leaves a process that has its own session and no mark, and that ignores SIGTERM. */
const leaveBehind = (word) =>
  `await new Promise((ready) => spawn(process.execPath, ['-e', 'process.on("SIGTERM", () => {}); console.log(); setTimeout(() => {}, 3e5)', '${word}'],
    { detached: true, env: {}, stdio: ['ignore', 'pipe', 'ignore'] }).stdout.once('data', ready));`;

test('a program ends as it would without the sandbox, keeps its environment, and leaves nothing running', async () => {
  const box = confined({ config: { proof: false }, rules: { hide: ['src/secret'] } });
  const word = `left-by-${path.basename(box.root)}`;
  box.env['not.a-shell-name'] = 'kept';
  // Its link must not get the test hidden from the checks.
  box.worker(`fs.symlinkSync('../test/sum.test.js', 'src/secret');
    ${leaveBehind(word)} signal('env', process.env['not.a-shell-name']); ${FIX_AND_ANSWER} process.exit(0);`);

  const result = await box.run({
    verify: ['kill -KILL $$', 'exit 137', 'no-such-program', 'cat test/sum.test.js > /dev/stdout'],
  });

  expect(result.commands).toMatchObject([
    { exitCode: null, failure: 'was killed by SIGKILL' },
    { exitCode: 137, failure: 'exited with 137' },
    { exitCode: 127, failure: expect.stringContaining('needs "no-such-program"') },
    { exitCode: 0, outputTail: expect.stringContaining('2 + 3') },
  ]);
  expect(await box.signalled('env')).toBe('kept');
  expect(box.read(result.logArtifact).match(/Stopped .*/g)).toEqual(['Stopped 1 leftover process']);
  expect(processesWith(word)).toEqual([]);
});

test('a cancelled command gets SIGTERM and its grace period, also when the shell that started it has died', async () => {
  const box = confined({ config: { graceSeconds: 60 } });
  box.worker(`process.on('SIGTERM', () => setTimeout(() => { signal('tidied'); process.exit(0); }, 700));
    signal('started'); await hang();`);
  const command = ['sh', '-c', `node ${box.workerScript()}; echo`];
  box.configure({ workers: { script: { kind: 'plain', command } } });

  const runId = await box.dispatch({ proof: false });
  await box.signalled('started');
  await box.json(['cancel', runId]);

  expect(await box.json(['await', runId])).toMatchObject({ workerError: { code: 'CANCELLED' }, sandbox: 'bubblewrap' });
  expect(box.has(path.join(box.signals, 'tidied'))).toBe(true);
});

test('no process outlives a runner that is killed', async () => {
  const box = confined({ config: { proof: false } });
  const word = `left-by-${path.basename(box.root)}`;
  box.worker(`${leaveBehind(word)} signal('started'); await hang();`);

  const runId = await box.dispatch();
  await box.signalled('started');
  expect(processesWith(word)).toHaveLength(1);
  process.kill((await box.json(['status', runId])).runnerPid, 'SIGKILL');

  await until(() => processesWith(word).length + processesWith(box.workerScript()).length === 0);
  expect(await box.json(['await', runId])).toMatchObject({
    workerError: { code: 'INTERRUPTED' },
    sandbox: 'bubblewrap',
  });
  expect(box.has(path.join(box.home, 'runs', runId, 'sandbox'))).toBe(false);
});
