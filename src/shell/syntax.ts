/*
 * Enough of the POSIX shell's grammar to tell a command from a mention of one. It accepts any text, and reads it in
 * one pass. shell-quote takes a newline for a space, and knows neither backticks nor here-documents.
 */

import { withoutOpeningWords } from './loops.ts';

export interface Statement {
  /** Without their quotes. `$NAME` reads as `\0NAME\0`, and the output of a program as `\0(program\0`. */
  words: string[];
  redirections: { target: string; isWrite: boolean }[];
  /** A here-document or a here-string. */
  input: string | null;
  pipedFrom: Statement | null;
}

/** An inner list is a subshell. A substitution is one too, and comes before the statement that holds it. */
export type Script = (Statement | Script)[];

interface HereDocument {
  statement: Statement;
  delimiter: string;
  isLiteral: boolean;
}

export const DEEPEST_NESTING = 40;

const BLANKS = /(?:[ \t\r]|\\\n){1,4096}|#[^\n]*/y;
const REDIRECTION = /(?:\d{0,2}|&)(<<<|<<-|<<|>>|>\||>&|<&|<>|[<>](?!\())/y;
const ARITHMETIC_COMMAND = /\(\(((?:[^()]|\([^()]{0,200}\)){0,500})\)\)/y;
const SEPARATOR = /&&|\|\||\|&|[|;&\n()]/y;
const PLAIN = /[^ \t\r\n|;&()<>'"`$\\]+/y;
const PLAIN_IN_QUOTES = /[^"`$\\]+/y;
const VARIABLE = /\$(?:([A-Za-z_]\w*|[\d@*#?$!])|\{([A-Za-z_]\w{0,99})(?::?[-?][^{}$`]{0,99})?\})/y;

export function parseScript(text: string, depth = 0): Script {
  return new Reader(text.replaceAll('\0', ''), depth).list(false);
}

class Reader {
  readonly #text: string;
  #depth: number;
  #index = 0;
  #hereDocuments: HereDocument[] = [];

  constructor(text: string, depth: number) {
    this.#text = text;
    this.#depth = depth;
  }

  /** Between `[[` and `]]`, `<` and `>` compare. */
  list(endsAtParenthesis: boolean, startsInTest = false): Script {
    if (++this.#depth > DEEPEST_NESTING) throw new Error('the command is nested too deeply to be read');

    const script: Script = [];
    let statement = emptyStatement(null);
    let isInTest = startsInTest;

    while (this.#index < this.#text.length) {
      if (this.#take(BLANKS) || (isInTest && this.#take(/[<>](?!\()/y))) continue;
      if (this.#redirection(statement, script)) continue;

      const separator = this.#arithmeticCommand(script) ?? this.#take(SEPARATOR)?.[0];
      if (separator === undefined) {
        const word = this.#word(script);
        if (word === '[[' && withoutOpeningWords(statement.words.slice(0, 9)).length === 0) isInTest = true;
        if (word === ']]') isInTest = false;
        statement.words.push(word);
        continue;
      }
      if (separator === ';') isInTest = false;
      if (separator === ')' && endsAtParenthesis) break;

      if (!isEmpty(statement)) {
        script.push(statement);
        statement = emptyStatement(separator === '|' || separator === '|&' ? statement : null);
      }
      if (separator === '(') script.push(this.list(true, isInTest));
      if (separator === '\n') this.#readHereDocuments(script);
    }

    this.#depth--;
    if (!isEmpty(statement)) script.push(statement);
    return script;
  }

  /** `(( … ))` runs only its substitutions, and ends a statement as `&&` does. */
  #arithmeticCommand(script: Script): '&&' | null {
    const expression = this.#take(ARITHMETIC_COMMAND)?.[1];
    if (expression === undefined) return null;

    new Reader(expression, this.#depth).#quoted(script, false);
    return '&&';
  }

  #redirection(statement: Statement, script: Script): boolean {
    const operator = this.#take(REDIRECTION)?.[1];
    if (operator === undefined) return false;

    this.#take(BLANKS);
    const start = this.#index;
    const target = this.#word(script);

    if (operator === '<<<') statement.input = target;
    else if (operator.startsWith('<<')) {
      const isLiteral = /['"\\]/.test(this.#text.slice(start, this.#index));
      this.#hereDocuments.push({ statement, delimiter: target, isLiteral });
      statement.input = '';
    } else if (!operator.endsWith('&') || !/^(\d+|-)$/.test(target)) {
      statement.redirections.push({ target, isWrite: operator.includes('>') });
    }
    return true;
  }

  #readHereDocuments(script: Script): void {
    for (const { statement, delimiter, isLiteral } of this.#hereDocuments.splice(0)) {
      let body = '';
      while (this.#index < this.#text.length) {
        const line = this.#until('\n');
        if (line.trim() === delimiter) break;
        body += `${line}\n`;
      }
      statement.input = isLiteral ? body : new Reader(body, this.#depth).#quoted(script, false);
    }
  }

  #word(script: Script): string {
    let word = '';
    for (;;) {
      const plain = this.#take(PLAIN)?.[0];
      if (plain !== undefined) word += plain;
      else if (this.#take(/\$?'/y)) word += this.#until("'");
      else if (this.#take(/"/y)) word += this.#quoted(script, true);
      else if (this.#take(/\\/y)) word += (this.#text[this.#index++] ?? '').replace('\n', '');
      else if (this.#take(/[<>]\(/y)) word += substitute(this.list(true), script);
      else {
        const expansion = this.#expansion(script);
        if (expansion === null) return word;
        word += expansion;
      }
    }
  }

  #quoted(script: Script, endsAtQuote: boolean): string {
    let text = '';
    while (this.#index < this.#text.length && !(endsAtQuote && this.#take(/"/y))) {
      text +=
        this.#take(PLAIN_IN_QUOTES)?.[0] ??
        this.#take(/\\([$`"\\\n])/y)?.[1]?.replace('\n', '') ??
        this.#expansion(script) ??
        this.#text[this.#index++];
    }
    return text;
  }

  #expansion(script: Script): string | null {
    const variable = this.#take(VARIABLE);
    if (variable) return `\0${variable[1] ?? variable[2]}\0`;

    if (this.#take(/\$\(\(/y)) return this.#skipArithmetic();
    if (this.#take(/\$\(/y)) return substitute(this.list(true), script);
    if (this.#take(/`/y)) return substitute(parseScript(this.#until('`'), this.#depth), script);
    if (this.#take(/\$\{/y)) return '\0?\0';
    return this.#take(/\$/y)?.[0] ?? null;
  }

  /** Its `<<` and `>` are no redirections. */
  #skipArithmetic(): string {
    for (let open = 2; open > 0 && this.#index < this.#text.length; this.#index++) {
      if (this.#text[this.#index] === '(') open++;
      if (this.#text[this.#index] === ')') open--;
    }
    return '0';
  }

  /** Also moves past `closer`. */
  #until(closer: string): string {
    const found = this.#text.indexOf(closer, this.#index);
    const text = this.#text.slice(this.#index, found === -1 ? undefined : found);
    this.#index += text.length + 1;
    return text;
  }

  #take(stickyPattern: RegExp): RegExpExecArray | null {
    stickyPattern.lastIndex = this.#index;
    const match = stickyPattern.exec(this.#text);
    this.#index += match?.[0].length ?? 0;
    return match;
  }
}

function substitute(inner: Script, script: Script): string {
  script.push(inner);
  const [only] = inner;
  const words = inner.length === 1 && !Array.isArray(only) ? (only?.words ?? []) : [];
  if (words.join(' ') === 'git rev-parse --show-toplevel') return '\0(work tree\0';

  const [program = ''] = words;
  return `\0(${/^\w+$/.test(program) ? program : ''}\0`;
}

function emptyStatement(pipedFrom: Statement | null): Statement {
  return { words: [], redirections: [], input: null, pipedFrom };
}

function isEmpty({ words, redirections, input }: Statement): boolean {
  return words.length === 0 && redirections.length === 0 && input === null;
}
