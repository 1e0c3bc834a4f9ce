import { lastCharacters } from './text.ts';

/** Takes a stream of text in pieces of any size. */
export interface TextSink {
  write(text: string): void;
  end(): void;
}

/** Cuts a stream of text into lines in bounded memory. Of a line longer than `longest`, only the start is passed on. */
export function readLines(longest: number, onLine: (line: string, wasCut: boolean) => void): TextSink {
  let pending = '';
  let wasCut = false;

  const keep = (text: string, start: number, end: number) => {
    const room = longest - pending.length;
    wasCut ||= end - start > room;
    pending += text.slice(start, Math.min(end, start + room));
  };

  const emit = () => {
    onLine(pending.endsWith('\r') ? pending.slice(0, -1) : pending, wasCut);
    pending = '';
    wasCut = false;
  };

  return {
    write(text) {
      let start = 0;
      for (let end = text.indexOf('\n'); end !== -1; end = text.indexOf('\n', start)) {
        keep(text, start, end);
        emit();
        start = end + 1;
      }
      keep(text, start, text.length);
    },
    end() {
      if (pending !== '') emit();
    },
  };
}

/** The last `length` characters of a stream, at a cost that does not depend on how much went before. */
export class Tail {
  readonly #length: number;
  // Two generations of pieces, so that nothing is copied or shifted as text arrives.
  #older: string[] = [];
  #newer: string[] = [];
  #newerLength = 0;
  #written = 0;

  constructor(length: number) {
    this.#length = length;
  }

  get isWhole(): boolean {
    return this.#written <= this.#length;
  }

  write(text: string): void {
    if (this.#newerLength >= this.#length) {
      this.#older = this.#newer;
      this.#newer = [];
      this.#newerLength = 0;
    }
    this.#newer.push(text);
    this.#newerLength += text.length;
    this.#written += text.length;
  }

  text(): string {
    return lastCharacters(this.#older.join('') + this.#newer.join(''), this.#length);
  }
}
