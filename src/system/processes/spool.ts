import fs from 'node:fs';
import { StringDecoder } from 'node:string_decoder';

const CHUNK_BYTES = 64 * 1024;

/**
 * An unlinked file that a child writes its output to while agentctl reads it. Unlike a pipe, it cannot fill up and deadlock,
 * cannot be held open by a leftover process, and loses nothing when a Node child exits with writes pending.
 */
export class Spool {
  readonly descriptor: number;
  readonly #onText: (text: string) => void;
  readonly #decoder = new StringDecoder('utf8');
  readonly #buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  #position = 0;

  constructor(file: string, onText: (text: string) => void) {
    this.#onText = onText;
    this.descriptor = fs.openSync(file, 'a+', 0o600);
    // The output is not redacted yet, so it must never be found on disk.
    fs.unlinkSync(file);
  }

  get size(): number {
    return fs.fstatSync(this.descriptor).size;
  }

  /** Delivers up to `limit` new bytes, and says whether there were any. */
  read(limit: number): boolean {
    const { size } = this;
    // On Linux, `> /dev/stdout` opens the file anew and empties it.
    if (size < this.#position) this.#position = 0;

    const start = this.#position;
    const end = Math.min(size, start + limit);
    while (this.#position < end) {
      const length = fs.readSync(this.descriptor, this.#buffer, 0, CHUNK_BYTES, this.#position);
      if (length === 0) break;

      this.#position += length;
      this.#onText(this.#decoder.write(this.#buffer.subarray(0, length)));
    }
    return this.#position > start;
  }

  /** Gives the disk space back, if everything has been read. */
  rewind(): void {
    if (this.size !== this.#position) return;
    fs.ftruncateSync(this.descriptor, 0);
    this.#position = 0;
  }

  end(): void {
    const rest = this.#decoder.end();
    if (rest !== '') this.#onText(rest);
  }

  close(): void {
    fs.closeSync(this.descriptor);
  }
}
