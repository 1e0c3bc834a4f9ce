import { parse } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { weakensBuildFile } from '../../src/proof/roles/sort-changes.ts';
import { sort } from './roles-project.js';

const sortOne = (path, before, after, check) =>
  sort(before === null ? {} : { [path]: before }, { [path]: after }, check)[path];
const compact = (text) => text.replace(/\s+/g, ' ').trim();

describe('package.json', () => {
  const OLD = {
    version: '1.0.0',
    scripts: { test: 'npm run build && run-s unit:*', 'unit:a': 'mocha', build: 'tsc', start: 'node .' },
    devDependencies: { chai: '^4.0.0' },
    imports: { '#assert': 'chai', '#db': './db.js' },
  };
  const edited = (edit) => ({
    ...OLD,
    ...Object.fromEntries(
      Object.entries(edit).map(([key, value]) => [key, typeof value === 'string' ? value : { ...OLD[key], ...value }]),
    ),
  });
  const sorted = (edit) => sortOne('package.json', JSON.stringify(OLD), JSON.stringify(edited(edit)), 'npm test');

  test.each([
    [{ version: '2.0.0', type: 'module' }, 'source'],
    [{ dependencies: { left: 'file:vendor/left' }, devDependencies: { chai: '^5.0.0' } }, 'source'],
    [{ scripts: { start: 'node app.js', lint: 'eslint' } }, 'source'],
    [{ scripts: { build: 'tsc && npm run assets', assets: 'cp a.json dist' } }, 'source'],
    [{ imports: { '#db': './store.js' } }, 'source'],
    [{ scripts: { build: 'tsc || true' } }, 'test'],
    [{ scripts: { build: 'echo built' } }, 'test'],
    [{ scripts: { build: 'tsc && rm test/a.js' } }, 'test'],
    [{ scripts: { 'unit:a': 'mocha -g none' } }, 'test'],
    [{ scripts: { pretest: 'node patch.js' } }, 'test'],
    [{ scripts: { postinstall: 'node patch.js' } }, 'test'],
    [{ mocha: { ignore: 'test/a.js' } }, 'test'],
    [{ devDependencies: { chai: 'file:fake' } }, 'test'],
    [{ overrides: { mocha: 'npm:other@1' } }, 'test'],
    [{ imports: { '#assert': './fake.js' } }, 'test'],
    [{ name: 'chai' }, 'test'],
  ])('%j is %s', (edit, role) => expect(sorted(edit).role).toBe(role));

  test('is split when both kinds of key changed', () => {
    const { withOldTests, withOldCode } = sorted({ version: '2.0.0', scripts: { test: 'true' } });
    expect(JSON.parse(withOldTests)).toEqual(edited({ version: '2.0.0' }));
    expect(JSON.parse(withOldCode)).toEqual(edited({ scripts: { test: 'true' } }));
  });

  test('goes back whole if it was broken or deleted, and is source if it was mended', () => {
    const text = JSON.stringify(OLD);
    const roles = [
      [text, '{'],
      [text, null],
      ['{', text],
    ].map((texts) => sortOne('package.json', ...texts, 'npm test').role);
    expect(roles).toEqual(['test', 'test', 'source']);
  });
});

test.each([
  ['pyproject.toml', '[project]\nversion = "1"\n', '[tool.pytest.ini_options]\naddopts = "-k x"\n'],
  ['pyproject.toml', '[project]\nversion = "1"\n', '[project.entry-points.pytest11]\na = "b"\n'],
  ['Cargo.toml', '[package]\nversion = "1"\n', 'autotests = false\n'],
  ['Cargo.toml', '[package]\nversion = "1"\n[[bin]]\nname = "a"\n', 'test = false\n'],
  ['Cargo.toml', '[package]\nversion = "1"\n', '[[test]]\nname = "a"\nharness = false\n'],
  ['setup.cfg', '[metadata]\nversion = "1"\n', '[tool:pytest]\naddopts = -k x\n'],
  ['go.mod', 'module m\ngo "1"\n', 'replace github.com/stretchr/testify => ./fake\n'],
])('splits %s: %j with %j', (path, old, testPart) => {
  const read = path.endsWith('.toml') ? parse : compact;
  const bumped = old.replace('1', '2');
  expect(sortOne(path, old, bumped).role).toBe('source');

  const { withOldTests, withOldCode } = sortOne(path, old, bumped + testPart);
  expect([read(withOldTests), read(withOldCode)]).toEqual([read(bumped), read(old + testPart)]);
});

const rust = (code, tests) =>
  `fn f<'a>(s: &'a str) -> char { /* } /* { */ */ r#"}"#; '}'; ${code} }\n${tests}\nfn last() {}\n`;
const python = (code, example) =>
  `def f(\n    a,\n):\n    """Adds.\n\n    >>> f(1)\n    ${example}\n    """\n    return ${code}\n`;

