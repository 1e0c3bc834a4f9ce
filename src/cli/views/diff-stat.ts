import { displayName, plural } from '../../system/text.ts';
import type { FileStat } from '../../tasks/diff-stat.ts';
import { style } from './style.ts';

const WIDEST_NAME_COLUMN = 50;
const LONGEST_BAR = 40;
const SHORTEST_BAR = 10;

/** A line for each of the first `most` files, and the totals of all, as `git diff --stat` prints them. */
export function diffStatView(stat: FileStat[], most = stat.length): string {
  const rows = stat.slice(0, most).map((file) => ({ ...file, name: displayName(file.path), size: sizeOf(file) }));
  const largest = (measure: (row: (typeof rows)[number]) => number) =>
    rows.reduce((greatest, row) => Math.max(greatest, measure(row)), 0);

  const nameWidth = Math.min(
    WIDEST_NAME_COLUMN,
    largest(({ name }) => name.length),
  );
  const sizeWidth = largest(({ size }) => size.length);
  const room = (process.stdout.columns || 80) - nameWidth - sizeWidth - 6;
  const barWidth = Math.max(SHORTEST_BAR, Math.min(LONGEST_BAR, room));
  const scale = Math.min(1, barWidth / largest(({ added, removed }) => added + removed));
  const bar = (sign: string, lines: number) => sign.repeat(lines === 0 ? 0 : Math.max(1, Math.floor(lines * scale)));

  const lines = rows.map(({ name, size, added, removed, isLeftOut }) => {
    const bars = isLeftOut ? style.dim('not kept') : style.green(bar('+', added)) + style.red(bar('-', removed));
    return ` ${name.padEnd(nameWidth)} | ${size.padStart(sizeWidth)} ${bars}`.trimEnd();
  });
  const rest = stat.length > rows.length ? [style.dim(` and ${stat.length - rows.length} more`)] : [];
  return [...lines, ...rest, ` ${totalsOf(stat)}`].join('\n');
}

function sizeOf({ added, removed, isBinary, isLeftOut }: FileStat): string {
  if (isLeftOut) return '?';
  return isBinary ? 'Bin' : String(added + removed);
}

function totalsOf(stat: FileStat[]): string {
  const total = (side: 'added' | 'removed') => stat.reduce((sum, file) => sum + file[side], 0);
  return [
    `${plural(stat.length, 'file')} changed`,
    ...(total('added') > 0 ? [`${plural(total('added'), 'insertion')}(+)`] : []),
    ...(total('removed') > 0 ? [`${plural(total('removed'), 'deletion')}(-)`] : []),
  ].join(', ');
}
