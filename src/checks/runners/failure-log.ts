import { lastCharacters } from '../../system/text.ts';

const PER_FAILURE = 700;
const IN_ALL = 1500;

/** The start of each failure's output, for a runner whose list of passing tests would push that out of sight. */
export class FailureLog {
  #earlier = '';
  #last = '';

  /** `text` with one more line, unless it is long enough. */
  static extend(text = '', line: string): string {
    return text.length >= PER_FAILURE ? text : `${text}\n${line}`.slice(0, PER_FAILURE);
  }

  add(text: string): void {
    this.#earlier = this.text;
    this.#last = FailureLog.extend('', text);
  }

  /** Adds a line to the last failure. */
  continue(line: string): void {
    if (this.#last !== '') this.#last = FailureLog.extend(this.#last, line);
  }

  get text(): string {
    return lastCharacters(this.#earlier + this.#last, IN_ALL);
  }
}
