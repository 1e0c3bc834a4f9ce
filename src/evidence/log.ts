import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { ifPresent, readInChunks, replaceAtomically, withOpenFile } from '../system/files.ts';

interface LogLimits {
  partBytes: number;
  /** How many parts are kept from the start, and how many from the end. */
  headParts: number;
  tailParts: number;
}

/** Sixteen parts, each a little under 4 MiB to leave room for the mark at the gap: 64 MiB at most. */
const LIMITS: LogLimits = { partBytes: 4 * 1024 * 1024 - 64, headParts: 8, tailParts: 8 };

/**
 * Writes a log as numbered parts, and deletes those in the middle as it grows. Nothing is held in memory, so the log
 * can still be assembled after a crash.
 */
export class LogWriter {
  readonly #folder: string;
  readonly #limits: LogLimits;
  #descriptor: number | undefined;
  #part: number;
  #room = 0;
  #isMidLine = false;
  #buffer = Buffer.alloc(0);

  constructor(folder: string, limits = LIMITS) {
    this.#folder = folder;
    this.#limits = limits;
    fs.mkdirSync(folder, { recursive: true });
    // The setup of a worktree may have written the first parts.
    this.#part = Math.max(-1, ...fs.readdirSync(folder).map(Number));
  }

  write(text: string): void {
    if (text === '') return;
    this.#isMidLine = !text.endsWith('\n');

    for (let rest = this.#encode(text); rest.length > 0; ) {
      const descriptor = this.#room > 0 && this.#descriptor !== undefined ? this.#descriptor : this.#startNextPart();
      const written = fs.writeSync(descriptor, rest, 0, Math.min(rest.length, this.#room));
      this.#room -= written;
      rest = rest.subarray(written);
    }
  }

  /** Writes a line from agentctl itself, as opposed to a program's output. */
  note(message: string): void {
    this.write(`${this.#isMidLine ? '\n' : ''}[agentctl] ${message}\n`);
  }

  close(): void {
    if (this.#descriptor !== undefined) fs.closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }

  /** Reuses one buffer, because new ones pile up by the tens of megabytes before they are collected. */
  #encode(text: string): Buffer {
    const mostBytes = text.length * 3;
    if (this.#buffer.length < mostBytes) this.#buffer = Buffer.allocUnsafe(mostBytes);
    return this.#buffer.subarray(0, this.#buffer.write(text));
  }

  #startNextPart(): number {
    this.close();
    this.#part += 1;
    if (this.#part === 1) keepHeapSmall();
    this.#room = this.#limits.partBytes;

    const expired = this.#part - this.#limits.tailParts;
    if (expired >= this.#limits.headParts) fs.rmSync(path.join(this.#folder, String(expired)), { force: true });

    this.#descriptor = fs.openSync(path.join(this.#folder, String(this.#part)), 'w');
    return this.#descriptor;
  }
}

/** Joins the parts that a `LogWriter` left, and marks the gap. */
export function assembleLog(folder: string, destination: string, limits = LIMITS): void {
  const parts = (ifPresent(() => fs.readdirSync(folder)) ?? []).map(Number).sort((one, other) => one - other);

  const writeParts = (descriptor: number) => {
    for (const [index, part] of parts.entries()) {
      const missing = part - (parts[index - 1] ?? -1) - 1;
      const gap = `\n[agentctl] log truncated: ${missing * limits.partBytes} bytes omitted here\n`;
      if (missing > 0) fs.writeFileSync(descriptor, gap);
      readInChunks(path.join(folder, String(part)), (chunk) => fs.writeFileSync(descriptor, chunk));
    }
    fs.fsyncSync(descriptor);
  };
  replaceAtomically(destination, (temporary) => withOpenFile(temporary, 'w', writeParts));
}

/**
 * With a very long log, V8 would keep growing the heap for short-lived strings, which gains nothing here. This is not
 * done at start-up, because V8 rejects Node's compile cache once any flag is set.
 */
function keepHeapSmall(): void {
  const v8: typeof import('node:v8') = createRequire(import.meta.filename)('node:v8');
  v8.setFlagsFromString('--semi-space-growth-factor=1');
  v8.setFlagsFromString('--heap-growing-percent=30');
}
