import http from 'node:http';
import { expect, test } from 'vitest';
import { openBoard } from '../support/board.js';
import { BIN, FIX_AND_ANSWER, sandbox } from '../support/sandbox.js';

/** fetch does not let a caller set Host. */
function statusWith({ port, token }, headers) {
  return new Promise((resolve, reject) => {
    http
      .get({ host: '127.0.0.1', port, path: `/?token=${token}`, headers }, (response) =>
        resolve(response.resume().statusCode),
      )
      .on('error', reject);
  });
}

test('every address needs the token, and no answer sets a cookie or lets a Referer out', async () => {
  const board = await openBoard(sandbox());

  for (const path of ['/', '/page.js', '/style.css', '/icon.svg', '/api/needs', '/api/events']) {
    for (const query of ['', '?token=', `?token=${board.token.slice(1)}`, `?token=${'a'.repeat(board.token.length)}`]) {
      const refused = await fetch(board.origin + path + query);
      expect([path, refused.status, (await refused.json()).error.code]).toEqual([path, 401, 'TOKEN_REFUSED']);
    }

    const { status, headers, body } = await fetch(`${board.origin}${path}?token=${board.token}`);
    await body.cancel();
    expect([path, status, headers.get('set-cookie'), headers.get('referrer-policy')]).toEqual([
      path,
      200,
      null,
      'no-referrer',
    ]);
    expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self';(?!.*unsafe)/);
  }
});

test('a write without the token, or from another origin, changes nothing', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const { runId } = await box.run();
  const board = await openBoard(box);
  const body = JSON.stringify({ offer: { on: 'run', action: 'accept', runId } });
  const foreign = { Authorization: `Bearer ${board.token}`, Origin: `http://127.0.0.1:${board.port + 1}` };

  expect(await board.ask('/actions', { method: 'POST', body, headers: {} })).toMatchObject({ http: 401 });
  expect(await board.ask('/actions', { method: 'POST', body, headers: foreign })).toMatchObject({
    http: 403,
    error: { code: 'ORIGIN_REFUSED' },
  });
  expect(await box.json(['task', 'show', 'sum'])).toMatchObject({ state: 'open' });
});

test('it answers only under its own names', async () => {
  const board = await openBoard(sandbox());

  expect(board.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{43}$/);
  expect(await statusWith(board, { Host: `localhost:${board.port}` })).toBe(200);
  expect(await statusWith(board, { Host: `board.example:${board.port}` })).toBe(403);
  expect(await statusWith(board, { Host: '127.0.0.1' })).toBe(403);
  expect(await statusWith(board, { Origin: 'null' })).toBe(403);
});

test.runIf(process.platform === 'linux')('it listens on loopback alone', async () => {
  const box = sandbox();
  const { port } = await openBoard(box);
  const hex = port.toString(16).toUpperCase().padStart(4, '0');

  const listening = box.read('/proc/net/tcp').match(new RegExp(`\\w+(?=:${hex} 0+:0000 0A)`, 'g'));
  expect(listening).toEqual(['0100007F']);
});

test('a path in a request names no file, and bad input gets the usual error', async () => {
  const box = sandbox();
  box.worker(FIX_AND_ANSWER);
  const contract = box.contract();
  const { runId } = await box.run(contract);
  const board = await openBoard(box);
  const post = (body) => board.ask('/actions', { method: 'POST', body });
  const failure = (http, code) => ({ http, error: { code, message: expect.any(String), hint: expect.any(String) } });

  for (const path of ['/package.json', '/..%2f..%2fpackage.json', '/cli.js'])
    expect((await fetch(`${board.origin}${path}?token=${board.token}`)).status).toBe(404);
  expect(await board.ask(`/runs/${encodeURIComponent(contract)}/log`)).toEqual(failure(404, 'RUN_NOT_FOUND'));
  expect(await board.act({ on: 'run', action: 'accept', runId: contract })).toEqual(failure(404, 'RUN_NOT_FOUND'));
  expect(await board.ask('/tasks/first')).toEqual(failure(404, 'TASK_NOT_FOUND'));
  expect(await board.ask('/runs?page=0')).toEqual(failure(400, 'USAGE'));
  expect(await post('{')).toEqual(failure(400, 'USAGE'));
  expect(await board.act({ on: 'run', action: 'merge', runId })).toEqual(failure(400, 'USAGE'));
  expect(await board.act({ on: 'run', action: 'accept', runId }, 'x'.repeat(70_000))).toEqual(
    failure(413, 'BODY_TOO_LARGE'),
  );
});

test('a port in use is a clear error, and Ctrl-C ends the board though a page is listening', async () => {
  const box = sandbox();
  const board = await openBoard(box);
  const stream = await fetch(`${board.origin}/api/events?token=${board.token}`);
  expect(Buffer.from((await stream.body.getReader().read()).value).toString()).toContain('"change"');

  expect(await box.json(['ui', '--port', String(board.port)])).toMatchObject({
    exit: 2,
    error: { code: 'PORT_IN_USE' },
  });
  expect(await box.json(['ui', '--port', '70000'])).toMatchObject({ exit: 2, error: { code: 'USAGE' } });

  board.child.kill('SIGINT');
  expect(await board.ended).toMatchObject({ code: 0, stderr: '' });
});

test('a worker cannot open the board', async () => {
  const box = sandbox();
  box.worker(`const { spawnSync } = await import('node:child_process');
    signal('said', spawnSync('node', [${JSON.stringify(BIN)}, 'ui', '--json'], { timeout: 30000 }).stdout); answer();`);

  await box.run();
  expect(JSON.parse(await box.signalled('said')).error.code).toBe('NESTED_DISPATCH');
});
