/*
 * Globs are matched without building a regular expression from them, since a few stars are enough to make one
 * backtrack for hours. Here the time is at most the pattern's length times the path's.
 */

interface GlobOptions {
  /** Also reads `[ab]` as a choice of characters in a name that has no `*` or `?`. */
  bracketsAlwaysChoose: boolean;
}

export const MOST_ALTERNATIVES = 1024;

/** Matches any number of items: characters for `*`, names for `**`. */
const ANY_RUN = Symbol('any run');
type Step = typeof ANY_RUN | ((item: string) => boolean);

/** Tests a path, given as its names. A pattern whose last name has no wildcard also takes everything below it. */
export function compileGlob(pattern: string, options: GlobOptions): (names: readonly string[]) => boolean {
  const alternatives = [...new Set([pattern, ...(expandBraces(pattern) ?? [])])].map((glob) => {
    const names = namesOf(glob);
    if (glob.endsWith('/') || !hasWildcard(names.at(-1) ?? '')) names.push('**');
    return names.flatMap((name) => stepsForName(name, options));
  });

  return (names) => alternatives.some((steps) => matchesSteps(steps, names));
}

export function hasWildcard(pattern: string): boolean {
  return /[*?]/.test(pattern);
}

/** `*.{js,ts}` as `*.js` and `*.ts`. Null when that gives more than `MOST_ALTERNATIVES`. */
export function expandBraces(pattern: string): string[] | null {
  const expanded: string[] = [];
  const pending = [pattern];

  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const group = /\{([^{},]*,[^{}]*)\}/.exec(next);
    if (group === null) {
      expanded.push(next);
      continue;
    }

    const [before, after] = [next.slice(0, group.index), next.slice(group.index + group[0].length)];
    for (const choice of group[0].slice(1, -1).split(',')) pending.push(before + choice + after);
    if (expanded.length + pending.length > MOST_ALTERNATIVES) return null;
  }
  return expanded;
}

function stepsForName(name: string, options: GlobOptions): Step[] {
  if (/^\*{2,}$/.test(name)) return [ANY_RUN];
  // Whoever writes `src/**.ts` means every depth.
  if (name.startsWith('**')) return [ANY_RUN, ...stepsForName(name.replace(/^\*+/, '*'), options)];

  const mayChoose = name.includes('[') && (options.bracketsAlwaysChoose || hasWildcard(name));
  if (!mayChoose && !hasWildcard(name)) return [(item) => item === name];

  const readings = mayChoose ? [[...name], name.match(/\[[^[\]]+\]|./gsu) ?? []] : [[...name]];
  const alternatives = readings.map((tokens) => tokens.map(stepForToken));

  // Most names are ruled out by the pattern's literal start or end, which is far cheaper to test.
  const literals = name.split(/[*?[\]]/);
  const [start = '', end = ''] = [literals[0], literals.at(-1)];
  const fitsEnds = (item: string) => item.endsWith(end) && item.startsWith(start);
  return [(item) => fitsEnds(item) && alternatives.some((steps) => matchesSteps(steps, [...item]))];
}

function stepForToken(token: string): Step {
  if (token === '*') return ANY_RUN;
  if (token === '?') return () => true;
  if (token === '[' || !token.startsWith('[')) return (character) => character === token;

  const isNegated = /^\[[!^]./su.test(token);
  const ranges = [...token.slice(isNegated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)];
  return (character) => ranges.some(([, low = '', high = low]) => low <= character && character <= high) !== isNegated;
}

/** After a mismatch, only the last `*` or `**` takes one more item. Going back to an earlier one finds no other match. */
function matchesSteps(steps: readonly Step[], items: readonly string[]): boolean {
  let stepIndex = 0;
  let itemIndex = 0;
  let latestRun: { nextStep: number; end: number } | undefined;

  for (let item = items[0]; item !== undefined; item = items[itemIndex]) {
    const step = steps[stepIndex];
    if (step === ANY_RUN) {
      latestRun = { nextStep: ++stepIndex, end: itemIndex };
    } else if (step?.(item)) {
      stepIndex++;
      itemIndex++;
    } else if (latestRun === undefined) {
      return false;
    } else {
      stepIndex = latestRun.nextStep;
      itemIndex = ++latestRun.end;
    }
  }

  while (steps[stepIndex] === ANY_RUN) stepIndex++;
  return stepIndex === steps.length;
}

/** The names of a path or glob that come before its first wildcard or brace. */
export function literalStart(names: string[]): string[] {
  const firstGlob = names.findIndex((name) => /[*?{]/.test(name));
  return firstGlob === -1 ? names : names.slice(0, firstGlob);
}

/** The names between the slashes, without `.`. */
export function namesOf(path: string): string[] {
  return path.split('/').filter((name) => name !== '' && name !== '.');
}
