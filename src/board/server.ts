import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { ledgerRevision } from '../ledger/database.ts';
import { refuseIfNested } from '../runs/nesting.ts';
import { hasErrorCode, usageError } from '../system/errors.ts';
import { createApp } from './app.ts';
import { loadAssets } from './assets.ts';

const LOOPBACK = '127.0.0.1';

/** Port 0 is any free one. The URL that is returned holds the token, which lasts as long as the board does. */
export async function openBoard(askedPort: number) {
  refuseIfNested('open the board');
  // A ledger that cannot be read is reported here, and not on every view.
  ledgerRevision();

  const token = randomBytes(32).toString('base64url');
  const assets = loadAssets(token);
  const server = createServer();
  const port = await listen(server, askedPort);
  server.on('request', getRequestListener(createApp({ token, port }, assets).fetch, { overrideGlobalObjects: false }));

  return {
    url: `http://${LOOPBACK}:${port}/?token=${token}`,
    port,
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
  };
}

async function listen(server: Server, port: number): Promise<number> {
  try {
    await once(server.listen(port, LOOPBACK), 'listening');
  } catch (error) {
    const hint = 'Choose another with --port, or leave the flag out for any free one.';
    if (hasErrorCode(error, 'EADDRINUSE')) throw usageError('PORT_IN_USE', `Port ${port} is in use.`, hint);
    if (hasErrorCode(error, 'EACCES')) throw usageError('USAGE', `You may not listen on port ${port}.`, hint);
    throw error;
  }

  const address = server.address();
  return typeof address === 'object' && address !== null ? address.port : port;
}
