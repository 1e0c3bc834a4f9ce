import { expect, test } from 'vitest';
import { isAlive, sandbox } from '../support/sandbox.js';
import { notify, receiver } from './support.js';

async function through(kind, notification) {
  const server = await receiver();
  const box = sandbox({ config: { notify: [{ kind, url: `${server.url}/topic` }] } });

  expect(await notify(box, notification)).toEqual({ exit: 0, delivered: [kind], failures: [] });
  return { box, server };
}

const withCommand = (command, more) => sandbox({ config: { notify: [{ kind: 'command', command, ...more }] } });

test('a webhook gets plain JSON, without terminal escapes', async () => {
  const { box, server } = await through('webhook', { status: 'blocked', message: '\x1b[31mWhich one?\x1b[0m\nA or B' });

  expect(server.requests).toMatchObject([{ method: 'POST', headers: { 'content-type': 'application/json' } }]);
  expect(server.json()[0]).toEqual({
    status: 'blocked',
    title: 'Done: repo',
    short: 'Which one?',
    message: 'Which one?\nA or B',
    project: 'repo',
    workspace: box.repo,
    sentAt: expect.stringMatching(/^\d{4}-.*Z$/),
  });
});

test('text for Slack can mention nobody and disguise no link', async () => {
  const { server } = await through('slack', { title: '<!here>', message: '<!channel> <@U1> & <x|y> @everyone' });

  expect(server.json()[0].text).toBe('*&lt;!here&gt;*\n&lt;!channel&gt; &lt;@U1&gt; &amp; &lt;x|y&gt; @\u200Beveryone');
});

test("text for Slack is within Slack's limit even when all of it is escaped", async () => {
  const { server } = await through('slack', { message: '&'.repeat(30_000) });

  expect(server.json()[0].text).toMatch(/\n(&amp;)+\n\[cut\]$/);
  expect(server.json()[0].text.length).toBeLessThan(40_000);
});

test('ntfy gets a Unicode title encoded, and a body short of an attachment', async () => {
  const { server } = await through('ntfy', { title: '完成\n✅ café', message: '好'.repeat(5000) });

  const [{ url, headers, body }] = server.requests;
  expect(url).toBe('/topic');
  expect(Buffer.from(/^=\?UTF-8\?B\?(.+)\?=$/.exec(headers.title)[1], 'base64').toString()).toBe('完成 ✅ café');
  expect(body).toMatch(/^好{1000,}\n\[cut\]$/);
  expect(Buffer.byteLength(body)).toBeLessThan(4096);
});

test('credentials in an address become basic authentication', async () => {
  const server = await receiver();
  const box = sandbox({ config: { notify: [{ kind: 'ntfy', url: `${server.url.replace('//', '//me:p%40ss@')}/t` }] } });

  await notify(box);

  expect(server.requests[0].headers).toMatchObject({ authorization: `Basic ${btoa('me:p@ss')}`, title: 'Done: repo' });
});

test.each([
  ['a string', (script) => script],
  ['a list', (script) => ['sh', '-c', script]],
])('a command given as %s gets the text on standard input and in variables, never as code', async (_, form) => {
  const box = withCommand(form('cat > sent.json; printf %s "$AGENTCTL_NOTIFY_STATUS $AGENTCTL_NOTIFY_TITLE" > title'));
  const title = `$(touch ran) \`touch ran\` '; touch ran; "`;

  expect(await notify(box, { title })).toMatchObject({ exit: 0, delivered: ['command'] });
  expect(JSON.parse(box.read('sent.json'))).toMatchObject({ title, message: 'It works.' });
  expect(box.read('title')).toBe(`done ${title}`);
  expect(box.has('ran')).toBe(false);
});

test('a command that fails is tried three times, and its last words are given without secrets', async () => {
  const box = withCommand('echo >> tries; echo "refused $MAIL_TOKEN" >&2; exit 7');

  const { failures } = await notify(box, { env: { MAIL_TOKEN: 'hunter2hunter2' } });

  expect(failures[0].error).toBe('After 3 tries, the command exited with 7: refused [REDACTED]');
  expect(box.read('tries')).toBe('\n\n\n');
});

test('a program that is not installed is named', async () => {
  const { failures } = await notify(withCommand(['no-such-mailer']));

  expect(failures[0].error).toMatch(/could not be started: .*no-such-mailer/);
});

test('a command that never exits is stopped with its children, even if it ignores the request', async () => {
  const box = withCommand('trap "" TERM; sleep 600 & echo $$ $! >> pids; wait', { timeoutSeconds: 1 });

  expect((await notify(box)).failures[0].error).toBe('After 3 tries, the command did not finish within 1 s.');
  expect(box.read('pids').trim().split(/\s/).map(isAlive)).toEqual(Array(6).fill(false));
});

test('a child that a command leaves behind is stopped', async () => {
  const box = withCommand('sleep 600 & echo $! > pid');

  expect(await notify(box)).toMatchObject({ exit: 0 });
  expect(isAlive(box.read('pid').trim())).toBe(false);
});

test('Ctrl-C ends the delivery and its command', async () => {
  const box = withCommand('echo $$ > pid; touch "$SIGNALS/started"; sleep 600', { timeoutSeconds: 120 });
  const { child, ended } = box.start(['notify', '--status=done', '--title=t', '--message=m']);

  await box.signalled('started');
  child.kill('SIGINT');

  expect(await ended).toMatchObject({ code: 4, stdout: expect.stringContaining('Interrupted') });
  expect(isAlive(box.read('pid').trim())).toBe(false);
});
