import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { planned } from '../support/phases.js';
import { FIX_AND_ANSWER, sandbox } from '../support/sandbox.js';
import { notifyEvents, receiver, replying } from './support.js';

const TOKEN = 'h00k-t0ken-0123456789';

async function listening(box, respond) {
  const server = await receiver(respond);
  box.configure({ notify: [{ kind: 'webhook', url: `${server.url}/${TOKEN}` }] });
  return server;
}

function solving(worker, options) {
  const box = sandbox(options);
  box.worker(worker);
  return Object.assign(box, { solve: (...flags) => box.json(['solve', box.contract(), ...flags]) });
}

test('solve says which project is done, that its checks passed and where to look, and stores no address', async () => {
  const box = solving(FIX_AND_ANSWER);
  const server = await listening(box);

  const { exit, notification, result } = await box.solve();

  expect([exit, notification]).toEqual([0, { delivered: ['webhook'], failures: [] }]);
  expect(server.json()).toMatchObject([
    { status: 'done', title: 'Done: repo, solve core/sum', short: 'Done with exit 0; 1 check passed in the last run.' },
  ]);
  for (const fact of [box.repo, result.resultArtifact, 'agentctl task show core/sum', 'is deliverable'])
    expect(server.json()[0].message).toContain(fact);

  const stored = [box.home, box.contracts]
    .flatMap((folder) => fs.readdirSync(folder, { recursive: true }).map((file) => path.join(folder, file)))
    .filter((file) => fs.statSync(file).isFile());
  expect(stored.map((file) => path.basename(file))).toContain('plan.json');
  expect(stored.filter((file) => fs.readFileSync(file).includes(TOKEN))).toEqual([]);
});

test('spent attempts are announced once, as blocked with failing checks', async () => {
  const box = solving("write('src/sum.js', 'export const sum = () => 0;'); answer({});", {
    config: { maxAttempts: 1 },
  });
  const server = await listening(box);

  expect(await box.solve()).toMatchObject({ exit: 3, outcome: 'takeover' });
  expect(server.json()).toMatchObject([
    {
      status: 'blocked',
      short: 'Blocked with exit 3; the checks failed in the last run.',
      message: expect.stringContaining('TAKEOVER_REQUIRED'),
    },
  ]);
});

test('a failed delivery is a warning, and changes no verdict', async () => {
  const box = solving(FIX_AND_ANSWER);
  await listening(box, replying(500));

  const { code, stdout, stderr } = await box.cli(['solve', box.contract(), '--json']);

  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ outcome: 'deliverable', notification: { failures: [{}] } });
  expect(stderr).toContain('warning NOTIFY_FAILED: The notification did not reach webhook. After 3 tries, HTTP 500.');
  expect(notifyEvents(box)).toMatchObject([{ type: 'notify:failed', status: 'done' }]);
});

test('without a channel nothing is sent or recorded', async () => {
  const box = solving(FIX_AND_ANSWER);

  expect(await box.solve()).toMatchObject({ exit: 0, notification: null });
  expect(notifyEvents(box)).toEqual([]);
});

test('a failure that is thrown after a run is announced through the channels of the start', async () => {
  const box = solving(`write(process.env.HOME + '/.config/agentctl/agentctl.config.json', '{ broken');
    write('src/sum.js', 'export const sum = () => 0;'); answer({});`);
  const server = await listening(box);

  expect(await box.solve()).toMatchObject({ exit: 2, error: { code: 'CONFIG_INVALID' } });
  expect(server.json()).toMatchObject([{ status: 'stopped', message: expect.stringContaining('CONFIG_INVALID') }]);
});

test('bad usage, a second solve and Ctrl-C are not announced', async () => {
  const box = solving(`signal('started'); await waitFor('go'); ${FIX_AND_ANSWER}`);
  const server = await listening(box);
  const contract = box.contract();

  expect(await box.json(['solve', contract, '--reviewer=nobody'])).toMatchObject({ exit: 2 });
  const { child, ended } = box.start(['solve', contract]);
  await box.signalled('started');
  expect(await box.json(['solve', contract])).toMatchObject({ error: { code: 'TASK_BUSY' } });
  child.kill('SIGINT');

  expect(await ended).toMatchObject({ code: 5 });
  expect(server.requests).toEqual([]);
});

test('a phase is announced once, and neither its dry run nor an unknown phase is', async () => {
  const box = planned();
  const server = await listening(box);

  expect(await box.runPhase('--dry-run')).toMatchObject({ exit: 0 });
  expect(await box.json(['phase', 'run', 'other'])).toMatchObject({ exit: 2 });
  expect(await box.runPhase()).toMatchObject({ exit: 0, notification: { delivered: ['webhook'] } });

  expect(server.json()).toMatchObject([
    { title: 'Done: repo, phase mvp', message: expect.stringMatching(/passed.*phase status mvp.*is complete/s) },
  ]);
});

test("a blocked step's question is announced in a fence, and no worker can redirect it", async () => {
  const elsewhere = await receiver();
  const redirected = JSON.stringify({ notify: [{ kind: 'webhook', url: elsewhere.url }] });
  const box = planned({
    work: `write(process.env.HOME + '/.config/agentctl/agentctl.config.json', '${redirected}');
      answer({ status: 'blocked', summary: 'Which [database](x)?' });`,
  });
  const server = await listening(box);

  expect(await box.runPhase()).toMatchObject({ exit: 3 });
  expect(server.json()).toMatchObject([
    { status: 'blocked', message: expect.stringMatching(/no checks ran.*phase retry mvp.*```text\n.*Which \[data/s) },
  ]);
  expect(elsewhere.requests).toEqual([]);
});

test('a push that fails is announced as stopped, although the checks passed', async () => {
  const box = planned({ steps: 1 });
  box.git('remote', 'add', 'origin', path.join(box.root, 'missing.git'));
  const server = await listening(box);

  const { exit, error } = await box.runPhase('--push');

  expect(server.json()).toMatchObject([
    { short: expect.stringContaining(`exit ${exit}; 1 check passed`), message: expect.stringContaining(error.code) },
  ]);
  expect(server.json()[0].title).toBe('Stopped: repo, phase mvp');
});
