import { sortChanges } from '../../src/proof/roles/sort-changes.ts';
import { testFileMatcher } from '../../src/verdict/path-rules.ts';

const isTest = testFileMatcher({ config: { testPatterns: [] } });

export function projectOf(files, check = 'true', scope = []) {
  return {
    files: Object.keys(files),
    read: (path) => files[path] ?? null,
    checks: [{ command: check, cwd: '.', timeoutSeconds: null, junit: [] }],
    isTest,
    isNamedInScope: (path) => scope.includes(path),
  };
}

/** `edits` gives each file's new text, or null. The result is by path. */
export function sort(files, edits, check, scope) {
  const changes = Object.entries(edits).map(([path, after]) => ({ path, before: files[path] ?? null, after }));
  return Object.fromEntries(
    sortChanges(changes, projectOf(files, check, scope)).map((sorted) => [sorted.path, sorted]),
  );
}

/** Of all the files, those that are tests when each is changed alone. */
export function testsAmong(files, check, scope) {
  const roleOf = (path) => sort(files, { [path]: `${files[path]}\n` }, check, scope)[path].role;
  return Object.keys(files).filter((path) => roleOf(path) === 'test');
}