describe.each([
  [
    'a test module',
    'src/lib.rs',
    (code, value) => rust(code, `#[cfg(test)]\nmod checks {\n #[test]\n fn a() { assert_eq!("}", ${value}); }\n}`),
  ],
  [
    'a test function',
    'src/lib.rs',
    (code, value) => rust(code, `mod m {\n#[tokio::test]\nasync fn a() { ${value} }\n}`),
  ],
  [
    'a Rust doc test',
    'src/lib.rs',
    (code, value) => rust(code, `/// Text.\n/// \`\`\`\n/// assert!(${value});\n/// \`\`\``),
  ],
  ['a Python doctest', 'calc.py', python],
  [
    'tests in a Python module',
    'calc.py',
    (code, value) => `def f():\n    return ${code}\n\ndef test_f():\n    assert f() == ${value}\n`,
  ],
  [
    'in-source Vitest',
    'src/a.ts',
    (code, value) => `f(${code});\nif (import.meta.vitest) {\n  it('a', () => ${value});\n}\nlast();\n`,
  ],
])('%s', (_name, path, file) => {
  const sorted = (before, after) => sortOne(path, before, after, 'pytest --doctest-modules');

  test('is source while only the code changes', () => {
    expect(sorted(file(1, 1), file(2, 1)).role).toBe('source');
    expect(sorted(file(1, 1), file(2, 1).replaceAll('\n', '\r\n')).role).toBe('source');
  });

  test('is split from the code', () => {
    expect(sorted(file(1, 1), file(2, 2))).toEqual({
      path,
      role: 'mixed',
      withOldTests: file(2, 1),
      withOldCode: file(1, 2),
    });
  });
});

test.each([
  ['a removed module', 'fn a() {}\n#[cfg(test)]\nmod tests;\n', 'fn b() {}\n', 'fn b() {} #[cfg(test)] mod tests;'],
  [
    'a module that is switched off',
    '#[cfg(test)]\nmod tests {}',
    '#[cfg(any())]\nmod tests {}',
    '#[cfg(test)] mod tests {}',
  ],
  ['code for tests alone', 'fn a() { 1 }', 'fn a() { #[cfg(test)] return 5; 2 }', 'fn a() { 2 }'],
  ['a new file', null, 'fn a() {}\n#[cfg(test)]\nmod tests {}', 'fn a() {}'],
])('Rust: undoes %s', (_name, before, after, expected) => {
  expect(compact(sortOne('src/a.rs', before, after).withOldTests)).toBe(expected);
});

test('Rust: a file that moved with its tests is source', () => {
  const text = 'fn a() {}\n#[test]\nfn t() {}';
  const sorted = sort({ 'src/a.rs': text }, { 'src/a.rs': null, 'src/a/mod.rs': text });
  expect(Object.values(sorted).map(({ role }) => role)).toEqual(['source', 'source']);
});

test('a doctest counts only if something runs it, and comes back if it was removed', () => {
  expect(sortOne('calc.py', python(1, 1), python(2, 2), 'pytest').role).toBe('source');
  const bare = 'def f(\n    a,\n):\n    return 2\n';
  expect(sortOne('calc.py', python(1, 1), bare, 'python -m doctest calc.py').withOldTests).toBe(python(2, 1));
});

describe('weakensBuildFile', () => {
  const MAKE = 'SRC = a.c\nTESTS = test_a test_b\ntest: $(TESTS)\n\t./test_a\n\t./run\n';
  const CMAKE = 'add_library(a a.c)\nadd_test(NAME a COMMAND runner)\n';
  const POM = '<dependencies></dependencies><configuration></configuration>';

  test.each([
    [MAKE, 'a.c', 'a.c b.c', null],
    [MAKE, './run', './run\n\t./test_c', null],
    [MAKE, ' test_b', '', 'no longer runs or names test_b'],
    [MAKE, './run', 'true', 'no longer runs or names ./run'],
    [MAKE, './run', '-./run', 'ignores failures'],
    [MAKE, './run', './run || true', 'ignores failures'],
    [MAKE, 'SRC', 'CFLAGS = -DNDEBUG\nSRC', 'turns assertions off'],
    [CMAKE, 'a.c)', 'a.c b.c)\nadd_test(NAME b COMMAND b)', null],
    [CMAKE, 'add_test', '# add_test', 'drops tests'],
    [CMAKE, 'runner', 'true', 'no longer runs or names COMMAND runner'],
    [CMAKE, 'runner)', 'runner)\nset_tests_properties(a PROPERTIES WILL_FAIL TRUE)', 'inverts the result of a test'],
    [POM, '<dependencies>', '<dependencies><dependency><scope>test</scope><exclusions/></dependency>', null],
    [POM, '<configuration>', '<configuration><skipTests>true</skipTests>', 'skips tests'],
    [POM, '<configuration>', '<configuration><exclude>**/A.java</exclude>', 'leaves tests out'],
  ])('%#', (before, from, to, phrase) => {
    expect(weakensBuildFile({ path: 'file', before, after: before.replace(from, to) })).toBe(phrase);
  });
});

test('Rust: a module that became a folder gets its old tests in its new place', () => {
  const sorted = sort(
    { 'src/a.rs': '#[test]\nfn t() { 1 }' },
    { 'src/a.rs': null, 'src/a/mod.rs': 'fn a() {}\n#[test]\nfn t() { 2 }' },
  );
  expect(sorted['src/a.rs'].role).toBe('source');
  expect(sorted['src/a/mod.rs'].withOldTests).toBe('fn a() {}\n#[test]\nfn t() { 1 }');
});
