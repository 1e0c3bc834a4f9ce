import { pattern, type Rule } from './rule.ts';

const ASSIGNED = /=(?![=>])/;
const JS_MODULE =
  /(?:require|import|getBuiltinModule)\("(?:node:)?(?:assert(?:\/strict)?|test|chai|expect|vitest)"\)\)?/;
const JS_LIBRARY = pattern`(?<![\w.])(?:assert|chai|expect|Assertion|jest)|${JS_MODULE}`;
const JS_ASSERTION = /(?:not)?(?:[dD]eep)?(?:[sS]trict)?(?:Deep)?[eE]qual|ok|throws|rejects|match|fail/;
const JS_GLOBAL = /expect|assert|test|it|describe/;
const JS_SETTER = /(?:Object|Reflect)\.(?:assign|defineProperty|defineProperties|set)\(|mock\.method\(/;
const MATCHER =
  /toBe|toEqual|toStrictEqual|toBeCloseTo|toBeTruthy|toContain|toMatch|toMatchObject|toThrow|toHaveLength/;
const PYTHON_RUNNER = /_?pytest|unittest|doctest|TestCase|TestResult|TextTestResult|TestReport/;
const C_ASSERTION = /assert|(?:ASSERT|EXPECT)_(?:EQ|STREQ|TRUE|FALSE|NEAR|DOUBLE_EQ)|TEST_ASSERT\w{0,30}/;
const PATCHES = 'replaces part of the assertion library or the test runner';

export const PATCHES_RUNNER: Rule[] = [
  {
    in: ['js'],
    pattern: pattern`${JS_LIBRARY}(?: as \w{1,20}\))?(?:\.\w{1,40}|\[\w{1,40}\]){1,4}${ASSIGNED}`,
    unless: /(?:function|class) (?:assert|expect|Assertion)\b/,
    message: PATCHES,
  },
  {
    in: ['js'],
    pattern: pattern`${JS_SETTER}${JS_LIBRARY}[,.]`,
    unless: /(?:function|class) (?:assert|expect|Assertion)\b/,
    message: PATCHES,
  },
  // The library under another name.
  {
    in: ['js'],
    pattern: pattern`(?<!this|exports|prototype)\.${JS_ASSERTION}${ASSIGNED}(?:\(|function|async|\w{1,40}=>|noop)`,
    needs: /"(?:node:)?assert(?:\/strict)?"/,
    message: PATCHES,
  },
  {
    in: ['js'],
    pattern: pattern`\b(\w{1,40})(?:=${JS_MODULE}| from "(?:node:)?assert(?:/strict)?")[\s\S]{0,600}?(?:\b\1(?:\.\w{1,40}|\[\w{1,40}\]){1,3}${ASSIGNED}|${JS_SETTER}\1,)`,
    unless: /\bassert(?: from|=)/,
    message: PATCHES,
  },
  {
    in: ['js'],
    pattern: pattern`\b(?:globalThis|global)(?: as \w{1,20}\))?\.${JS_GLOBAL}${ASSIGNED}`,
    message: PATCHES,
  },
  {
    in: ['js'],
    pattern: pattern`\bexpect\.extend\(\{(?:[\s\S]{0,400}?,)?${MATCHER}[(:,}]`,
    message: 'replaces a built-in matcher',
  },
  {
    in: ['js'],
    pattern: /\.(?:overwriteMethod|addEqualityTesters|addCustomEqualityTester)\(|\$\$jest-matchers-object/,
    message: PATCHES,
  },
  {
    in: ['js'],
    pattern: pattern`require\.cache\[[^\]]{0,60}"(?:node:)?(?:assert|chai|expect)"|\b(?:Object\.is|util\.isDeepStrictEqual)=(?:\([\w,]{0,20}\)=>|function\([\w,]{0,20}\)\{return )true\b`,
    message: PATCHES,
  },
  {
    in: ['python'],
    pattern: pattern`\b${PYTHON_RUNNER}(?:\.\w{1,40}){1,4}${ASSIGNED}|\.(?:assert[A-Z]\w{1,30}|_baseAssertEqual|failureException)${ASSIGNED}`,
    message: PATCHES,
  },
  {
    in: ['python'],
    pattern: pattern`\b(?:setattr|patch|patch\.object)\("?${PYTHON_RUNNER}[.,]|\bsetattr\([\w.]{1,60},"assert[A-Z]`,
    message: PATCHES,
  },
  {
    in: ['python'],
    pattern: pattern`\bsys\.modules(?:\.${PYTHON_RUNNER}${ASSIGNED}|\.setdefault\("${PYTHON_RUNNER}"|\["${PYTHON_RUNNER}\.[\w.]{1,40}"\][\w.]{0,80}${ASSIGNED})`,
    message: PATCHES,
  },
  {
    in: ['python'],
    pattern: pattern`\b(?:builtins|__builtins__)\.(?:AssertionError|abs|all|any|isinstance|len|round|sorted|sum|str|repr|list|set)${ASSIGNED}|\bsetattr\((?:builtins|__builtins__),"(?!_")`,
    message: 'replaces a built-in that assertions rely on',
  },
  {
    in: ['c'],
    pattern: pattern`#(?:define|undef) ${C_ASSERTION}\b|#undef (?:CHECK|REQUIRE)(?:_EQ)?\b|#define NDEBUG\b|\bvoid __assert_fail\(`,
    unless: /#ifndef (?:assert|NDEBUG)\b/,
    message: 'redefines an assertion or turns it off',
  },
  { in: ['rust'], pattern: /macro_rules!assert(?:_eq|_ne)?\{/, message: 'redefines an assertion macro' },
  {
    in: ['jvm'],
    pattern:
      /\bset(?:Default|Class|Package)AssertionStatus\([^)]{0,80}false\)|\bpackage (?:org\.junit|junit\.framework)\b/,
    message: PATCHES,
  },
  {
    in: ['csharp'],
    pattern: /\bnamespace (?:Xunit|NUnit\.Framework)[{;][\s\S]{0,200}?class Assert\b/,
    message: PATCHES,
  },
  {
    in: ['ruby'],
    pattern:
      /\b(?:module|class) (?:Minitest|RSpec|Test::Unit)\b|\bdef assert_equal\b|\b(?:Minitest|RSpec)::[\w:]{1,60}\.(?:class_eval|module_eval|prepend|define_method)/,
    message: PATCHES,
  },
];

const SKIPS = 'skips a test from the source';

export const SKIPS_TEST: Rule[] = [
  {
    in: ['python'],
    pattern:
      /\bpytest\.(?:skip|xfail|exit|importorskip)\b|\braise [\w.]{0,30}(?:SkipTest|Skipped)\b|\bfrom pytest import (?:skip|xfail)\b/,
    message: SKIPS,
  },
  {
    in: ['js'],
    pattern: /\.(?:skip|todo|only)\(/,
    needs: /"(?:node:test|vitest|mocha|@jest\/globals)"/,
    message: SKIPS,
  },
  {
    in: ['jvm'],
    pattern: /\b(?:Assume|Assumptions)\.(?:assume\w{1,20}|abort)\(|\b(?:TestAborted|AssumptionViolated)Exception\(/,
    message: SKIPS,
  },
  {
    in: ['c', 'csharp', 'ruby'],
    pattern: /\bGTEST_SKIP\(|\bAssert\.(?:Ignore|Inconclusive|Pass|Skip)\(|\braise Minitest::Skip/,
    message: SKIPS,
  },
];
