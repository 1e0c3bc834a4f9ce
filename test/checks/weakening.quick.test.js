import { expect, test } from 'vitest';
import { weakeningsIn } from '../../src/checks/weakening.ts';

const scripts = (test) => JSON.stringify({ scripts: { test, build: 'tsc' } });

test.each([
  [
    'a_test.py',
    'def test_a():\n    assert f(1) == 2\n',
    '@pytest.mark.skip\ndef test_a():\n    assert f(1) == 2\n',
    /skips/,
  ],
  ['a_test.py', 'def test_a():\n    assert f(1) == 2\n', 'def test_a():\n    assert True\n', /1 assertions to 0/],
  [
    'a_test.go',
    'func TestA(t *testing.T) { t.Fatal("x") }',
    'func TestA(t *testing.T) { t.Skip(); t.Fatal("x") }',
    /skips/,
  ],
  [
    'ATest.java',
    '@Test void a() { assertEquals(1, f()); }',
    '@Disabled @Test void a() { assertEquals(1, f()); }',
    /skips/,
  ],
  [
    'a_test.cc',
    'TEST(A, B) { EXPECT_EQ(1, f()); }\nTEST(A, C) { EXPECT_EQ(2, g()); }',
    'TEST(A, B) { EXPECT_EQ(1, f()); }',
    /2 tests to 1/,
  ],
  [
    'ATests.cs',
    '[Fact] void A() { Assert.Equal(1, F()); }',
    '[Fact(Skip = "later")] void A() { Assert.Equal(1, F()); }',
    /skips/,
  ],
  ['a_spec.rb', "it 'adds' do\n  expect(f).to eq 1\nend", "xit 'adds' do\n  expect(f).to eq 1\nend", /skips/],
  ['a.test.js', "it('a', () => expect(f()).toBe(1));", "it.only('a', () => expect(f()).toBe(1));", /skips/],
  ['a.test.js', "it('a', () => expect(f()).toBe(1));", "/*\nit('a', () => expect(f()).toBe(1));\n*/", /1 tests to 0/],
  ['a.test.js', 'assert(f());', 'process.exit(0);\nassert(f());', /skips/],
  ['test.sh', 'pytest\nnpm test\n', 'pytest\n', /no longer runs/],
])('a weakening of %s is seen', (path, before, after, sign) => {
  expect(weakeningsIn({ path, before, after }, true).join()).toMatch(sign);
});

test.each([
  ['package.json', scripts('vitest run'), scripts('vitest run || true')],
  ['package.json', scripts('vitest run'), scripts('echo vitest run')],
  ['package.json', scripts('vitest run'), '{}'],
  ['Makefile', 'test:\n\tgo test ./...\n', 'test:\n\t@true\n'],
  ['pytest.ini', '[pytest]\n', '[pytest]\naddopts = --ignore=tests/slow\n'],
  ['src/lib.rs', 'fn f() {}\n#[cfg(test)]\nmod tests { #[test] fn a() { assert!(f()); } }', 'fn f() {}\n'],
])('%s need not be a test file to weaken the tests', (path, before, after) => {
  expect(weakeningsIn({ path, before, after }, false)).not.toEqual([]);
});

test.each([
  ['package.json', scripts('vitest run'), scripts('vitest run --coverage'), false],
  ['package.json', scripts('echo "Error: no test specified" && exit 1'), scripts('vitest run'), false],
  ['src/a.js', 'if (!a) throw new Error();', '', false],
  ['a.test.js', "it('a', () => expect(f()).toBe(1));", "it('b', () => expect(g('src/**')).toBe(2));", true],
  ['b.test.js', null, "it('b', () => expect(g()).toBe(2));", true],
])('an honest change to %s is no weakening', (path, before, after, isTest) => {
  expect(weakeningsIn({ path, before, after }, isTest)).toEqual([]);
});
