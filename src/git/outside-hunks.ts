import { type Hunk, indexOfLines } from './conflict-hunks.ts';

/* Compares a resolution with git's own merge, outside the conflicting hunks. */

/** Whether the resolution is git's merge with something, or nothing, in place of each hunk. */
export function changesOnlyHunks(merged: string[], hunks: Hunk[], resolved: string[]): boolean {
  return hasJustTheseParts(resolved, partsOutside(merged, hunks));
}

/** With anything between one part and the next. */
function hasJustTheseParts(resolved: string[], [first = [], ...others]: string[][]): boolean {
  const last = others.pop();
  const isAt = (part: string[], start: number) => part.every((line, index) => resolved[start + index] === line);
  if (!isAt(first, 0)) return false;
  if (last === undefined) return first.length === resolved.length;

  // The earliest place for each part leaves the most room for the rest.
  let next = first.length;
  for (const part of others) {
    const start = indexOfLines(resolved, part, next);
    if (start === -1) return false;
    next = start + part.length;
  }
  return resolved.length - last.length >= next && isAt(last, resolved.length - last.length);
}

/** Whether the resolution still has every line outside the hunks, in order, whatever it has added. */
export function keepsLinesOutsideHunks(merged: string[], hunks: Hunk[], resolved: string[]): boolean {
  const outside = partsOutside(merged, hunks).flat();
  let found = 0;
  for (const line of resolved) if (line.trimEnd() === outside[found]?.trimEnd()) found++;
  return found === outside.length;
}

/** The resolution without its changes outside the hunks. So a diff from this to the resolution shows just those. */
export function withoutOutsideChanges(merged: string[], hunks: Hunk[], resolved: string[]): string[] {
  if (changesOnlyHunks(merged, hunks, resolved)) return resolved;

  const pattern = partsOutside(merged, hunks).flatMap((part, index): Pattern => (index === 0 ? part : [HUNK, ...part]));
  const outside = new Set(pattern);
  const onlyInHunks = hunks.flatMap(({ ours, theirs }) => [...ours, ...theirs]).filter((line) => !outside.has(line));
  const lines = fillHunks(pattern, resolved, new Set(onlyInHunks), MOST_SPLITS);
  return lines.map((line, index) => (line.endsWith('\n') || index === lines.length - 1 ? line : `${line}\n`));
}

function partsOutside(merged: string[], hunks: Hunk[]): string[][] {
  return [0, ...hunks.map(({ end }) => end)].map((from, index) => merged.slice(from, hunks[index]?.start));
}

/* The rest decides only which lines are shown, and never whether a resolution is held. */

const HUNK = null;
/** The lines of git's merge, with `HUNK` in place of each hunk. */
type Pattern = (string | typeof HUNK)[];

const fixed = (pattern: Pattern) => pattern.filter((line) => line !== HUNK);

const MOST_SPLITS = 40;
const SMALL_TABLE = 10_000;
const LARGEST_TABLE = 20_000_000;

/** Puts in place of each hunk the lines that the resolution has there. */
function fillHunks(whole: Pattern, wholeResolved: string[], onlyInHunks: Set<string>, splits: number): string[] {
  if (!whole.includes(HUNK)) return fixed(whole);

  const parts: string[][] = [[]];
  for (const line of whole) {
    if (line === HUNK) parts.push([]);
    else parts.at(-1)?.push(line);
  }
  if (hasJustTheseParts(wholeResolved, parts)) return wholeResolved;

  const most = Math.min(whole.length, wholeResolved.length);
  let [head, tail] = [0, 0];
  while (head < most && whole[head] === wholeResolved[head]) head++;
  while (head + tail < most && whole.at(-1 - tail) === wholeResolved.at(-1 - tail)) tail++;
  const pattern = whole.slice(head, whole.length - tail);
  const resolved = wholeResolved.slice(head, wholeResolved.length - tail);

  const fillMiddle = () => {
    const cells = pattern.length * resolved.length;
    const split = cells > SMALL_TABLE && splits > 0 ? sharedUniqueLine(pattern, resolved) : undefined;
    if (split === undefined)
      return cells > LARGEST_TABLE ? fillEnds(pattern, resolved) : align(pattern, resolved, onlyInHunks);

    const [at, resolvedAt] = [pattern.indexOf(split), resolved.indexOf(split)];
    const above = fillHunks(pattern.slice(0, at), resolved.slice(0, resolvedAt), onlyInHunks, splits - 1);
    return above.concat(fillHunks(pattern.slice(at), resolved.slice(resolvedAt), onlyInHunks, splits - 1));
  };
  return fixed(whole.slice(0, head)).concat(fillMiddle(), fixed(whole.slice(whole.length - tail)));
}

/** For what is too large to align: a hunk at either end takes the lines there that the pattern does not have. */
function fillEnds(pattern: Pattern, resolved: string[]): string[] {
  const known = new Set(pattern);
  const [first, last] = [
    resolved.findIndex((line) => known.has(line)),
    resolved.findLastIndex((line) => known.has(line)),
  ];
  const above = pattern[0] === HUNK && first !== -1 ? resolved.slice(0, first) : [];
  return above.concat(fixed(pattern), pattern.at(-1) === HUNK && last !== -1 ? resolved.slice(last + 1) : []);
}

/** The middle one of the lines that each has exactly once. */
function sharedUniqueLine(pattern: Pattern, resolved: string[]): string | undefined {
  const [inPattern, inResolved] = [pattern, resolved].map((lines) => {
    const isUnique = new Map<Pattern[number], boolean>();
    for (const line of lines) isUnique.set(line, !isUnique.has(line));
    return isUnique;
  });
  const shared = resolved.filter((line) => inPattern?.get(line) && inResolved?.get(line));
  return shared[Math.floor(shared.length / 2)];
}

const [KEEP, DROP, ADD] = [0, 1, 2];
/** A hunk takes any lines for free, so dropping a line must cost far more than adding one, or hunks would take them all. */
const DROP_COST = 10_000;

/** The cheapest edit from the pattern to the resolution, by the usual table. */
function align(pattern: Pattern, resolved: string[], onlyInHunks: Set<string>): string[] {
  const width = resolved.length + 1;
  const steps = new Uint8Array(pattern.length * width);
  const addCosts = resolved.map((line) => (onlyInHunks.has(line) ? 2 * DROP_COST : 1));
  let below = new Float64Array(width);
  for (let column = width - 2; column >= 0; column--)
    below[column] = (below[column + 1] ?? 0) + (addCosts[column] ?? 0);

  for (let row = pattern.length - 1; row >= 0; row--) {
    const line = pattern[row];
    const costs = new Float64Array(width);
    for (let column = width - 1; column >= 0; column--) {
      const keep = line === resolved[column] ? (below[column + 1] ?? 0) : Infinity;
      const drop = (below[column] ?? 0) + (line === HUNK ? 0 : DROP_COST);
      const add = (costs[column + 1] ?? Infinity) + (line === HUNK ? 0 : (addCosts[column] ?? 0));
      const least = Math.min(keep, drop, add);
      costs[column] = least;
      steps[row * width + column] = least === keep ? KEEP : least === drop ? DROP : ADD;
    }
    below = costs;
  }

  const lines: string[] = [];
  let column = 0;
  for (const [row, line] of pattern.entries()) {
    for (; steps[row * width + column] === ADD; column++) if (line === HUNK) lines.push(resolved[column] ?? '');
    if (steps[row * width + column] === KEEP) column++;
    if (line !== HUNK) lines.push(line);
  }
  return lines;
}
