import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import { decodeText } from '../system/decode.ts';
import { tell } from './output.ts';

const FIRST_BYTE_MS = 10_000;

/** For an argument given as `-`. */
export async function readStandardInput(): Promise<string> {
  if (process.stdin.isTTY) tell('Type the text, and end it with Ctrl-D.');
  return decodeText(await buffer(process.stdin), 'standard input');
}

/** For an argument that is left out. Empty unless something is piped in: an agent's shell leaves a silent pipe open. */
export async function readPipedInput(): Promise<string> {
  if (process.stdin.isTTY) return '';
  try {
    await once(process.stdin, 'readable', { signal: AbortSignal.timeout(FIRST_BYTE_MS) });
  } catch {
    process.stdin.destroy();
    return '';
  }
  return readStandardInput();
}
