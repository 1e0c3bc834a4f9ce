import { openBoard } from '../../board/server.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import type { CommonInput } from '../define.ts';
import { present, tell } from '../output.ts';

export async function run({ port: asked = 0, json }: CommonInput & { port?: number }): Promise<ExitCode> {
  const { url, port, close } = await openBoard(asked);
  const interrupted = new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));

  present(json, { url, port }, () => url);
  if (!json) tell('Whoever has this URL can decide as you. Ctrl-C ends the board, and runs go on.');

  await interrupted;
  await close();
  return EXIT.ok;
}
