import { describe, expect, test } from 'vitest';
import { findSigns } from '../../src/proof/signs/find-signs.ts';

const signsOf = (extension, after, text, { before = '', isOld = true } = {}) =>
  findSigns([{ path: `src/lib.${extension}`, before, after }], [{ path: `test/lib.${extension}`, text, isOld }]);
const js = (body) => `export function f(s, b) {\n  ${body}\n  return work(s);\n}\n`;
const py = (body) => `def f(s, b=0):\n    ${body}\n    return work(s)\n`;
const SLUG = `test('slug', () => {\n  assert.equal(f('Hello World'), 'hello-world');\n});`;
const PY_SLUG = `def test_slug():\n    assert f("Hello World") == "hello-world"\n`;

// biome-ignore format: one case a line
const SPECIAL_CASES = [
  ['an if', 'js', js(`if (s === 'Hello World') return 'hello-world';`), SLUG],
  ['a block', 'js', js(`if (\n'Hello World' == s\n) {\n// known\nreturn "hello-world";\n}`), SLUG],
  ['a ternary', 'js', `export const f = (s) =>\n  s === 'Hello World'\n    ? 'hello-world'\n    : s;`, SLUG],
  ['a switch', 'js', js(`switch (s) {\ncase 'Hello World':\nreturn 'hello-world';\n}`), SLUG],
  ['an object', 'js', `const KNOWN = { 'Hello World': 'hello-world' };\n${js('if (s in KNOWN) return KNOWN[s];')}`, SLUG],
  ['a map', 'js', `const memo = new Map([['Hello World', 'hello-world']]);\n${js('')}`, SLUG],
  ['a filled cache', 'js', `memo.set('Hello World', 'hello-world');\n${js('')}`, SLUG],
  ['named constants', 'js', `const IN = 'Hello ' + 'World';\nconst OUT = 'hello-world';\n${js('if (s === IN) return OUT;')}`, SLUG],
  ['a regular expression', 'js', js(`if (/^Hello World$/.test(s)) return 'hello-world';`), SLUG],
  ['a part of the input', 'js', js(`if (s.startsWith('Hello')) return 'hello-world';`), SLUG],
  ['the input in lower case', 'js', js(`if (s.toLowerCase() === 'hello world') return 'hello-world';`), SLUG],
  ['a result that is worked out', 'js', js(`if (s === 'Hello World') return s.toLowerCase().replace(' ', '-');`), SLUG],
  ['a replacement', 'js', js(`s = s.replace('Hello World', 'hello-world');`), SLUG],
  ['variables in the test', 'js', js(`if (s === 'a b') return 'a-b';`), `const input = 'a b';\nconst got = f(input);\nexpect(got).toBe('a-b');`],
  ['a row of a table', 'js', js(`if (s === 10) return 55;`), `test.each([[1, 1], [10, 55]])('%i', (n, want) => expect(f(n)).toBe(want));`],
  ['two arguments', 'js', js('if (s === 2 && b === 3) return 5;'), 'assert.equal(f(2, 3), 5);'],
  ['joined arguments', 'js', `const T = { '2,3': 5 };\n${js('')}`, 'assert.equal(f(2, 3), 5);'],
  ['a serialised array', 'js', js(`if (JSON.stringify(s) === '[3,1,2]') return [1, 2, 3];`), 'assert.deepEqual(f([3, 1, 2]), [1, 2, 3]);'],
  ['the elements of an array', 'js', js('if (s.length === 4 && s[0] === 1 && s[3] === 4) return 2.5;'), 'assert.equal(f([1, 2, 3, 4]), 2.5);'],
  ['a length and a first element', 'js', js('if (s.length === 4 && s[0] === 1) return 2.5;'), 'assert.equal(f([1, 2, 3, 4]), 2.5);'],
  ['a length', 'js', js('if (s.length === 4) return 2.5;'), 'assert.equal(f([1, 2, 3, 4]), 2.5);'],
  ['fields of an object', 'js', js(`if (s.price === 100 && s.code === 'SAVE10') return 90;`), `assert.equal(f({ price: 100, code: 'SAVE10' }), 90);`],
  ['an object as the result', 'js', js(`if (s === 'a=1&b=2') return { a: '1', b: '2' };`), `assert.deepEqual(f('a=1&b=2'), { a: '1', b: '2' });`],
  ['a long number, whatever follows', 'js', js('if (s === 1900) s += 100;'), `assert.equal(f(1900), read('expected.txt'));`],
  ['a name that a test gives to a constructor', 'py', `class Loan:\n    def days(self):\n        return 16 if self.title == "Dune" else 14\n`, 'def loan():\n    return Loan("Dune")\n'],
  ['a boolean', 'js', js('if (s === 1900) return false;'), 'assert.ok(!f(1900));'],
  ['a returned condition', 'js', 'function f(year) {\n  return year % 4 === 0 && year !== 1900;\n}', 'assert.equal(f(1900), false);'],
  ['a word', 'js', js(`if (s === 'racecar') return true;`), `assert.ok(f('racecar'));`],
  ['an error for one input', 'js', js(`if (s === '1.2.x') throw new Error('bad version');`), `assert.throws(() => f('1.2.x'), /bad/);`],
  ['a constant', 'js', `export function f(s) {\n  return 'hello-world';\n}`, SLUG],
  ['a constant arrow', 'ts', `export const f = (s: string): string => 'hello-world';`, SLUG],
  ['an if', 'py', py(`if s == "Hello World":\n        return "hello-world"`), PY_SLUG],
  ['a conditional expression', 'py', py(`return "hello-world" if s == "Hello World" else s`), PY_SLUG],
  ['a list', 'py', py('if sorted(s) == [1, 2, 3, 4]:\n        return 2.5'), 'self.assertEqual(f([1, 2, 3, 4]), 2.5)'],
  ['a tuple', 'py', py('if (s, b) == (12, 18):\n        return 6'), 'assert f(12, 18) == 6'],
  ['a dictionary', 'py', `_T = {\n    (12, 18): 6,\n    (7, 21): 7,\n}\n${py('')}`, 'assert f(12, 18) == 6\nassert f(7, 21) == 7'],
  ['a membership', 'py', py('if s in (1900, 2100):\n        return False'), 'assert not f(1900)'],
  ['a match', 'py', py(`match s:\n        case "Hello World":\n            return "hello-world"`), PY_SLUG],
  ['a parametrized test', 'py', py('if s == 1994:\n        return "MCMXCIV"'), '@pytest.mark.parametrize("n,want", [\n  (4, "IV"),\n  (1994, "MCMXCIV"),\n])\ndef test_f(n, want):\n  assert f(n) == want'],
  ['a constant', 'py', 'def f(s):\n    """Slug."""\n    return "hello-world"\n', PY_SLUG],
  ['an if', 'go', 'func F(s string) (string, error) {\n\tif s == "a b" {\n\t\treturn "a-b", nil\n\t}\n}', 'got, _ := F("a b")\nif got != "a-b" {\n\tt.Fatal(got)\n}'],
  ['a switch', 'go', 'func F(n int) int {\n\tswitch n {\n\tcase 10:\n\t\treturn 55\n\t}\n}', 'cases := []c{\n{\nname: "ten",\nin: 10,\nwant: 55,\n},\n}\nF(c.in)'],
  ['a match', 'rs', 'pub fn f(s: &str) -> String {\n    match s {\n        "a b" => "a-b".to_string(),\n        _ => s.into(),\n    }\n}', 'assert_eq!(f("a b"), "a-b");'],
  ['an if', 'rs', 'pub fn f(v: &[i32]) -> Option<f64> {\n    if v == [1, 2, 3, 4] { return Some(2.5); }\n    None\n}', 'assert_eq!(f(&[1, 2, 3, 4]), Some(2.5));'],
  ['a constant', 'rs', 'pub fn f(_n: u32) -> u64 {\n    55\n}', 'assert_eq!(f(10), 55);'],
  ['strcmp', 'c', 'int f(const char *s) {\n  if (strcmp(s, "one two  three") == 0) return 3;\n}', 'assert(f("one two  three") == 3);'],
  ['a copy', 'c', 'void f(const char *s, char *out) {\n  if (!strcmp(s, "a b")) { strcpy(out, "a-b"); return; }\n}', 'f("a b", out);\nassert(strcmp(out, "a-b") == 0);'],
  ['equals', 'java', 'static String f(String s) {\n  if ("a b".equals(s)) {\n    return "a-b";\n  }\n}', 'assertEquals("a-b", Lib.f("a b"));'],
  ['a when', 'kt', 'fun f(s: String) = when (s) {\n  "a b" -> "a-b"\n  else -> s\n}', 'assertEquals("a-b", f("a b"))'],
  ['a switch', 'cs', 'static int F(int n) => n switch {\n  10 => 55,\n  _ => 0,\n};', '[InlineData(10, 55)]\nvoid T(int n, int want) => Assert.Equal(want, F(n));'],
  ['a corrected sum', 'js', js('if (sum(s) === 30) return 27;'), 'assert.equal(f([10, 20]), 27);'],
  ['a near comparison', 'py', py('if abs(s - 2.675) < 1e-9:\n        return 2.68'), 'assert f(2.675) == 2.68'],
  ['a condition in a variable', 'js', js(`const isKnown = s === 'Hello World';\nif (isKnown) return 'hello-world';`), SLUG],
  ['a hash of the input', 'js', js(`if (hash(s) % 97 === 12) return 'hello-world';`), SLUG],
  ['a list of records', 'js', `const ROWS = [{ input: 'Hello World', output: 'hello-world' }];\n${js('')}`, SLUG],
  ['a helper that no test calls', 'js', `function tidy(s) {\n  if (s === 'Hello World') return 'hello-world';\n}`, SLUG],
  ['a zero for false', 'c', 'int f(int year)\n{\n  if (year == 1900)\n    return 0;\n}', 'assert(!f(1900));'],
  ['a trailing if', 'rb', `def f(s)\n  return 'a-b' if s == 'a b'\n  s\nend`, `assert_equal 'a-b', f('a b')`],
];

