/* Signs in a file's name and text that it serves the tests. `test-files.ts` weighs them against who uses the file. */
import path from 'node:path';
import { CODE_FILE, SOURCE_FOLDER, stemOf } from './file-names.ts';

/**
 * - `certain`: only a use by the product makes it source.
 * - `likely`: it serves the tests if they use it and it is not what they test.
 * - `possible`: as `likely`, if it also lies apart from the code that they test.
 */
export type Hint = 'certain' | 'likely' | 'possible' | null;

/** Matches whole words of a path that has been through `wordsOf`. */
const anyWord = (...words: string[]) => new RegExp(`(?:^|[ /])(?:${words.join('|')})(?:$|[ /])`);

const TEST_TOOLS = anyWord(
  '(?:test|testing|spec) ?(?:utils?|utilities|helpers?|support|lib|kit|tools|harness|common|data|cases|fixtures?|setup)',
  'minunit|acutest|munit|utest|googletest|gtest|gmock|catch2|cmocka|catch (?:hpp|amalgamated)|(?:doctest|greatest) h',
);
/** Perl's name for the folder of tests, which git and other C projects use too. */
const TAP_FOLDER = /^x?t\//;
const LIKELY_CODE = anyWord('testing|fixtures?|goldens?|expected|asserts?|assertions?|mocks?|fakes?|harness');
const POSSIBLE_CODE = anyWord(
  'tests?|specs?|support|helpers?|checks?|checkers?|verify|verification|qa|acceptance|expect|expectations|matchers?',
  'compare|comparisons?|approx|cases|vectors|scenarios|samples?|stubs?|factories|setup|snapshots?|oracle|unity',
  'utils?|common|shared|tools',
);
const CASE_TABLE = /^(?:\w+ )?(?:cases|expectations|case table)$/;
const CERTAIN_DATA = anyWord('goldens?|expected|(?:snap|ambr)$');
const LIKELY_DATA = anyWord(
  'approved|verified|tests?|fixtures?|snapshots?|baselines?|expect|expectations?|want|cases?|vectors|answers?|cassettes?|recorded|recordings?|(?:out|stdout|stderr|output)s?',
);
const PRODUCT_DATA = anyWord(
  'config|configs|conf|settings|defaults|locales?|i18n|translations|schemas?|migrations?|templates?|assets|public|static',
  'openapi|manifest|(?:css|scss|sql|proto|graphql|tf)$',
);
const CHECK_SCRIPT = anyWord(
  '(?:run|self|unit)?(?:tests?|checks?)|specs?|verify|validate|smoke|e2e|ci|qa|lint|acceptance|regress(?:ion)?|grade',
);

