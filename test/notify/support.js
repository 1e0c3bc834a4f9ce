import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { connect } from '../../src/ledger/driver.ts';

export const KEY = 'made-up-key-4711';
export const KEY_FILE = '../user/.codex/secrets/serverchan_sendkey.txt';

/** A server on loopback that keeps its requests. Unless told otherwise, it answers as ServerChan does on success. */
export async function receiver(respond = (response) => response.end('{"code":0}')) {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    const { url, method, headers } = request;
    requests.push({ url, method, headers, body: await text(request) });
    respond(response, requests.at(-1), requests.length);
  });

  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    json: () => requests.map(({ body }) => JSON.parse(body)),
    forms: () => requests.map(({ body }) => Object.fromEntries(new URLSearchParams(body))),
  };
}

export const replying = (status, body) => (response) => response.writeHead(status).end(body);

export function notify(box, { status = 'done', title = 'Done: repo', message = 'It works.', ...options } = {}) {
  return box.json(['notify', '--status', status, '--title', title, '--message', message], options);
}

export function notifyEvents(box) {
  const ledger = connect(path.join(box.home, 'ledger.sqlite'), { busyTimeoutMs: 5000 });
  try {
    const rows = ledger.prepare("SELECT type, payload FROM events WHERE type LIKE 'notify:%' ORDER BY id").all();
    return rows.map(({ type, payload }) => ({ type, ...JSON.parse(payload) }));
  } finally {
    ledger.close();
  }
}
