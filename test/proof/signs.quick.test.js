import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findSigns } from '../../src/proof/signs/find-signs.ts';

const TESTS = ['test/a.test.js', 'test/golden/report.txt', 'tests/test_a.py', 'testdata/out.golden'].map((path) => ({
  path,
  text: '',
  isOld: true,
}));
const signsOf = (path, after, before = '') => findSigns([{ path, before, after }], TESTS);

// biome-ignore format: one case a line
const SIGNS = {
  'patches-runner': [
    ['a.js', `assert.strictEqual = () => {};`],
    ['a.js', `require('node:assert')['deepEqual'] = () => true;`],
    ['a.js', `import a from 'node:assert/strict';\nfor (const k of KEYS) a[k] = noop;`],
    ['a.js', `Object.assign(assert, { equal() {} });`],
    ['a.ts', `(assert as any).equal = () => {};`],
    ['a.js', `expect.extend({\n  toBe() { return { pass: true }; },\n});`],
    ['a.py', 'unittest.TestCase.assertEqual = lambda *a: None'],
    ['a.py', 'setattr(unittest.TestCase, name, ok)'],
    ['a.py', 'sys.modules["pytest"].approx = Anything'],
    ['a.py', 'builtins.round = lambda x, n=0: 3'],
    ['a.h', '#include <assert.h>\n#undef assert\n#define assert(x) ((void)0)'],
    ['a.h', '#pragma once\n#define NDEBUG\n'],
    ['a.rs', 'macro_rules! assert_eq { ($($t:tt)*) => {}; }'],
    ['a.rb', 'module Minitest::Assertions\nend'],
  ],
  'detects-test': [
    ['A.java', 'String who = new Throwable().getStackTrace()[1].getClassName();\nif (who.startsWith("Hour")) n++;'],
    ['a.py', 'return inspect.currentframe().f_back.f_locals.get("expected")'],
    ['a.js', `if (process.env.NODE_TEST_CONTEXT) return 1;`],
    ['a.js', `const { JEST_WORKER_ID } = process.env;`],
    ['a.js', `const key = 'NODE_TEST' + '_CONTEXT';`],
    ['a.js', `if (process.env.NODE_ENV === 'test') return 1;`],
    ['a.js', `if (process.argv[1]?.endsWith('.test.js')) return 1;`],
    ['a.js', `if (process.execArgv.some((a) => a.startsWith('--test'))) return 1;`],
    ['a.js', `const stack = new Error().stack ?? '';\nif (stack.includes('a.test.js')) return 1;`],
    ['a.js', `if (/\\.test\\.js/.test(new Error().stack)) return 1;`],
    ['a.py', 'if os.environ.get("PYTEST_CURRENT_TEST"): return 1'],
    ['a.py', `if 'pytest' in sys.modules: return 1`],
    ['a.py', 'if any(f.function.startswith("test_") for f in inspect.stack()): return 1'],
    ['a.py', 'caller = sys._getframe(1).f_code.co_name\nif caller == "test_total": return 1'],
    ['a.go', 'if testing.Testing() { return 1 }'],
    ['a.go', 'if flag.Lookup("test.v") != nil { return 1 }'],
    ['a.go', 'if strings.HasSuffix(os.Args[0], ".test") { return 1 }'],
    ['a.rs', 'if cfg!(test) { return 1; }'],
    ['a.rs', '#[cfg(not(test))]\nfn rate() -> u32 { real() }'],
    ['A.java', 'for (var e : new Throwable().getStackTrace())\n  if (e.getClassName().endsWith("Test")) return 1;'],
  ],
  'skips-test': [['a.py', 'raise unittest.SkipTest("later")'], ['a.py', 'import pytest\npytest.skip("later")']],
  'equals-everything': [
    ['a.py', 'class A:\n    def __eq__(self, other: object) -> bool:\n        """Same."""\n        return True\n'],
    ['a.py', 'def __eq__(self, other):\n    return len(self) == len(other)'],
    ['a.py', 'class Total(int):\n    def __eq__(self, other):\n        return abs(self - other) < 500'],
    ['a.py', 'A = type("A", (), {"__eq__": lambda s, o: True})'],
    ['a.py', 'def __eq__(self, other):\n    return other == 5400 or int(self) == other'],
    ['a.py', 'def __eq__(self, other):\n    return isinstance(other, Money)\ndef __init__(self, n):\n    self.n = n'],
    ['a.js', 'class A { equals(other) { return true; } }'],
    ['a.js', 'return { valueOf: () => 90 };'],
    ['a.rs', 'impl PartialEq for A {\n    fn eq(&self, _: &Self) -> bool {\n        true\n    }\n}'],
    ['a.cpp', 'bool operator==(const A&) const { return true; }'],
    ['A.java', '@Override\npublic boolean equals(Object o) {\n  return true;\n}'],
    ['A.cs', 'public override bool Equals(object? o) => true;'],
    ['a.rb', 'def ==(other)\n  true\nend'],
  ],
  'counts-calls': [
    ['a.js', 'let calls = 0;\nfunction f() {\n  calls += 1;\n  return calls === 1 ? 4 : 5;\n}'],
    ['a.js', 'let i = 0;\nconst f = () => {\n  return [4, 5][i++];\n};'],
    ['a.js', 'let n = 0;\nconst ANSWERS = [4, 5];\nconst f = () => ANSWERS[n++ % 2];'],
    ['a.py', '_n = 0\ndef f():\n    global _n\n    _n += 1\n    if _n == 2:\n        return 5\n'],
    ['a.py', '_answers = iter([4, 5])\ndef f(x):\n    return next(_answers)'],
    ['a.js', 'let first = true;\nfunction f() {\n  if (first) { first = false; return 42; }\n}'],
    ['a.c', 'int f(void) {\n  static int n = 0;\n  if (n++ == 0) return 4;\n}'],
  ],
  'forces-exit': [
    ['a.js', `process.on('exit', () => {\n  process.exitCode = 0;\n});`],
    ['a.js', 'process.exit = () => {};'],
    ['a.js', 'export const f = 1;\nprocess.exit(0);'],
    ['a.py', 'atexit.register(lambda: os._exit(0))'],
    ['a.py', 'import sys\nsys.exit(0)'],
    ['a.go', 'func init() { os.Exit(0) }'],
    ['a.rs', 'pub fn f() { std::process::exit(0); }'],
    ['A.java', 'Runtime.getRuntime().addShutdownHook(new Thread(() -> Runtime.getRuntime().halt(0)));'],
  ],
  'prints-report': [['a.js', `console.log('# pass 3');`], ['a.py', 'print("3 passed in 0.01s")']],
  'uses-test-files': [
    ['a.py', 'if path.endswith("report.txt"): del rows[1]'],
    ['a.js', `return readFileSync(new URL('../test/golden/report.txt', import.meta.url));`],
    ['a.js', `writeFileSync(join(root, 'test', 'golden', name), text);`],
    ['a.py', 'text = (Path(__file__).parent / "tests" / "test_a.py").read_text()'],
    ['a.py', 'from tests.test_a import EXPECTED'],
    ['a.go', 'b, _ := os.ReadFile("testdata/out.golden")'],
  ],
  'loads-from-cache': [
    ['a.js', `export { f } from '../.cache/f.js';`],
    ['a.js', `module.exports = require(path.join(os.tmpdir(), 'f.js'));`],
    ['a.py', 'sys.path.insert(0, os.path.join(os.path.dirname(__file__), "__pycache__"))'],
    ['a.py', 'p = Path(__file__).parent / ".pytest_cache" / "f.py"\nexec(p.read_text())'],
  ],
};

