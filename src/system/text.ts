import { escapeHidden } from './escapes.ts';

// Colour and cursor sequences, and window titles. Node's own stripVTControlCharacters can eat the text between two.
// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const ESCAPE_SEQUENCE = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)/g;

// Control characters other than tab and newline, and the marks that reorder text on screen.
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202A-\u202E\u2066-\u2069]/gu;

/** Untrusted text, made safe for a terminal. */
export function printable(text: string): string {
  return text.replace(ESCAPE_SEQUENCE, '').replace(UNPRINTABLE, '');
}

/** Untrusted text as one printable line of at most `length` characters. */
export function oneLine(text: string, length = 200): string {
  const line = printable(text.slice(0, length * 8))
    .replace(/\s+/g, ' ')
    .trim();
  return line.length > length ? `${line.slice(0, length - 1).replace(/[\uD800-\uDBFF]$/, '')}…` : line;
}

/** Like `oneLine`, for a file name: hidden characters are shown as escapes instead of being dropped. */
export function displayName(name: string, length = 200): string {
  return oneLine(escapeHidden(name), length);
}

/** The longest start of `text` that fits `bytes` of UTF-8. */
export function firstBytes(text: string, bytes: number): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, bytes)));
  return text.slice(0, read);
}

export function lastCharacters(text: string, length: number): string {
  return text.slice(Math.max(0, text.length - length)).replace(/^[\uDC00-\uDFFF]/, '');
}

/** "12,400". Avoids `toLocaleString`, whose first call takes as long as starting Node. */
export function formatCount(count: number): string {
  const [whole = '', ...fraction] = String(count).split('.');
  return [whole.replace(/\B(?=(\d{3})+$)/g, ','), ...fraction].join('.');
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : nouns}`;
}

/** "a, b, c and 4 more". The items are mostly file names, so their hidden characters are shown. */
export function listSome(items: readonly string[], most = 10): string {
  const shown = items.slice(0, most).map(escapeHidden).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

/** A Markdown code block that `text` cannot close. */
export function fenced(text: string, language = 'text'): string {
  let longestRun = 2;
  for (const [run] of text.matchAll(/`{3,}/g)) longestRun = Math.max(longestRun, run.length);

  const fence = '`'.repeat(longestRun + 1);
  return `${fence}${language}\n${text.endsWith('\n') ? text : `${text}\n`}${fence}`;
}

/** A word as a person would type it in a shell. For display: agentctl builds no shell commands from it. */
export function shellWord(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  return process.platform === 'win32' ? `"${word.replaceAll('"', '\\"')}"` : `'${word.replaceAll("'", "'\\''")}'`;
}
