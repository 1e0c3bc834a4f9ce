import { mentionsField } from './answer/fields.ts';
import { LONGEST_OUTPUT } from './answer/read.ts';
import { Tail } from './tail.ts';

/** Enough to see a field's name that is split between two pieces. */
const OVERLAP = 32;

/** The part of an endless output that holds its answer: the end, or the last place where an answer's field came up. */
export class AnswerWindow {
  readonly #tail = new Tail(LONGEST_OUTPUT);
  #overlap = '';
  /** How much has come since the last field, while that field is still in the tail. */
  #distance: number | undefined;
  #setAside: string | undefined;

  write(text: string): void {
    this.#tail.write(text);

    const seam = this.#overlap + text.slice(0, OVERLAP);
    this.#overlap = (text.length < OVERLAP ? seam : text).slice(-OVERLAP);

    if (mentionsField(text) || mentionsField(seam)) {
      this.#distance = 0;
      this.#setAside = undefined;
    } else if (this.#distance !== undefined) {
      this.#distance += text.length;
      if (this.#distance < LONGEST_OUTPUT / 2) return;

      this.#setAside = this.#tail.text();
      this.#distance = undefined;
    }
  }

  read(): { text: string; isExcerpt: boolean } {
    if (this.#tail.isWhole) return { text: this.#tail.text(), isExcerpt: false };
    return { text: this.#setAside ?? this.#tail.text(), isExcerpt: true };
  }
}
