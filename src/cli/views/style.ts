import { Chalk } from 'chalk';
import { displayPath } from '../../system/paths.ts';
import { oneLine, printable } from '../../system/text.ts';
import { hasColour } from '../output.ts';

export const style = new Chalk({ level: hasColour(process.stdout) ? 1 : 0 });

export const PASS = style.green('✔');
export const FAIL = style.red('✖');
/** Neither a pass nor a failure: somebody has to decide. */
export const HELD = style.yellow('●');

const LABEL_WIDTH = 14;

export type Row = [label: string, lines: string[] | string | false | null | undefined];

/** Rows of a label and its lines, aligned. A row with no lines is left out. */
export function labelled(rows: Row[]): string {
  const line = (label: string, text: string) => `  ${style.dim(label.padEnd(LABEL_WIDTH))}${text}`.trimEnd();
  const all = rows.flatMap(([label, lines]) => [lines || []].flat().map((text, at) => line(at ? '' : label, text)));
  return all.join('\n');
}

/** Untrusted text as printable lines that fit beside a label. */
export function wrapped(text: string, length = 600): string[] {
  const width = Math.max(40, (process.stdout.columns || 120) - LABEL_WIDTH - 3);
  const lines: string[] = [];

  for (const word of oneLine(text, length).split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`;
    else if (word !== '') lines.push(word);
  }
  return lines;
}

/** The first few items, and how many more there are. */
export function firstFew<Item>(items: Item[], most: number, view: (item: Item) => string | string[], omitted = 0) {
  const rest = Math.max(0, items.length - most) + omitted;
  return [...items.slice(0, most).flatMap(view), ...(rest > 0 ? [style.dim(`and ${rest} more`)] : [])];
}

/** Columns as wide as their widest cell. The first row is the heading. */
export function table(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);

  const padded = rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)));
  const lines = padded.map((row) => row.join('  ').trimEnd());
  return [style.dim(lines[0]), ...lines.slice(1)].join('\n');
}

export function shownPath(file: string): string {
  return printable(displayPath(file));
}

/** Untrusted text as printable lines, none of them shortened. */
export function printableLines(text: string): string[] {
  return printable(text).split('\n');
}
