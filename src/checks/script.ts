/** What a POSIX shell reads as one line: quotes, continuations and here-documents can make it span several. */
export interface ScriptLine {
  /** As written, with its final newline. */
  source: string;
  /** Without comments, and with continuations joined. Empty for a blank line. */
  command: string;
  /** Like `command`, with `_` for whatever is quoted: only what the shell takes for syntax. */
  syntax: string;
}

const HERE_DOCUMENT = /<<(-?)[ \t]*\\?(?:'([^'\n]*)'|"([^"\n]*)"|([A-Za-z_][\w.-]*))/y;
const OPENER = /\$'|\$\(\(?|\$\{|['"`]/y;
const CLOSERS: Record<string, string> = { "$'": "'", '$(': ')', '$((': '))', '${': '}', '(': ')' };

/** The lines' sources add up to the script. */
export function splitScript(script: string): ScriptLine[] {
  const lines: ScriptLine[] = [];
  for (let start = 0; start < script.length; ) {
    const line = readLine(script, start);
    lines.push(line);
    start += line.source.length;
  }
  return lines;
}

function readLine(script: string, start: number): ScriptLine {
  const hereDocuments: RegExpExecArray[] = [];
  let index = start;
  let command = '';
  let syntax = '';
  let awaitsOperand = false;
  let startsWord = true;

  const take = (end: number, asSyntax = script.slice(index, end), asCommand = script.slice(index, end)) => {
    command += asCommand;
    syntax += asSyntax;
    index = end;
    if (asSyntax !== '') startsWord = /^[\s;&|(]$/.test(asSyntax);
    if (asSyntax.trim() !== '') awaitsOperand = asSyntax === '|' || asSyntax === '&&';
  };

  while (index < script.length) {
    const character = script[index];
    const opener = matchAt(OPENER, script, index)?.[0];
    const hereDocument = script[index - 1] === '<' ? null : matchAt(HERE_DOCUMENT, script, index);

    if (character === '\n') {
      take(afterHereDocuments(script, index + 1, hereDocuments.splice(0)), '', '');
      if (!awaitsOperand) break;
      take(afterIndent(script, index), ' ', ' ');
    } else if (script.startsWith('\\\n', index)) {
      take(startsWord ? afterIndent(script, index + 2) : index + 2, '', '');
    } else if (character === '\\') {
      take(index + 2, '_');
    } else if (character === '#' && startsWord) {
      take(endOfLine(script, index), '', '');
    } else if (opener !== undefined) {
      take(afterQuoted(script, index, opener), '_');
    } else if (hereDocument !== null) {
      hereDocuments.push(hereDocument);
      take(index + hereDocument[0].length, '<<_');
    } else {
      take(index + (script.startsWith('&&', index) ? 2 : 1));
    }
  }

  const source = script.slice(start, index);
  return { source, command: (syntax.includes('<<_') ? source : command).trim(), syntax: syntax.trim() };
}

/** The index after the quotation or substitution that `opener` starts, with all that is nested in it. */
function afterQuoted(script: string, start: number, opener: string): number {
  const open = [opener];
  let index = start + opener.length;

  for (let inner = open.at(-1); inner !== undefined && index < script.length; inner = open.at(-1)) {
    const closer = CLOSERS[inner] ?? inner;
    const nested = script[index] === '(' ? '(' : matchAt(OPENER, script, index)?.[0];

    if (script[index] === '\\' && inner !== "'") {
      index += 2;
    } else if (script.startsWith(closer, index)) {
      open.pop();
      index += closer.length;
    } else if (nested !== undefined && canNest(inner, nested)) {
      open.push(nested);
      index += nested.length;
    } else {
      index++;
    }
  }
  return index;
}

function canNest(outer: string, inner: string): boolean {
  if (outer.endsWith("'") || outer === '`') return false;
  if (inner === '(') return outer.endsWith('(');
  return outer !== '"' || !inner.endsWith("'");
}

function afterHereDocuments(script: string, start: number, hereDocuments: RegExpExecArray[]): number {
  let index = start;
  for (const [, dash, single, double, bare] of hereDocuments) {
    while (index < script.length) {
      const line = script.slice(index, endOfLine(script, index));
      index += line.length + 1;
      if ((dash ? line.replace(/^\t+/, '') : line) === (single ?? double ?? bare)) break;
    }
  }
  return index;
}

function afterIndent(script: string, index: number): number {
  return index + (matchAt(/[ \t]*/y, script, index)?.[0].length ?? 0);
}

function endOfLine(script: string, index: number): number {
  const end = script.indexOf('\n', index);
  return end === -1 ? script.length : end;
}

function matchAt(stickyPattern: RegExp, text: string, index: number): RegExpExecArray | null {
  stickyPattern.lastIndex = index;
  return stickyPattern.exec(text);
}
