/* Writes a value with `\u` escapes, which tell the reader of a contract to neither refuse nor respell it. */
import type { ScalarTag } from 'yaml';

export class ExactText {
  readonly #text: string;

  constructor(text: string) {
    this.#text = text;
  }

  /** In double quotes, with at least one escape. */
  toString(): string {
    const signs = /[^\p{L}\p{N} ._/*-]/gu;
    return `"${this.#text.replace(this.#text.match(signs) ? signs : /^./u, escaped)}"`;
  }
}

/** Lets a YAML document hold an `ExactText`. */
export const EXACT_TEXT: ScalarTag = {
  tag: 'exact',
  default: true,
  identify: (value) => value instanceof ExactText,
  resolve: (text) => text,
  stringify: ({ value }) => String(value),
};

export function exactIf(isDoubtful: (text: string) => unknown, text: string): string | ExactText {
  return isDoubtful(text) ? new ExactText(text) : text;
}

function escaped(character: string): string {
  return character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
