import type { ScopePatterns } from './contract.ts';
import { expandBraces } from './glob.ts';
import { pathMatcher } from './scope.ts';

/** Whether two scopes may hold the same file. Two globs below one folder are taken to. */
export function scopesOverlap(one: ScopePatterns, other: ScopePatterns): boolean {
  const startsWith = (names: string[], start: string[]) => start.every((name, index) => name === names[index]);
  const [roots, otherRoots] = [rootsOf(one), rootsOf(other)];
  return roots.some((root) =>
    otherRoots.some((otherRoot) => startsWith(root, otherRoot) || startsWith(otherRoot, root)),
  );
}

/** The entries of `later` that allow more than `first` did, and the denials of `first` that it has dropped. */
export function widenings(first: ScopePatterns, later: ScopePatterns): string[] {
  const added = entriesOf(later).filter((entry) => !covers(entriesOf(first), entry));
  const isReachable = (entry: string) => scopesOverlap(later, { scope: [entry], outOfScope: [] });
  return [...added, ...first.outOfScope.filter((entry) => isReachable(entry) && !covers(later.outOfScope, entry))];
}

/** Tries the pattern itself as a path, with `**` standing for several levels. */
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

/** For each entry, the names before its first wildcard. */
function rootsOf(patterns: ScopePatterns): string[][] {
  return entriesOf(patterns).map((entry) => {
    const names = entry
      .toLowerCase()
      .split('/')
      .filter((name) => name !== '' && name !== '.');
    const firstGlob = names.findIndex((name) => /[*?{]/.test(name));
    return firstGlob === -1 ? names : names.slice(0, firstGlob);
  });
}
