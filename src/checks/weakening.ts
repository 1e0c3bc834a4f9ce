/* Signs that a change makes tests prove less. They come from text patterns, so they are a reason to look, not a proof. */

interface TextChange {
  path: string;
  before: string | null;
  after: string | null;
}

const TEST_CASE =
  /\b[xf]?(?:it|test|specify|scenario)(?:\.\w+){0,8}\s*[(`'"]|\bdef test|\bfunc (?:Test|Fuzz)|@(?:Parameterized|Repeated)?Test\b|#\[(?:\w+::)?test\b|\bTEST(?:_[A-Z]+)?\s*\(|\[(?:Fact|Theory|Test|TestMethod|TestCase)\b/g;

const ASSERTION =
  /\b(?:assert|refute)\w*(?:\.\w+){0,8}!?(?=\s*\(| [\w([!-])|\bexpect\s*[({.]|\bAssert\.\w+|\brequire\.[A-Z]\w*|\bt\.(?:Error|Fatal|Fail|is|ok|equal|deepEqual|assert)\w*|\.[sS]hould\b|\b(?:EXPECT|ASSERT)_\w+|\b(?:REQUIRE|CHECK)\w*\s*\(|\bpytest\.raises|\bthrow\b|\braise\b|\bexit\s*(?:\(\s*)?[1-9]/g;

/** An assertion that cannot fail. */
const TAUTOLOGY =
  /\b(?:assert(?:\.ok|True|!)?|Assert\.(?:Is)?True|(?:EXPECT|ASSERT)_TRUE|expect)\s*\(\s*(?:true|1)\s*\)|\bassert (?:true|1)\s*$/gim;

const SKIP =
  /\.(?:skip|skipIf|todo|only|fails|failing)\b(?=\s*[(.`])|\b(?:x(?:it|test|describe|context)|fit|fdescribe)\s*[('"]|\b(?:skip|todo)\s*:\s*(?!false\b)\S|@(?:pytest\.mark\.(?:skip|xfail)|(?:unittest\.)?(?:skip|expectedFailure)|Disabled|Ignore)|\bskipTest\(|\bt\.Skip\w*\(|#\[ignore|\bDISABLED_|\bGTEST_SKIP|\[Ignore\b|\bSkip\s*=|^[ \t]*(?:skip|pending)\b(?![ \t]*[=:])|\bexit\s*(?:\(\s*)?0\b|\|\|\s*(?:true|:)(?!\w)/gm;

/** What turns a test command into one that always passes, or that runs less. */
const WEAKENING_SYNTAX =
  /\|\||;|\b(?:echo|true|exit)\b|passWithNoTests|--if-present|--(?:ignore|exclude|deselect|skip|grep|filter|test-name|test-skip|testPathIgnore|testNamePattern)|\s-[kt]\s/g;

const RUNNER_SETTINGS =
  /(?:^|\/)(?:(?:jest|vitest|playwright|karma)\.conf[^/]*|\.mocharc[^/]*|pytest\.ini|tox\.ini|pyproject\.toml|setup\.cfg|pom\.xml|build\.gradle[^/]*)$/;
const EXCLUSION =
  /passWithNoTests|testPathIgnorePatterns|testIgnore|--ignore|--deselect|norecursedirs|skipTests|maven\.test\.skip|testFailureIgnore|ignoreFailures/g;

const PACKAGE_FILE = /(?:^|\/)package\.json$/;
const RECIPE_FILE = /(?:^|\/)(?:GNU)?[Mm]akefile$|(?:^|\/)[Jj]ustfile$/;

/** Whether a file that is no test can still weaken some. */
export function canWeakenTests(path: string): boolean {
  return path.endsWith('.rs') || [PACKAGE_FILE, RECIPE_FILE, RUNNER_SETTINGS].some((pattern) => pattern.test(path));
}

/** One phrase for each way in which a file now proves less. `isTest` also covers scripts that a check runs. */
export function weakeningsIn({ path, before, after }: TextChange, isTest: boolean): string[] {
  if (before === null) return isTest && after !== null ? compareCounts(path, '', after) : [];
  if (PACKAGE_FILE.test(path)) return weakenedScripts(testScriptsIn(before), testScriptsIn(after ?? ''));
  if (RECIPE_FILE.test(path)) return weakenedScripts(testRecipesIn(before), testRecipesIn(after ?? ''));
  if (RUNNER_SETTINGS.test(path))
    return count(after ?? '', EXCLUSION) > count(before, EXCLUSION) ? ['leaves more tests out'] : [];

  const testsIn = (text: string) => (isTest ? text : inlineTestsIn(path, text));
  if (after === null) return testsIn(before).trim() === '' ? [] : ['was deleted'];
  return compareCounts(path, testsIn(before), testsIn(after));
}

/** Rust keeps its unit tests at the end of the file that they test. */
function inlineTestsIn(path: string, text: string): string {
  return path.endsWith('.rs') ? text.split('#[cfg(test)]').slice(1).join('') : '';
}

function compareCounts(path: string, before: string, after: string): string[] {
  const [was, is] = [tally(before), tally(after)];
  const lostCommands = path.endsWith('.sh') && losesLines(before, after);

  return [
    is.cases < was.cases && `went from ${was.cases} tests to ${is.cases}`,
    is.assertions < was.assertions && `went from ${was.assertions} assertions to ${is.assertions}`,
    is.skips > was.skips && 'skips more than before',
    lostCommands && 'no longer runs all of its commands',
  ].filter((phrase) => phrase !== false);
}

function tally(text: string) {
  const code = withoutComments(text).replace(/^[ \t]*(?:import|from|using)\b.*$/gm, '');
  const assertions = count(code, ASSERTION) - count(code, TAUTOLOGY);
  return { cases: count(code, TEST_CASE), assertions, skips: count(code, SKIP) };
}

/** Only comments that start a line: further in, `/*` is as likely to be part of a glob. */
function withoutComments(text: string): string {
  return text.replace(/^[ \t]*\/\*[\s\S]*?(?:\*\/|(?![\s\S]))/gm, '').replace(/(?:^|[ \t])(?:\/\/|#(?![[!])).*$/gm, '');
}

function losesLines(before: string, after: string): boolean {
  const lines = (script: string) => withoutComments(script).split('\n');
  const kept = new Set(lines(after).map((line) => line.trim()));
  return lines(before).some((line) => line.trim() !== '' && !kept.has(line.trim()));
}

function weakenedScripts(before: Map<string, string>, after: Map<string, string>): string[] {
  return [...before].flatMap(([name, was]) => {
    const is = after.get(name) ?? '';
    const words = new Set(is.split(/\s+/));
    const keepsAll = was.split(/\s+/).every((word) => words.has(word));
    const ranNothing = /^echo\b[^&|;]*(?:&& exit \d+)?$/.test(was);

    if (ranNothing || (keepsAll && count(is, WEAKENING_SYNTAX) <= count(was, WEAKENING_SYNTAX))) return [];
    return `changed its "${name}" command to ${JSON.stringify(is.slice(0, 80))}`;
  });
}

function testScriptsIn(packageJson: string): Map<string, string> {
  try {
    const scripts = Object.entries(JSON.parse(packageJson.replace(/^\uFEFF/, '')).scripts ?? {});
    const checking = scripts.filter(([name]) => /test|check|e2e/.test(name));
    return new Map(checking.map(([name, command]) => [name, String(command).trim()]));
  } catch {
    return new Map();
  }
}

function testRecipesIn(makefile: string): Map<string, string> {
  const recipes = makefile.replaceAll('\r\n', '\n').matchAll(/^((?:test|check)[\w-]*):(.*(?:\n[ \t].*)*)/gm);
  return new Map([...recipes].map(([, name = '', recipe = '']) => [name, recipe.trim()]));
}

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}
