import { expect, test } from 'vitest';
import { defaultServerChanUrl } from '../../src/notify/channels/serverchan.ts';
import { sandbox } from '../support/sandbox.js';
import { KEY, KEY_FILE, notify, receiver, replying } from './support.js';

async function onLoopback(respond) {
  const server = await receiver(respond);
  const box = sandbox();
  box.env.AGENTCTL_SERVERCHAN_URL = `${server.url}/{key}.send`;
  return { box, server };
}

test.each([
  ['SCT1Tabc', 'https://sctapi.ftqq.com/{key}.send'],
  ['sctp123tabc', 'https://123.push.ft07.com/send/{key}.send'],
  ['sctptabc', 'https://sctapi.ftqq.com/{key}.send'],
])('the usual address for the key %s is %s', (key, url) => {
  expect(defaultServerChanUrl(key)).toBe(url);
});

test('a key alone enables it, and the variable beats the file', async () => {
  const { box, server } = await onLoopback();
  box.write(KEY_FILE, 'from-the-file');

  const sent = await notify(box, { message: '# It works.\nMore & more.', env: { SCT_SENDKEY: ` ${KEY}\n` } });
  await notify(box, { env: { SCT_SENDKEY: ' ' } });

  expect(sent).toEqual({ exit: 0, delivered: ['serverchan'], failures: [] });
  expect(server.requests.map(({ url }) => url)).toEqual([`/${KEY}.send`, '/from-the-file.send']);
  expect(server.forms()[0]).toEqual({ title: 'Done: repo', short: 'It works.', desp: '# It works.\nMore & more.' });
});

test.each(['utf8', 'utf16le'])('a key file in %s may have a byte order mark and white space', async (encoding) => {
  const { box, server } = await onLoopback();
  box.write(KEY_FILE, Buffer.from(`\uFEFF ${KEY}\r\n\r\n`, encoding));

  await notify(box);

  expect(server.requests).toMatchObject([{ url: `/${KEY}.send` }]);
});

test("an entry's url beats the variable, and the key adds no second channel", async () => {
  const { box, server } = await onLoopback();
  box.configure({ notify: [{ kind: 'serverchan', url: `${server.url}/relay/{key}` }] });

  await notify(box, { env: { SCT_SENDKEY: KEY } });

  expect(server.requests).toMatchObject([{ url: `/relay/${KEY}` }]);
});

test('a url without the placeholder needs no key', async () => {
  const { box, server } = await onLoopback();
  box.configure({ notify: { kind: 'ServerChan', url: `${server.url}/whole.send` } });

  expect(await notify(box)).toMatchObject({ exit: 0 });
  expect(server.requests).toMatchObject([{ url: '/whole.send' }]);
});

test('text is cut to the limits between characters, and a cut title is repeated whole', async () => {
  const { box, server } = await onLoopback();
  const title = `完成${'😀'.repeat(40)}`;

  await notify(box, { title, message: '好'.repeat(20_000), env: { SCT_SENDKEY: KEY } });

  const [form] = server.forms();
  expect(form.title).toBe(`完成${'😀'.repeat(14)}…`);
  expect(form.short).toBe(`${'好'.repeat(63)}…`);
  expect(form.desp).toMatch(new RegExp(`^${title}\n\n好{10000,}\n\\[cut\\]$`));
  expect(Buffer.byteLength(form.desp)).toBeLessThanOrEqual(32_000);
});

test.each([
  [200, `{"code":40001,"message":"bad key ${KEY}"}`, 'HTTP 200 with code 40001: bad key [REDACTED]'],
  [429, '<h1>Slow down</h1>', "HTTP 429 without ServerChan's code: <h1>Slow down</h1>"],
  [200, '', "HTTP 200 without ServerChan's code."],
])('only code 0 is success, and not HTTP %i with %s', async (status, body, error) => {
  const { box, server } = await onLoopback(replying(status, body));
  box.write(KEY_FILE, KEY);

  expect(await notify(box)).toEqual({
    exit: 4,
    delivered: [],
    failures: [{ channel: 'serverchan', error: `After 3 tries, ${error}` }],
  });
  expect(server.requests).toHaveLength(3);
});

test.each([
  ['no key', {}, /no ServerChan key\. Set SCT_SENDKEY/],
  ['more than a key', { SCT_SENDKEY: `key = ${KEY}` }, /^SCT_SENDKEY holds more than/],
  ['a bad override', { AGENTCTL_SERVERCHAN_URL: 'nowhere' }, /^AGENTCTL_SERVERCHAN_URL is not a web address/],
])('with %s nothing is sent, and the error says what to do', async (_, env, error) => {
  const { box, server } = await onLoopback();
  box.configure({ notify: [{ kind: 'serverchan' }] });

  const sent = await notify(box, { env });

  expect(sent).toMatchObject({ exit: 4, failures: [{ error: expect.stringMatching(error) }] });
  expect(JSON.stringify(sent)).not.toContain(KEY);
  expect(server.requests).toEqual([]);
});
