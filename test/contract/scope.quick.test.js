import fc from 'fast-check';
import picomatch from 'picomatch';
import { expect, test } from 'vitest';
import { compileScope, pathMatcher } from '../../src/contract/scope.ts';
import { DEFAULT_TEST_PATTERNS } from '../../src/contract/test-patterns.ts';

test.each([
  ['src', ['src', 'src/a/.b'], ['src2/a', 'lib/src', 'SRC/a']],
  ['.', ['a', '.git/x'], []],
  ['src/**', ['src/a\nb/c\n', 'src/.env'], ['lib/a']],
  ['src/*', ['src/a'], ['src/a/b']],
  ['*.md', ['a.md', '.a.md', 'a\n.md'], ['docs/a.md', 'a.md\n']],
  ['src/**.ts', ['src/a.ts', 'src/a/b.ts'], ['src/a.js']],
  ['packages/*/src', ['packages/a/src/b'], ['packages/a/lib/b']],
  ['{src,lib/{a,b}}/*.[jt]s', ['src/x.js', 'lib/b/x.ts'], ['lib/x.js', 'src/x.cs']],
  ['app/[id]/p.ts', ['app/[id]/p.ts'], ['app/i/p.ts']],
  ['app/[id]/**', ['app/[id]/a/b'], ['app/d/a']],
  ['app/(g)/**', ['app/(g)/a'], ['app/g/a']],
  ['{{name}}/c++/$a', ['{{name}}/c++/$a'], ['name/c/a']],
  ['caf\u00e9/?', ['cafe\u0301/😀'], ['cafe/a']],
  ['!src', ['!src'], ['lib']],
])('the pattern %j matches what it names and no more', (pattern, inside, outside) => {
  expect([...inside, ...outside].filter(pathMatcher([pattern]))).toEqual(inside);
});

test('patterns that make a regular expression backtrack still give an answer', () => {
  const matches = pathMatcher([`${'*a'.repeat(40)}*b`, `${'**/a/'.repeat(40)}b`, '{a,b}'.repeat(40)]);
  expect(['a'.repeat(250), `${'a/'.repeat(200)}c`].some(matches)).toBe(false);
  expect(matches(`${'a'.repeat(250)}b`)).toBe(true);
});

test('ordinary globs mean what they do in picomatch', () => {
  const joined = (names) => fc.array(fc.constantFrom(...names), { maxLength: 3 });
  const glob = fc.tuple(joined(['a', '*', '**', 'a*', '?b', '{a,b}']), fc.constantFrom('*', '*.ts', '[ab]*', 'a?'));
  const file = fc.tuple(joined(['a', 'b', 'ab', '.a']), fc.constantFrom('a', 'ab', 'b.ts', '.c.ts'));

  const property = fc.property(glob, file, (...parts) => {
    const [pattern, path] = parts.map((names) => names.flat().join('/'));
    expect(pathMatcher([pattern])(path)).toBe(picomatch(pattern, { dot: true })(path));
  });
  fc.assert(property, { seed: 2, numRuns: 2000 });
});

test('deny beats allow, in any letter case and in either reading of brackets', () => {
  const scope = compileScope({ scope: ['src'], outOfScope: ['src/Keys.ts', 'src/v[12]'] });
  expect(['src/a.ts', 'src/keys.TS', 'src/v1/a', 'src/v[12]/a', 'etc/x'].filter(scope.allows)).toEqual(['src/a.ts']);
  expect(scope.denies('etc/x')).toBe(false);
});

test('an empty scope allows everything that is not denied', () => {
  expect(['a', 'b'].filter(compileScope({ scope: [], outOfScope: ['b'] }).allows)).toEqual(['a']);
});

test('only an exact entry names a path literally', () => {
  const { namesLiterally } = compileScope({ scope: ['.env', '**', 'web', '.git/hooks'], outOfScope: [] });
  const paths = ['.env', '.git/hooks/pre-commit', '.env.local', 'web/.env', '.git/hooks2/a'];
  expect(paths.filter(namesLiterally)).toEqual(['.env', '.git/hooks/pre-commit']);
});

test('the default test patterns know each convention, and take no look-alike', () => {
  const tests = `a.test.js src/a.spec.tsx src/__tests__/a.js test/a.js pkg/test_a.py a_test.py conftest.py
    m/src/test/java/A.java ATest.java OrderIT.java a_test.go tests/a.rs src/tests.rs a_unittest.cc test_a.cpp
    App.Tests/A.cs ATests.cs spec/a.rb a_spec.rb`.split(/\s+/);
  const others = `src/contest.js src/latest.ts Latest.java Testament.java AUDIT.java latest.cs contest.py attest.go
    protest/a.rs src/testing.js inspect.rb`.split(/\s+/);

  expect([...tests, ...others].filter(pathMatcher(DEFAULT_TEST_PATTERNS))).toEqual(tests);
});
