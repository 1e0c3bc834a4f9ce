import { StringDecoder } from 'node:string_decoder';
import { sumBy } from '../system/collections.ts';
import { readInChunks } from '../system/files.ts';
import { readLines } from '../system/lines.ts';
import { printable } from '../system/text.ts';

export interface SliceRequest {
  /** The last so many of the selected lines. Without any choice, the last 50. */
  tail?: number | undefined;
  /** From 1, both included. */
  lines?: { from: number; to: number } | undefined;
  /** Selects the lines that hold any of these `|`-separated texts, in any letter case. */
  grep?: string | undefined;
}

export interface LogSlice {
  lines: { number: number; text: string }[];
  totalLines: number;
  /** Whether the limits on a slice left out lines that were asked for. */
  truncated: boolean;
}

const DEFAULT_TAIL = 50;
const MOST_LINES = 400;
const MOST_CHARACTERS = 24_000;
const LONGEST_SHOWN = 500;
const LONGEST_SEARCHED = 1024 * 1024;

export function sliceLog(file: string, { tail, lines, grep }: SliceRequest): LogSlice {
  const lastOnly = tail ?? (lines === undefined && grep === undefined ? DEFAULT_TAIL : undefined);
  const terms = grep?.toLowerCase().split('|').filter(Boolean);
  const most = Math.min(lastOnly ?? MOST_LINES, MOST_LINES);

  let selected: LogSlice['lines'] = [];
  let totalLines = 0;
  let matches = 0;

  forEachLine(file, (text) => {
    totalLines += 1;
    const position = terms === undefined ? 0 : findAny(text, terms);
    if (position === -1 || (lines !== undefined && (totalLines < lines.from || totalLines > lines.to))) return;

    matches += 1;
    if (lastOnly !== undefined || selected.length < most)
      selected.push({ number: totalLines, text: excerpt(text, position) });
    if (selected.length > 2 * most) selected = selected.slice(-most);
  });

  selected = selected.slice(-most).map(({ number, text }) => ({ number, text: printable(text) }));
  let characters = sumBy(selected, ({ text }) => text.length);
  while (characters > MOST_CHARACTERS)
    characters -= (lastOnly === undefined ? selected.pop() : selected.shift())?.text.length ?? 0;

  return { lines: selected, totalLines, truncated: selected.length < Math.min(matches, lastOnly ?? matches) };
}

function forEachLine(file: string, onLine: (line: string) => void): void {
  const decoder = new StringDecoder('utf8');
  const reader = readLines(LONGEST_SEARCHED, onLine);
  readInChunks(file, (chunk) => reader.write(decoder.write(chunk)));
  reader.end();
}

function findAny(text: string, terms: string[]): number {
  const lowered = text.toLowerCase();
  return terms.map((term) => lowered.indexOf(term)).find((position) => position !== -1) ?? -1;
}

/** The part of a long line around `position`. */
function excerpt(text: string, position: number): string {
  if (text.length <= LONGEST_SHOWN) return text;

  const start = Math.max(0, position - LONGEST_SHOWN / 4);
  const end = start + LONGEST_SHOWN;
  return `${start > 0 ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`;
}
