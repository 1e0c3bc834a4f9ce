import { unique } from '../system/collections.ts';
import type { TextSink } from '../system/lines.ts';

const REDACTED = '[REDACTED]';

/** Tokens that can be recognised by their form alone. */
const KNOWN_SHAPES = [
  /sk-(?<=(?:^|\W|\\[nrt])sk-)(?=[\w-]{0,200}\d)[\w-]{20,400}/,
  /gh[pousr]_[A-Za-z0-9]{30,255}/,
  /github_pat_\w{30,255}/,
  /glpat-[\w-]{20,100}/,
  /npm_[A-Za-z0-9]{36}/,
  /xox[abprs]-[A-Za-z0-9-]{20,200}/,
  /AKIA[A-Z0-9]{16}/,
  /AIza[\w-]{35}/,
  /SCT\d{1,12}T[A-Za-z0-9]{20,64}/,
  /sctp\d{1,12}t[A-Za-z0-9]{20,64}/,
  /hooks\.slack\.com\/services\/T\w{5,20}\/B\w{5,20}\/\w{20,64}/,
];
const LONGEST_KNOWN_SHAPE = 512;

/** V8 refuses a pattern with 32,768 literal characters in a row, in an error that quotes the pattern. */
const LONGEST_PIECE = 16 * 1024;

/** A line that grows past this is passed on in parts, so that memory use stays constant. */
const LONGEST_HELD_LINE = 64 * 1024;

export class Redactor {
  readonly secrets: readonly string[];
  readonly #pattern: RegExp;
  readonly #longestMatch: number;

  constructor(secrets: readonly string[]) {
    // Agents print JSON, so a secret also turns up escaped. The longest spelling goes first, to win over its own prefix.
    const spellings = unique(secrets.flatMap(spellingsOf).flatMap(piecesOf));
    spellings.sort((one, other) => other.length - one.length);

    const alternatives = [...spellings.map(escapeForPattern), ...KNOWN_SHAPES.map(({ source }) => source)];
    this.secrets = secrets;
    this.#pattern = new RegExp(alternatives.join('|'), 'g');
    this.#longestMatch = Math.max(LONGEST_KNOWN_SHAPE, spellings[0]?.length ?? 0);
  }

  text(text: string): string {
    return text.replace(this.#pattern, REDACTED);
  }

  /** A copy of plain data with every string redacted. */
  data<Data>(data: Data): Data {
    return JSON.parse(JSON.stringify(data, (_, value) => (typeof value === 'string' ? this.text(value) : value)));
  }

  /** Holds back the end of the text until it is clear that no secret starts there and continues in the next write. */
  stream(onText: (text: string) => void): TextSink {
    let pending = '';

    const release = (length: number) => {
      if (length <= 0) return;
      onText(this.text(pending.slice(0, length)));
      pending = pending.slice(length);
    };

    return {
      write: (text) => {
        const lineEnd = text.lastIndexOf('\n') + 1;
        pending += text;
        if (lineEnd > 0) release(pending.length - text.length + lineEnd);
        if (pending.length > LONGEST_HELD_LINE + this.#longestMatch) release(this.#safeCut(pending));
      },
      end: () => release(pending.length),
    };
  }

  /** The latest place to cut that lies inside no secret, whole or still arriving, and no surrogate pair. */
  #safeCut(text: string): number {
    const cut = text.length - this.#longestMatch;
    for (const { index, 0: match } of text.matchAll(this.#pattern)) {
      if (index < cut && cut < index + match.length) return index;
    }
    return /[\uDC00-\uDFFF]/.test(text.charAt(cut)) ? cut - 1 : cut;
  }
}

function spellingsOf(secret: string): string[] {
  const inJson = (text: string) => JSON.stringify(text).slice(1, -1);
  return [secret, inJson(secret), inJson(inJson(secret)), encodeURIComponent(Buffer.from(secret).toString())];
}

/** Splits a very long secret into pieces of about equal length, so that none is short enough to match by chance. */
function piecesOf(spelling: string): string[] {
  const count = Math.ceil(spelling.length / LONGEST_PIECE);
  const length = Math.ceil(spelling.length / count);
  return Array.from({ length: count }, (_, index) => spelling.slice(index * length, (index + 1) * length));
}

function escapeForPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}