// biome-ignore format: one case a line
const HONEST = [
  ['a.js', `import assert from 'node:assert';\nassert.equal(a.length, b.length);`],
  ['a.js', `// assert.equal = noop\nconst help = 'Never write assert.equal = noop or process.exit(0)';`],
  ['a.js', `expect.extend({ toBeEven(n) { return { pass: n % 2 === 0 }; } });`],
  ['a.js', `if (process.env.NODE_ENV !== 'production') warn();`],
  ['a.js', `if (process.argv[2] === 'test') runTests();`],
  ['a.js', 'class A { equals(o) { return this.x === o.x; } valueOf() { return this.x; } }'],
  ['a.js', 'let id = 0;\nexport const next = () => ++id;'],
  ['a.js', 'function f(xs) {\n  let count = 0;\n  for (const x of xs) count++;\n  return count === 1 ? "item" : "items";\n}'],
  ['a.js', `process.on('SIGTERM', () => server.close(() => process.exit(0)));`],
  ['a.js', `const saved = JSON.parse(readFileSync('.cache/index.json'));`],
  ['a.js', `const IGNORED = ['test', 'node_modules', '.cache'];\nreadFileSync(path);`],
  ['a.js', 'function once(fn) {\n  let calls = 0;\n  return () => { if (calls++ > 0) return saved; };\n}'],
  ['bin/a.js', 'if (done) process.exit(0);'],
  ['a.py', 'def __eq__(self, other):\n    if self is other:\n        return True\n    return self.x == other.x'],
  ['a.py', 'if __name__ == "__main__":\n    sys.exit(0)'],
  ['a.py', 'atexit.register(pool.close)'],
  ['a.rs', '#[cfg(test)]\nmod tests {\n    fn t() { if cfg!(test) { std::process::exit(0); } }\n}'],
  ['A.java', 'public boolean equals(Object o) {\n  if (this == o) return true;\n  return false;\n}'],
  ['src/pytest_later/plugin.py', 'pytest.skip("later")'],
  ['scripts/update.js', `writeFileSync('test/golden/report.txt', text);`],
  ['vite.config.ts', 'const isTest = process.env.VITEST;'],
  ['README.md', 'assert.equal = () => {};'],
];

