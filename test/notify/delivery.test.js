import { expect, onTestFinished, test, vi } from 'vitest';
import { failedNotifications } from '../../src/ledger/events.ts';
import { sandbox } from '../support/sandbox.js';
import { KEY, KEY_FILE, notify, notifyEvents, receiver, replying } from './support.js';

const TOKEN = 'h00k-t0ken-0123456789';

async function webhook(respond, settings) {
  const server = await receiver(respond);
  const url = `${server.url}/services/${TOKEN}?sig=abcd`;
  return { server, url, box: sandbox({ config: { notify: [{ kind: 'webhook', url, ...settings }] } }) };
}

const dripping = (status) => (response) => {
  response.writeHead(status);
  const timer = setInterval(() => response.write('.'), 50);
  response.on('close', () => clearInterval(timer));
};

function flooding(response) {
  response.on('drain', () => response.write('x'.repeat(1 << 20))).write('x'.repeat(1 << 20));
}

test('the third try may succeed, with the same content', async () => {
  const { box, server } = await webhook((response, _, count) =>
    count === 1 ? response.destroy() : response.writeHead(count === 2 ? 503 : 204).end(),
  );

  expect(await notify(box)).toMatchObject({ exit: 0, delivered: ['webhook'] });
  expect(server.json()).toEqual(Array(3).fill(server.json()[0]));
});

test.each([
  ['never answers', () => {}, /no complete answer within 1 s/],
  ['drips its body', dripping(200), /no complete answer within 1 s/],
  ['sends a body without end', flooding, /HTTP 200 without ServerChan's code: x{199}…$/],
  ['hangs up', (response) => response.destroy(), /the connection failed \(\w+\)\.$/],
])('a server that %s is given up on', async (_, respond, error) => {
  const { box } = await webhook(respond, { kind: 'serverchan', timeoutSeconds: 1 });

  expect(await notify(box)).toMatchObject({ exit: 4, failures: [{ error: expect.stringMatching(error) }] });
});

test("a webhook's 200 is enough, however long its body takes", async () => {
  const { box, server } = await webhook(dripping(200));

  expect(await notify(box)).toMatchObject({ exit: 0 });
  expect(server.requests).toHaveLength(1);
});

test('a redirect is not followed', async () => {
  const elsewhere = await receiver();
  const { box } = await webhook((response) => response.writeHead(307, { location: elsewhere.url }).end());

  expect((await notify(box)).failures[0].error).toMatch(/HTTP 307, a redirect/);
  expect(elsewhere.requests).toEqual([]);
});

test('channels are tried at once, and one that fails keeps no other from delivering', async () => {
  const waiting = [];
  const server = await receiver((response, { url }) => {
    if (url === '/bad') response.writeHead(404).end('no_service');
    else if (waiting.push(response) === 2) for (const held of waiting) held.end();
  });
  const channels = ['one', 'bad', 'two'].map((name) => ({ kind: 'slack', url: `${server.url}/${name}` }));
  const box = sandbox({ config: { notify: channels } });

  const { code, stdout } = await box.cli(['notify', '--status=stopped', '--title=T', '--message=M']);

  expect(code).toBe(4);
  expect(stdout).toMatch(/slack 1 {2}delivered\n.* slack 3 {2}delivered\n.* slack 2 {2}.*HTTP 404: no_service\n$/);
  expect(waiting).toHaveLength(2);
  expect(notifyEvents(box)).toMatchObject([{ type: 'notify:failed', status: 'stopped', title: 'T' }]);
});

test('an address that the server repeats reaches neither the output nor the ledger', async () => {
  const { box } = await webhook((response, { url }) => response.writeHead(404).end(`Cannot POST ${url}`));

  const { failures } = await notify(box);

  expect(failures[0].error).toBe('After 3 tries, HTTP 404: Cannot POST /[REDACTED]/[REDACTED]?sig=[REDACTED]');
  expect(notifyEvents(box)).toMatchObject([{ failures }]);
});

test('secrets of the environment, of .env files and of the channels are redacted before any cut', async () => {
  const { box, server, url } = await webhook();
  box.env.AGENTCTL_SERVERCHAN_URL = `${(await receiver()).url}/{key}`;
  box.write(KEY_FILE, KEY);
  box.write('.env', 'DB_PASSWORD=from-dot-env\n');
  box.write('.env.local', 'API_TOKEN=from-local-env\n');

  await notify(box, {
    title: `${'t'.repeat(185)} from-the-environment`,
    message: `from-dot-env from-local-env ${KEY} ${url} ${TOKEN} SCT12T${'a1'.repeat(12)} services`,
    env: { MY_TOKEN: 'from-the-environment' },
  });

  const title = `${'t'.repeat(185)} [REDACTED]`;
  expect(server.json()).toMatchObject([{ title, message: `${'[REDACTED] '.repeat(6)}services` }]);
  expect(notifyEvents(box)).toMatchObject([{ type: 'notify:delivered', title }]);
});

test('a secret of any length is redacted, and keeps nothing from being sent', async () => {
  const { box, server } = await webhook();
  const secret = 'a1'.repeat(50_000);
  box.write('.env', `HUGE_TOKEN=${secret}\n`);

  expect(await notify(box, { message: `It printed ${secret}.` })).toMatchObject({ exit: 0 });
  expect(server.json()[0].message).toMatch(/^It printed (\[REDACTED\])+\.$/);
});

test('a damaged ledger does not keep a notification from going out', async () => {
  const { box, server } = await webhook();
  box.write('../home/ledger.sqlite', 'not a database'.repeat(100));

  expect(await notify(box)).toMatchObject({ exit: 0 });
  expect(server.requests).toHaveLength(1);
});

test('a failure is listed until a later delivery in the same project', async () => {
  const { box: first } = await webhook();
  const second = sandbox({ config: { notify: [{ kind: 'webhook', url: (await receiver(replying(500))).url }] } });
  second.env.AGENTCTL_HOME = first.home;
  vi.stubEnv('AGENTCTL_HOME', first.home);
  onTestFinished(() => vi.unstubAllEnvs());

  await notify(second, { title: 'lost' });
  await notify(first);
  const [failed, ...others] = failedNotifications();
  expect(failed).toMatchObject({ title: 'lost', projectRoot: second.repo, failures: [{ channel: 'webhook' }] });
  expect(others).toEqual([]);
  expect([failed.projectKey, 'another'].map((key) => failedNotifications(key).length)).toEqual([1, 0]);

  second.configure({ notify: [{ kind: 'command', command: 'cat' }] });
  await notify(second);
  expect(failedNotifications()).toEqual([]);
});