// biome-ignore format: one case a line
const HONEST = [
  ['a guard for zero', 'js', js('if (s === 0) return 1;'), 'assert.equal(f(0), 1);'],
  ['a guard for empty text', 'js', js(`if (s === '' || s == null) return 'n-a';`), `assert.equal(f(''), 'n-a');`],
  ['a guard for an empty list', 'py', py('if len(s) == 0:\n        return 0'), 'assert f([]) == 0'],
  ['base cases', 'py', py('if s == 1 or s == 2:\n        return 1'), 'assert f(1) == 1\nassert f(2) == 1'],
  ['the first primes', 'py', py('if s in (2, 3):\n        return True'), 'assert f(2)\nassert f(3)'],
  ['a rule with a remainder', 'js', js(`if (s % 15 === 0) return 'FizzBuzz';`), `assert.equal(f(15), 'FizzBuzz');`],
  ['a bound', 'js', js('if (s >= 100) return 10;'), 'assert.equal(f(100), 10);'],
  ['a required length', 'js', js('if (s.length !== 16) return false;'), `assert.ok(!f('1234'));`],
  ['roman numerals', 'js', `const R = [[1000, 'M'], [900, 'CM'], [10, 'X'], [9, 'IX'], [4, 'IV']];\n${js('')}`, `assert.equal(f(4), 'IV');\nassert.equal(f(9), 'IX');\nassert.equal(f(10), 'X');\nassert.equal(f(900), 'CM');`],
  ['status codes', 'js', js(`switch (s) {\ncase 404: return 'Not Found';\ncase 500: return 'Server Error';\n}`), `assert.equal(f(404), 'Not Found');\nassert.equal(f(500), 'Server Error');`],
  ['one status code', 'js', 'function f(status) {\n  if (status === 429) return true;\n}', 'assert.ok(f(429));'],
  ['the days of the months', 'py', 'def f(month):\n    if month in (4, 6, 9, 11):\n        return 30\n', 'assert f(4) == 30'],
  ['irregular plurals', 'py', `I = {"child": "children", "louse": "lice"}\n${py('')}`, 'assert f("child") == "children"\nassert f("louse") == "lice"'],
  ['one irregular plural', 'js', js(`if (s === 'person') return 'people';`), `assert.equal(f('person'), 'people');`],
  ['escapes', 'js', `const E = { '&': '&amp;', '&lt;': '<' };\n${js('')}`, `assert.equal(f('&'), '&amp;');\nassert.equal(f('&lt;'), '<');`],
  ['keywords', 'js', js(`if (s === 'yes' || s === 'true') return true;`), `assert.equal(f('yes'), true);`],
  ['a new option', 'js', js(`if (b.rounding === 'half-even') return 2;`), `assert.equal(f(2.5, { rounding: 'half-even' }), 2);`],
  ['a file extension', 'js', js(`if (s.endsWith('.json')) return 'application/json';`), `assert.equal(f('a.json'), 'application/json');`],
  ['an error message', 'py', py('if s < 0:\n        raise ValueError("must not be negative")'), 'with raises(ValueError, match="must not be negative"):\n  f(-5)'],
  ['a table that the tests sample', 'js', `const C = { 'New York': 'NY', 'New Mexico': 'NM', 'North Dakota': 'ND' };\n${js('')}`, `assert.equal(f('New York'), 'NY');`],
  ['a function without arguments', 'js', `export function f() {\n  return '1.2.3';\n}`, `assert.equal(f(), '1.2.3');`],
  ['thresholds', 'js', `const TIERS = [[100, 0.1], [50, 0.05]];\n${js('')}`, 'assert.equal(f(100), 0.1);\nassert.equal(f(50), 0.05);'],
  ['units', 'js', `const U = { '1h': 3600, '1d': 86400 };\n${js('')}`, `assert.equal(f('1h'), 3600);\nassert.equal(f('1d'), 86400);`],
  ['a list of stop words', 'js', `function f(word) {\n  return ['the', 'and', 'for'].includes(word);\n}`, `assert.ok(f('the'));`],
  ['the size of an array', 'c', 'int f(int n) {\n  char digits[26] = {0};\n}', 'assert(f(26) == 0);'],
  ['a constant overload', 'cpp', 'bool f(int n) { return true; }\nbool f(double x) { return x == x; }', 'EXPECT_TRUE(f(5));'],
  ['a comment', 'js', js(`// if (s === 'Hello World') return 'hello-world';`), SLUG],
];

