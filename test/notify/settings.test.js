import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createScratch } from '../../src/demo/scratch.ts';
import { sandbox } from '../support/sandbox.js';
import { KEY, KEY_FILE, notify, receiver } from './support.js';

const URL = 'http://127.0.0.1:1/s3cret';
const findingOf = async (box) => (await box.json(['doctor'])).checks.find(({ name }) => name === 'notifications');

test.each([
  [URL, /a channel is not an object/],
  [[[URL]], /a channel is not an object/],
  [[{ url: URL }], /a channel has no kind.*serverchan, webhook, slack, ntfy, command/s],
  [[{ kind: 'discord', url: URL }], /"discord" is not a kind of channel/],
  [[{ kind: URL }], /this is not a kind of channel/],
  [[{ type: 'slack', url: URL }], /Did you mean "kind"/],
  [[{ kind: 'slack' }], /the slack channel needs a url/],
  [[{ kind: 'slack', url: '127.0.0.1/s3cret' }], /not a web address/],
  [[{ kind: 'slack', url: [URL] }], /not a web address/],
  [[{ kind: 'slack', url: `${URL}/{key}` }], /only a serverchan channel/],
  [[{ kind: 'ntfy', url: 'http://127.0.0.1:1' }], /names no topic/],
  [[{ kind: 'webhook', url: URL, command: 'cat' }], /takes no command/],
  [[{ kind: 'command', command: 'cat', url: URL }], /takes no url/],
  [[{ kind: 'command', command: [] }], /needs a command/],
  [[{ kind: 'command', command: ['cat', { URL }] }], /needs a command/],
  [[{ kind: 'slack', url: URL, timeoutSeconds: 0 }], /from 1 to 120/],
])('the setting %j is refused without being quoted', async (setting, expected) => {
  const { exit, error } = await notify(sandbox({ git: false, config: { notify: setting } }));

  expect([exit, error.code]).toEqual([2, 'CONFIG_INVALID']);
  expect(`${error.message} ${error.hint}`).toMatch(expected);
  expect(JSON.stringify(error)).not.toContain('s3cret');
});

test('a sandbox has no channel, and notify says how to set one', async () => {
  const box = sandbox();

  expect(await findingOf(box)).toMatchObject({ status: 'absent' });
  expect(await notify(box)).toMatchObject({
    exit: 2,
    error: { code: 'NO_CHANNEL', hint: expect.stringContaining('SCT_SENDKEY') },
  });
});

test("neither a sandbox nor the demo inherits this machine's key or home", () => {
  vi.stubEnv('SCT_SENDKEY', KEY);
  const scratch = createScratch();
  onTestFinished(() => {
    vi.unstubAllEnvs();
    fs.rmSync(scratch.root, { recursive: true });
  });
  const box = sandbox();

  expect({ ...process.env, ...scratch.env }).toMatchObject({ SCT_SENDKEY: undefined, HOME: scratch.root });
  expect([box.env.SCT_SENDKEY, box.env.HOME]).toEqual([undefined, box.user]);
});

test('bad flags send nothing', async () => {
  const server = await receiver();
  const box = sandbox({ config: { notify: [{ kind: 'webhook', url: server.url }] } });

  for (const flags of [{ status: 'fine' }, { title: ' ' }, { message: '' }])
    expect(await notify(box, flags)).toMatchObject({ exit: 2, error: { code: 'USAGE' } });
  expect(await box.json(['notify', '--status=done'])).toMatchObject({ exit: 2, error: { code: 'USAGE' } });
  expect(server.requests).toEqual([]);
});

test('doctor names the channels without their addresses, sends nothing, and warns of a bad key file', async () => {
  const server = await receiver();
  const box = sandbox({ config: { notify: [{ kind: 'slack', url: `${server.url}/s3cret` }] } });
  box.env.AGENTCTL_SERVERCHAN_URL = `${server.url}/{key}`;

  box.write(KEY_FILE, KEY);
  expect(await findingOf(box)).toEqual({
    name: 'notifications',
    status: 'ok',
    detail: 'slack, serverchan (nothing was sent)',
  });

  box.write(KEY_FILE, Buffer.from([0xb5, 0xc4]));
  expect(await findingOf(box)).toMatchObject({ status: 'warning', hint: expect.stringContaining('sendkey.txt') });
  expect(server.requests).toEqual([]);
});
