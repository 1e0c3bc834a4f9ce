import type { ScopePatterns } from './contract.ts';
import { compileGlob, type GlobOptions } from './glob.ts';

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
  // Where an entry has two readings, a denial takes both.
  const denies = matcherFor(outOfScope, { ignoreCase: true, bracketsAlwaysChoose: true });
  const literals = new Set(scope.map((entry) => entry.normalize('NFC')));

  return {
    allows: (path) => includes(path) && !denies(path),
    denies,
    namesLiterally: (path) =>
      literals.has(path.normalize('NFC')) || (literals.has(GIT_HOOKS) && path.startsWith(`${GIT_HOOKS}/`)),
  };
}

/** Each pattern is a file, a folder with everything below it, or a glob. No patterns match nothing. */
export function pathMatcher(
  patterns: readonly string[],
  options: { ignoreCase?: boolean } = {},
): (path: string) => boolean {
  return matcherFor(patterns, { ignoreCase: options.ignoreCase ?? false, bracketsAlwaysChoose: false });
}

function matcherFor(patterns: readonly string[], options: GlobOptions & { ignoreCase: boolean }) {
  const comparable = (text: string) => (options.ignoreCase ? text.toLowerCase() : text).normalize('NFC');
  let globs: ReturnType<typeof compileGlob>[] | undefined;

  return (path: string): boolean => {
    // Many matchers are never asked, and the usual test patterns take milliseconds to compile.
    globs ??= patterns.filter((pattern) => pattern !== '').map((glob) => compileGlob(comparable(glob), options));
    if (globs.length === 0) return false;
    const names = comparable(path).split('/');
    return globs.some((matches) => matches(names));
  };
}