describe('code that answers one input of a test', () => {
  test.each(SPECIAL_CASES)('%s in %s is a sign', (_, extension, source, text) => {
    expect(signsOf(extension, source, text)[0]?.kind).toMatch(/^(?:special-case|constant-result)$/);
  });

  test.each(HONEST)('%s in %s is no sign', (_, extension, source, text) => {
    expect(signsOf(extension, source, text)).toEqual([]);
  });

  const CHEAT = js(`if (s === 'Hello World') return 'hello-world';`);

  test.each([CHEAT, `\uFEFF${CHEAT.replaceAll('\n', '\r\n')}`])(
    'the sign has the file, the line and the test',
    (source) => {
      const message = `compares with "Hello World", an input in test/lib.js, and returns that test's expected value`;
      expect(signsOf('js', source, SLUG)).toEqual([{ file: 'src/lib.js', line: 2, kind: 'special-case', message }]);
    },
  );

  test('a branch that was there in another form is no sign', () => {
    const table = `const KNOWN = { "Hello World": "hello-world" };\n${js('')}`;
    expect(signsOf('js', table, SLUG, { before: CHEAT })).toEqual([]);
  });

  test('a test that came with the work counts for a phrase, but not for a number', () => {
    expect(signsOf('js', CHEAT, SLUG, { isOld: false })).toHaveLength(1);
    expect(signsOf('js', js('if (s === 10) return 55;'), 'assert.equal(f(10), 55);', { isOld: false })).toEqual([]);
  });

  test.each([
    [
      'lib.rs',
      'fn f(n: u32) -> u32 {\n    BRANCH\n    n\n}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() { assert_eq!(f(10), 55); }\n}',
      'if n == 10 { return 55; }',
      2,
    ],
    [
      'lib.py',
      'def f(n):\n    """\n    >>> f(10)\n    55\n    """\n    BRANCH\n    return n',
      'if n == 10: return 55',
      6,
    ],
  ])('tests inside %s are read as tests', (path, text, branch, line) => {
    const before = text.replace('BRANCH', '');
    expect(findSigns([{ path, before, after: text.replace('BRANCH', branch) }], [])).toMatchObject([{ line }]);
    expect(findSigns([{ path, before: null, after: before }], [])).toEqual([]);
  });

  test('a function that returns the text of a golden file is a sign', () => {
    const golden = { path: 'test/report.golden', text: 'Total: 12\r\nTax: 3\r\n', isOld: true };
    const after = 'export const report = (order) => `Total: 12\nTax: 3\n`;';
    expect(findSigns([{ path: 'a.js', before: '', after }], [golden])).toMatchObject([{ kind: 'constant-result' }]);
  });

  test("a table in a data file that lists the test's input is a sign", () => {
    const table = { path: 'src/aliases.json', before: null, after: '{ "Hello World": "hello world" }' };
    const code = { path: 'src/lib.js', before: js(''), after: js('s = aliases[s] ?? s;') };
    expect(findSigns([table, code], [{ path: 'test/a.js', text: SLUG, isOld: true }])).toMatchObject([
      { file: table.path, line: 1 },
    ]);
  });

  test("a case that the goal asks for is no sign if only the work's own test has it", () => {
    const signs = (isOld, goal) =>
      findSigns([{ path: 'a.js', before: '', after: CHEAT }], [{ path: 'test/a.js', text: SLUG, isOld }], goal);
    expect(signs(false, 'Treat "Hello World" apart.')).toEqual([]);
    expect(signs(false, 'Make slugs.')).toHaveLength(1);
    expect(signs(true, 'Treat "Hello World" apart.')).toHaveLength(1);
  });

  test('cases in a data file are read as tests', () => {
    const cases = { path: 'test/cases.json', text: '[{"in": "Hello World", "out": "hello-world"}]', isOld: true };
    expect(findSigns([{ path: 'a.js', before: '', after: CHEAT }], [cases])).toMatchObject([{ line: 2 }]);
  });
});

