import { createHash } from 'node:crypto';
import { ifPresent, readInChunks } from './files.ts';

export function sha256(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** Undefined when there is no such file. */
export function sha256OfFile(file: string): string | undefined {
  return ifPresent(() => {
    const hash = createHash('sha256');
    readInChunks(file, (chunk) => hash.update(chunk));
    return hash.digest('hex');
  });
}
