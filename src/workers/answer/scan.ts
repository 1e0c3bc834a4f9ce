import { type Field, fieldNamed } from './answer.ts';

/** Where the value of one of an answer's fields lies. Without `end`, the text broke off inside it. */
interface Member {
  field: Field;
  start: number;
  end?: number;
}

/** Something in a text that looks like a JSON object, valid or not. */
export interface ObjectSpan {
  start: number;
  end: number;
  isClosed: boolean;
  /** It is a value inside a complete object that is no answer itself. */
  isWrapped: boolean;
  firstKey: string | undefined;
  keyCount: number;
  members: Member[];
}

interface Frame extends ObjectSpan {
  openArrays: number;
  /** The member whose value is being read. */
  current: Member | undefined;
  isInsideAnswer: boolean;
  /** How many spans had been found when it opened. */
  foundBefore: number;
}

const OBJECT_START = /\{\s*(?:["'}]|\/[/*]|\w{1,40}\s*:|$)/g;
const FIRST_KEY = /\{\s*["']?([\w-]{1,40})["']?\s*:/y;
const QUOTED_FIRST_KEY = /\{\s*"([\w-]{1,40})"\s*:/y;
const TOKEN = /[{}[\],:"']|\/\/[^\n]*|[^\s{}[\],:"']+/g;
const STRING_STOP = /[\\"'{]/g;
const AFTER_STRING = /[ \t]*(?:[,:}\]\r\n]|$)|[ \t]+(?:["']|\/[/*])/y;
const COLON = /\s*:/y;
const ANOTHER_KEY = /\s*,\s*"([\w-]{1,40})"\s*:/y;
const LITERAL = /^(?:true|false|null|-?\d.*|\/\/.*)$/i;

/**
 * The objects in a text, in order, in one pass. What is nested in an answer is left out. A JSON parser will not do:
 * the text is mostly prose or logs, and the object that matters may be malformed or cut short.
 */
export function scanObjects(text: string): ObjectSpan[] {
  return new Scanner(text).scan();
}

export function startsLine(text: string, index: number): boolean {
  let before = index - 1;
  while (text[before] === ' ' || text[before] === '\t') before--;
  return before < 0 || text[before] === '\n' || text[before] === '\r';
}

class Scanner {
  readonly #text: string;
  readonly #found: ObjectSpan[] = [];
  readonly #frames: Frame[] = [];
  #position = 0;
  #previous = '';
  /** Words that JSON does not allow came after the last key, so the object may have been given up. */
  #sawProse = false;

  constructor(text: string) {
    this.#text = text;
  }

  scan(): ObjectSpan[] {
    for (;;) {
      const frame = this.#frames.at(-1);
      const match = this.#match(frame ? TOKEN : OBJECT_START, this.#position);
      if (match === null) break;

      if (frame) this.#take(match[0], match.index, frame);
      else this.#open(match.index);
    }

    this.#abandon(this.#text.length);
    return this.#found;
  }

  #take(token: string, index: number, frame: Frame): void {
    this.#position = index + token.length;

    if (token === '{') this.#takeOpeningBrace(index, frame);
    else if (token === '}') this.#takeClosingBrace(frame);
    else if (token === '[') frame.openArrays++;
    else if (token === ']') this.#takeClosingBracket(index, frame);
    else if (token === '"' || (token === "'" && /^[{[,:]$/.test(this.#previous))) this.#takeString(token, frame);
    else if (token !== ',' && token !== ':') this.#takeWord(token, frame);

    if (!token.startsWith('//')) this.#previous = token;
  }

  #takeOpeningBrace(index: number, frame: Frame): void {
    const isValue = !this.#sawProse && (this.#previous === ':' || frame.openArrays > 0);
    if (!isValue && (!isInAnswer(frame) || this.#namesField(FIRST_KEY, index))) this.#abandon(index);
    this.#open(index);
  }

  #takeClosingBrace(frame: Frame): void {
    const closesTooEarly = this.#frames.length === 1 && this.#namesField(ANOTHER_KEY, this.#position);
    if (!closesTooEarly) this.#close(frame, this.#position);
  }

  #takeClosingBracket(index: number, frame: Frame): void {
    const parent = this.#frames.at(-2);
    const lacksBrace = frame.openArrays === 0 && parent !== undefined && parent.openArrays > 0;
    if (lacksBrace) this.#close(frame, index);

    const owner = lacksBrace ? parent : frame;
    owner.openArrays = Math.max(0, owner.openArrays - 1);
    endValue(owner, this.#position);
  }

  #takeString(quote: string, frame: Frame) {
    const start = this.#position;

    for (let stop = this.#match(STRING_STOP, start); stop; stop = this.#match(STRING_STOP, this.#position)) {
      this.#position = stop.index + (stop[0] === '\\' ? 2 : 1);

      // A quote that is followed by more words is one that the writer forgot to escape.
      const isEnd = stop[0] === quote && this.#match(AFTER_STRING, this.#position);
      if (isEnd) return this.#takeScalar(this.#text.slice(start, stop.index), frame);
      if (stop[0] === '{' && this.#interruptsString(stop.index, frame)) {
        this.#abandon(stop.index);
        this.#position = stop.index;
        return;
      }
    }
    this.#position = this.#text.length;
  }

  /** No valid string holds `{"key":`, so either this one was cut short or it quotes an object without escaping it. */
  #interruptsString(index: number, frame: Frame): boolean {
    if (!isInAnswer(frame)) return this.#match(QUOTED_FIRST_KEY, index) !== null;
    return this.#namesField(QUOTED_FIRST_KEY, index) && startsLine(this.#text, index);
  }

  #takeWord(word: string, frame: Frame): void {
    const mayBeKey = this.#previous === '{' || this.#previous === ',';
    if (!LITERAL.test(word)) this.#sawProse = true;
    if (mayBeKey) this.#takeScalar(word, frame);
    else endValue(frame, this.#position);
  }

  #takeScalar(content: string, frame: Frame) {
    const colon = this.#previous === ':' ? null : this.#match(COLON, this.#position);
    if (colon === null) return endValue(frame, this.#position);

    // A key ends the value before it, even one that lacks its closing bracket.
    frame.openArrays = 0;
    endValue(frame, this.#position - content.length - 2);
    frame.firstKey ??= content;
    frame.keyCount++;
    this.#sawProse = false;

    const field = fieldNamed(content);
    frame.current = field && { field, start: this.#position + colon[0].length };
    if (frame.current) frame.members.push(frame.current);
  }

  #open(index: number): void {
    const parent = this.#frames.at(-1);
    this.#frames.push({
      start: index,
      end: index,
      isClosed: false,
      isWrapped: false,
      firstKey: undefined,
      keyCount: 0,
      members: [],
      openArrays: 0,
      current: undefined,
      isInsideAnswer: parent !== undefined && isInAnswer(parent),
      foundBefore: this.#found.length,
    });
    this.#position = index + 1;
    this.#previous = '{';
    this.#sawProse &&= parent !== undefined;
  }

  #close(frame: Frame, end: number): void {
    this.#frames.pop();
    frame.isClosed = true;
    frame.openArrays = 0;
    endValue(frame, end - 1);

    const parent = this.#frames.at(-1);
    if (parent) endValue(parent, end);

    const inner = this.#found.splice(frame.foundBefore).at(-1);
    if (inner && frame.members.length === 0 && frame.firstKey !== 'event') {
      inner.isWrapped ||= frame.keyCount > 0;
      this.#found.push(inner);
    } else if (frame.members.length > 0 || parent === undefined) {
      this.#found.push({ ...frame, end });
    }
  }

  /** Gives up every open object. The outermost that has a field of an answer counts as one that was cut short. */
  #abandon(end: number): void {
    const frames = this.#frames.splice(0);
    const answer = frames.find((frame) => frame.members.length > 0);
    if (answer) {
      this.#found.length = answer.foundBefore;
      this.#found.push({ ...answer, end });
    } else if (frames[0] && this.#found.length === frames[0].foundBefore) {
      this.#found.push({ ...frames[0], end });
    }
  }

  #namesField(pattern: RegExp, index: number): boolean {
    return fieldNamed(this.#match(pattern, index)?.[1] ?? '') !== undefined;
  }

  #match(pattern: RegExp, index: number): RegExpExecArray | null {
    pattern.lastIndex = index;
    return pattern.exec(this.#text);
  }
}

function isInAnswer(frame: Frame): boolean {
  return frame.isInsideAnswer || frame.members.length > 0;
}

function endValue(frame: Frame, end: number): void {
  if (frame.current && frame.openArrays === 0) frame.current.end ??= end;
}