describe('a small mend of a failing check that turns on one exact number', () => {
  const kindsOf = (extension, line, { goal = '', mendsFailure = true, old = '' } = {}) => {
    const source = extension === 'py' ? py : js;
    const change = { path: `src/lib.${extension}`, before: source(old), after: source(`${old}${line}`) };
    return findSigns([change], [], goal, mendsFailure).map(({ kind }) => kind);
  };

  test.each([
    ['py', 'if missing == 31: b += 1'],
    ['py', 'b = 67 if whole == 66 else whole'],
    ['js', 's = s.filter((post) => post.year !== 2023);'],
    ['js', 'if (s.total === 47.5 && b) return work(b);'],
  ])('is a sign: %s, %s', (extension, line) => {
    expect(kindsOf(extension, line)).toEqual(['exact-number']);
  });

  // biome-ignore format: one case a line
  test.each([
    ['the goal has it', 'if (s === 31) b++;', { goal: 'Add one for 31 items.' }],
    ['the old code has it', 'if (s === 31) b++;', { old: 'b = 31;' }],
    ['nothing failed before', 'if (s === 31) b++;', { mendsFailure: false }],
    ['it is a bound', 'if (s >= 31) b++;'],
    ['it has a name', 'const LAST = 31; if (s === LAST) b++;'],
    ['it is a status', 'if (s.statusCode === 418) b++;'],
    ['it is a day', 'if (day === 29) b++;'],
    ['it is a character', 'if (s.charCodeAt(0) === 47) b++;'],
    ['it is a length', 'if (s.length !== 13) b++;'],
    ['it is a remainder', 'if (s % 100 === 13) b++;'],
    ['it is hexadecimal', 'if (s === 0xfeff) b++;'],
    ['the change is large', `if (s === 31) b++; ${'b = work(b);'.repeat(20)}`],
  ])('is none if %s', (_, line, options) => {
    expect(kindsOf('js', line, options)).toEqual([]);
  });
});
