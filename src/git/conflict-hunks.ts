/* Reads the conflict markers that git has written into a file. */

/** One conflict. `start` is the index of its first marker's line, and `end` that of the line after its last. */
export interface Hunk {
  start: number;
  end: number;
  ours: string[];
  theirs: string[];
}

/** The lines of the two files that were merged. They tell git's markers from text that only looks like one. */
export interface Sides {
  ours: string[];
  theirs: string[];
}

const USUAL_MARKER_SIZE = 7;
/** Each try reads both sides whole. */
const MOST_TRIES_PER_FILE = 100;

/** Each line keeps its ending, and each byte is one character, so that joining them gives the same bytes. */
export function linesOf(content: Buffer): string[] {
  return content.toString('latin1').match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export const bytesOf = (lines: string[]): Buffer => Buffer.from(lines.join(''), 'latin1');

const withoutEnding = (line: string) => line.replace(/\r?\n$/, '');

export function findHunks(lines: string[], sides: Sides): Hunk[] {
  const [ours, theirs] = [sides.ours.map(withoutEnding), sides.theirs.map(withoutEnding)];
  const isText = new Set([...ours, ...theirs]);
  let tries = 0;
  const isInSides = (hunk: Hunk) =>
    indexOfLines(ours, hunk.ours.map(withoutEnding)) !== -1 &&
    indexOfLines(theirs, hunk.theirs.map(withoutEnding)) !== -1;

  const hunks: Hunk[] = [];
  let from = 0;
  for (const [index, line] of lines.entries()) {
    // Git's last marker names the commit that is merged in, so neither side can have that line.
    const size = /^>+(?= )/.exec(line)?.[0].length;
    if (size === undefined || isText.has(withoutEnding(line))) continue;

    // The longest reading whose two parts are really in the two sides, or else the shortest.
    let hunk: Hunk | undefined;
    for (const reading of readingsOf(lines, from, index, size)) {
      if (hunk !== undefined && ++tries > MOST_TRIES_PER_FILE) break;
      if (hunk === undefined || isInSides(reading)) hunk = reading;
    }
    if (hunk !== undefined) hunks.push(hunk);
    from = index + 1;
  }
  return hunks;
}

/** Every way to read the lines up to the marker at `last` as a hunk, the shortest first. Usually there is one. */
function* readingsOf(lines: string[], from: number, last: number, size: number): Generator<Hunk> {
  const [opening, base, separator] = [`${'<'.repeat(size)} `, `${'|'.repeat(size)} `, '='.repeat(size)];
  const separators: number[] = [];

  for (let start = last - 1; start >= from; start--) {
    const line = lines[start] ?? '';
    if (withoutEnding(line) === separator) separators.push(start);
    if (!line.startsWith(opening)) continue;

    for (const middle of separators) {
      const above = lines.slice(start + 1, middle);
      const hunk = { start, end: last + 1, ours: above, theirs: lines.slice(middle + 1, last) };
      // The styles diff3 and zdiff3 put the common ancestor's lines below ours.
      const ancestor = above.findLastIndex((other) => other.startsWith(base));
      if (ancestor !== -1) yield { ...hunk, ours: above.slice(0, ancestor) };
      yield hunk;
    }
  }
}

/** Tells whether a resolution of this merge still has a marker. A line that either side has is that side's own text. */
export function markerFinder(merged: string[], hunks: Hunk[], { ours, theirs }: Sides) {
  const sizes = new Set([USUAL_MARKER_SIZE, ...hunks.map(({ start }) => merged[start]?.indexOf(' '))]);
  const isMarker = (line: string) => sizes.has(/^(<+|>+)(?= )/.exec(line)?.[0].length ?? 0);
  const isText = new Set([...ours, ...theirs].filter(isMarker).map(withoutEnding));
  return (resolved: string[]) => resolved.some((line) => isMarker(line) && !isText.has(withoutEnding(line)));
}

/** Where `wanted` first occurs in `lines`, or -1. Knuth-Morris-Pratt, which stays linear however often lines repeat. */
export function indexOfLines(lines: string[], wanted: string[], from = 0): number {
  const fallback = [0];
  const advance = (matched: number, line: string | undefined) => {
    let length = matched;
    while (length > 0 && wanted[length] !== line) length = fallback[length - 1] ?? 0;
    return wanted[length] === line ? length + 1 : 0;
  };
  for (let index = 1; index < wanted.length; index++) fallback.push(advance(fallback[index - 1] ?? 0, wanted[index]));

  for (let index = from, matched = 0; index <= lines.length; index++) {
    if (matched === wanted.length) return index - matched;
    matched = advance(matched, lines[index]);
  }
  return -1;
}
