import type { ScopePatterns } from './contract.ts';
import { compileGlob, expandBraces, literalStart, namesOf } from './glob.ts';

/** Paths are from the workspace root, with forward slashes. */
export interface Scope {
  /** In scope and not denied. An empty scope holds everything. */
  allows(path: string): boolean;
  denies(path: string): boolean;
  /** Whether an entry spells the path out, which is what it takes to allow a protected one. */
  namesLiterally(path: string): boolean;
}

const GIT_HOOKS = '.git/hooks';

export function compileScope({ scope, outOfScope }: ScopePatterns): Scope {
  const includes = scope.length === 0 ? () => true : pathMatcher(scope);
  // `[id]` may be a name or a choice of characters. A denial covers both.
  const denies = pathMatcher(outOfScope, { ignoreCase: true, bracketsAlwaysChoose: true });
  const literals = new Set(scope.map((entry) => entry.normalize('NFC')));

  return {
    allows: (path) => includes(path) && !denies(path),
    denies,
    namesLiterally: (path) =>
      literals.has(path.normalize('NFC')) || (literals.has(GIT_HOOKS) && path.startsWith(`${GIT_HOOKS}/`)),
  };
}

/** Each pattern is a file, a folder with everything below it, or a glob. No patterns match nothing. */
export function pathMatcher(patterns: readonly string[], { ignoreCase = false, bracketsAlwaysChoose = false } = {}) {
  const comparable = (text: string) => (ignoreCase ? text.toLowerCase() : text).normalize('NFC');
  let globs: ReturnType<typeof compileGlob>[] | undefined;

  return (path: string): boolean => {
    // Many matchers are never asked, and the usual test patterns take milliseconds to compile.
    globs ??= patterns.filter(Boolean).map((glob) => compileGlob(comparable(glob), { bracketsAlwaysChoose }));
    if (globs.length === 0) return false;
    const names = comparable(path).split('/');
    return globs.some((matches) => matches(names));
  };
}

/** Whether two scopes may hold the same file. Two globs below the same folder are assumed to overlap. */
export function scopesOverlap(one: ScopePatterns, other: ScopePatterns): boolean {
  const startsWith = (names: string[], start: string[]) => start.every((name, index) => name === names[index]);
  const rootsOf = (patterns: ScopePatterns) =>
    entriesOf(patterns).map((entry) => literalStart(namesOf(entry.toLowerCase())));
  const [ours, theirs] = [rootsOf(one), rootsOf(other)];
  return ours.some((our) => theirs.some((their) => startsWith(our, their) || startsWith(their, our)));
}

/** The entries of `later` that allow more than `first` did, and the denials of `first` that it has dropped. */
export function widenedEntries(first: ScopePatterns, later: ScopePatterns): string[] {
  const added = entriesOf(later).filter((entry) => !covers(entriesOf(first), entry));
  const isReachable = (entry: string) => scopesOverlap(later, { scope: [entry], outOfScope: [] });
  return [...added, ...first.outOfScope.filter((entry) => isReachable(entry) && !covers(later.outOfScope, entry))];
}

/** Whether `patterns` match all that `pattern` does. The pattern is tried as a path, with `**` as no level and as three. */
function covers(patterns: string[], pattern: string): boolean {
  const matches = pathMatcher(patterns);
  const samples = (expandBraces(pattern) ?? [pattern]).flatMap((glob) => [
    glob.replaceAll('**/', '').replaceAll('**', '*'),
    glob.replaceAll('**', '*/*/*'),
  ]);
  return patterns.includes(pattern) || samples.every(matches);
}

function entriesOf({ scope }: ScopePatterns): string[] {
  return scope.length === 0 ? ['**'] : scope;
}
