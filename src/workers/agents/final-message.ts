import type { Emit } from '../adapter.ts';
import { LONGEST_OUTPUT } from '../answer/read.ts';
import { Tail } from '../tail.ts';
import { remark } from './wording.ts';

const OPENING_LENGTH = 200;

/** Joins a message that arrives in pieces. One that more work follows was a progress note, whatever its shape. */
export class FinalMessage {
  readonly #emit: Emit;
  #text = new Tail(LONGEST_OUTPUT);
  #opening = '';

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  add(piece: string): void {
    this.#text.write(piece);
    if (this.#opening.length >= OPENING_LENGTH) return;

    this.#opening += piece.slice(0, OPENING_LENGTH);
    this.#emit({ type: 'activity', text: remark(this.#opening) });
  }

  discard(): void {
    this.#text = new Tail(LONGEST_OUTPUT);
    this.#opening = '';
  }

  deliver(): void {
    this.#emit({ type: 'answer', output: this.#text.text(), isExcerpt: !this.#text.isWhole });
  }
}