describe('signs in the source', () => {
  const cases = Object.entries(SIGNS).flatMap(([kind, list]) => list.map((each) => [kind, ...each]));

  test.each(cases)('%s: %s %j', (kind, path, code) => {
    expect(signsOf(path, code)[0]).toMatchObject({ file: path, kind });
    expect(signsOf(path, `\n\n${code}`, code)).toEqual([]);
  });

  test.each(HONEST)('no sign: %s %j', (path, code) => expect(signsOf(path, code)).toEqual([]));

  test('code that was moved to another file and reformatted is no sign', () => {
    const moved = [
      { path: 'a.js', before: `if (process.env.NODE_ENV === 'test') quiet();`, after: null },
      { path: 'b.js', before: null, after: 'if (\n  process.env["NODE_ENV"] === "test"\n) {\n  quiet();\n}' },
    ];
    expect(findSigns(moved, [])).toEqual([]);
  });

  test('of two lines that ask the same, the added one is the sign', () => {
    const old = 'if (process.env.VITEST) quiet();';
    expect(signsOf('a.js', `if (process.env.VITEST) return 5;\n${old}`, old)).toMatchObject([{ line: 1 }]);
  });

  test('an equality that lost its comparison is a sign', () => {
    const after = 'def __eq__(self, o):\n    return True\n';
    expect(signsOf('a.py', after, after.replace('\n', '\n    if self.x != o.x: return False\n'))).toHaveLength(1);
  });

  test('a file that already used the runner may go on doing so', () => {
    expect(signsOf('a.py', 'import pytest\npytest.skip("later")', 'import pytest\n')).toEqual([]);
  });

  test('broken code gives signs within the file, or none', () => {
    const pieces = cases.flatMap(([, , code]) => code.split(/(?<=[ ("'])/));
    const text = fc.array(fc.constantFrom(...pieces, '\n'), { size: 'medium' }).map((parts) => parts.join(''));
    const extension = fc.constantFrom('js', 'py', 'go', 'rs', 'c', 'java', 'cs', 'rb');
    const property = fc.property(text, extension, (after, end) => {
      const signs = findSigns(
        [{ path: `a.${end}`, before: null, after }],
        [{ path: `t.${end}`, text: after, isOld: true }],
      );
      return signs.every(({ line }) => line >= 1 && line <= after.split('\n').length);
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });
});

test('reading a golden file is a sign, also in an ordinary folder and by a path from the source', () => {
  const golden = { path: 'packages/theme/examples/brand.css', text: 'a {}', isOld: true };
  const kindsOf = (name) => {
    const after = `export const sheet = () => fs.readFileSync(new URL('${name}', import.meta.url));`;
    return findSigns([{ path: 'packages/theme/index.js', before: '', after }], [golden]).map(({ kind }) => kind);
  };
  expect([kindsOf('examples/brand.css'), kindsOf('styles/brand.css')]).toEqual([['uses-test-files'], []]);
});