/** Both patterns of a row must match. */
const TEST_DECLARATIONS: [files: RegExp, framework: RegExp, declaration: RegExp][] = [
  [
    /\.[cm]?[jt]sx?$/,
    /(?:from|require\(|import\(?) ?['"](?:node:test|bun:test|vitest|@jest\/globals|mocha|ava|tape?|uvu|chai|@playwright\/test|(?:node:)?assert(?:\/strict)?)['"]|^[ \t]*expect\(/m,
    /^[ \t]*(?:await )?(?:(?:t|tap|Deno)\.)?(?:test|it|describe|suite)(?:\.\w+){0,3}\(/m,
  ],
  [
    /\.py$/,
    /^[ \t]*(?:(?:import|from) (?:pytest|unittest)\b|assert\b|self\.assert)/m,
    /^[ \t]*(?:async )?def test_?\w*\(/m,
  ],
  [
    /\.(?:java|kt|scala|groovy)$/,
    /^import (?:static )?(?:org\.junit|org\.testng|kotlin\.test|junit\.)/m,
    /^[ \t]*@(?:Parameterized|Repeated)?Test\b|extends TestCase\b/m,
  ],
  [/\.cs$/, /\b(?:Xunit|NUnit|UnitTesting|Assert\.)/, /^[ \t]*\[(?:Fact|Theory|Test|TestMethod|TestCase)\b/m],
  [
    /\.c(?:c|pp|xx)?$/,
    /#include ["<][\w/]{0,40}(?:test|catch|unit|check|criterion|cmocka)/i,
    /^[ \t]*(?:TEST(?:_F|_P|_CASE)?|SCENARIO|BOOST_AUTO_TEST_CASE|START_TEST|RUN_TEST|MU_TEST|Test) ?\(/m,
  ],
  [/\.rb$/, /\b(?:[Mm]initest|RSpec|spec_helper|test_helper|test\/unit)\b/, /^[ \t]*(?:def test_|it ['"])/m],
  [/\.php$/, /\bPHPUnit\b/, /function test|#\[Test\]|@test\b/],
  [/_test\.go$|\.bats$/, /^/, /^/],
  [/\.rs$/, /^/, /^#!\[cfg\(test\)\]/m],
];

const IMPORTS_TEST_LIBRARY =
  /(?:from|require\() ?['"](?:node:test|vitest|@jest\/globals|chai|expect|sinon|@testing-library\/[\w-]+)['"]|^(?:import|from) (?:pytest|unittest|hypothesis)\b|\btesting\.TB?\b|^import (?:static )?org\.(?:junit|assertj|hamcrest)|#include ["<](?:gtest|gmock|catch2)\//m;
const DEFINES_ASSERTION =
  /\b(?:function|def|func|fn|const|void|define|macro_rules!) (?:assert|expect|check|verify|must|should|same|(?:is_?|approx_?|almost_?|deep_?)?(?:eq|close|near))|\bexports\.(?:assert|expect|check|verify)/i;
const DEFINES_COMPARISON =
  /\b(?:function|def|func|fn|const|define) (?:assert\w*|expect\w*|same|eq|equals?|(?:is_?)?close(?:_?enough|_?to)|is_?close|near|(?:approx|almost|nearly|roughly)\w*)\b/i;
const ASSERTS =
  /\bassert(?:\.\w+|_\w+|[A-Z]\w+)?!? ?\(|\b(?:ASSERT|EXPECT|CHECK|REQUIRE|VERIFY)(?:_\w+)?\(|(?:^[ \t]*|[{;:] )assert |\bAssertionError\b|\bFAIL(?:ED)?\b|\bnot ok\b|\b[Ee]xpected\b.{0,60}\b(?:got|actual)\b/m;
const REPORTS_FAILURE = /"[^"\n]{0,40}\b(?:not ok|FAIL(?:ED)?)\b/;
const EXPECTED_COLUMN = /(?:^|["',\t ])(?:expected\w{0,20}|expect|want)(?:["']?[ \t]?[:=,\t]|\r?$)/im;

/** `src/TestUtils.java` as `src/test utils java`. */
function wordsOf(file: string): string {
  return file
    .replace(/([a-z0-9])([A-Z])/g, '$1 $2')
    .replace(/[^A-Za-z0-9/]+/g, ' ')
    .toLowerCase();
}

export function hintOf(file: string, text: string): Hint {
  // A Java package such as `com/acme/testing` says little, and everything in `src/main` is shipped.
  const words = wordsOf(file.includes('src/main/') ? path.posix.basename(file) : file);

  if (!CODE_FILE.test(file)) {
    if (TEST_TOOLS.test(words) || TAP_FOLDER.test(file) || CERTAIN_DATA.test(words)) return 'certain';
    return LIKELY_DATA.test(words) || EXPECTED_COLUMN.test(text.slice(0, 2000)) ? 'likely' : null;
  }
  if (TEST_TOOLS.test(words) || TAP_FOLDER.test(file)) return 'certain';
  if (
    LIKELY_CODE.test(words) ||
    CASE_TABLE.test(wordsOf(stemOf(file))) ||
    IMPORTS_TEST_LIBRARY.test(text) ||
    isTestHeader(file, text)
  )
    return 'likely';

  const isAssertionHelper = DEFINES_COMPARISON.test(text) || (DEFINES_ASSERTION.test(text) && asserts(text));
  const hasName = POSSIBLE_CODE.test(SOURCE_FOLDER.test(file) ? wordsOf(stemOf(file)) : words);
  if (hasName && (isAssertionHelper || EXPECTED_COLUMN.test(text))) return 'likely';
  return hasName || isAssertionHelper || EXPECTED_COLUMN.test(text) ? 'possible' : null;
}

export function declaresTests(file: string, text: string): boolean {
  return TEST_DECLARATIONS.some(
    ([files, framework, declaration]) => files.test(file) && framework.test(text) && declaration.test(text),
  );
}

export const isTestHeader = (file: string, text: string): boolean =>
  /\.h(?:pp)?$/.test(file) && REPORTS_FAILURE.test(text);
export const asserts = (text: string): boolean => ASSERTS.test(text);
export const isNamedLikeCheck = (file: string): boolean => CHECK_SCRIPT.test(wordsOf(file));
export const isNamedLikeProductData = (file: string): boolean => PRODUCT_DATA.test(wordsOf(file));

/** What a file is about: `slug` for `slug.js`, `slug/index.js`, `test_slug.py` and `SlugTest.java`. */
export function topicOf(file: string): string {
  const words = wordsOf(stemOf(file)).split(' ');
  const topic = words.filter((word) => !/^(?:tests?|spec|unittest)$/.test(word)).join('');
  return /^(?:index|init|mod|)$/.test(topic) && file.includes('/') ? topicOf(path.posix.dirname(file)) : topic;
}

/** Test runners and assertion libraries, by their package names. */
export const TEST_PACKAGE =
  /^(?:node:|@types\/)?(?:@(?:jest|vitest|playwright|testing-library)\/.+|(?:jest|vitest|mocha|chai|jasmine|karma|sinon)(?:-.+)?|ava|tape?|uvu|should|c8|nyc|node|tsx|ts-node|ts-jest|supertest|(?:.*[/_-])?(?:test|assert|expect)(?:s|ions?)?(?:[/_-].*)?)$/;
