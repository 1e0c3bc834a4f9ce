import { lastCharacters } from '../system/text.ts';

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
