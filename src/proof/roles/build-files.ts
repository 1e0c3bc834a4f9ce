import { normalizeText } from '../../system/decode.ts';
import type { TextChange } from '../text-change.ts';

/** A build file is weakened if one of these occurs more often than before. */
const ADDED_SIGNS: [phrase: string, sign: RegExp][] = [
  ['inverts the result of a test', /\bWILL_FAIL\b|\bshould_fail\b|\bXFAIL_TESTS\b|^\t@?! /gm],
  [
    'ignores failures',
    /testFailureIgnore(?!>false)|ignoreFailures(?! ?= ?false)|ContinueOnError|PASS_REGULAR_EXPRESSION|passWithNoTests|dangerouslyIgnoreUnhandledErrors|^\.IGNORE\b|^\.?SHELL(?:FLAGS)? ?:?=|^MAKEFLAGS.{0,40}[ =]-?[in]\b|\bnoCheck\b/gm,
  ],
  [
    'skips tests',
    /skip(?:Tests|ITs|Exec)(?!>false)|maven\.test\.skip(?!>false)|<skip>true|\bDISABLED\b|SKIP_(?:RETURN_CODE|REGULAR_EXPRESSION)|\benabled ?= ?false|\bonlyIf\b|<IsTestProject>false|\bif ?\((?:FALSE|OFF|0)\)|option ?\(\w{0,40}TEST\w{0,40} .{0,200}\bOFF\)|set ?\(\w{0,40}TEST\w{0,40} (?:OFF|FALSE|0)\b/g,
  ],
  [
    'leaves tests out',
    /<(?:exclude|excludedGroups|groups|test|VSTestTestCaseFilter)>|<include>.{0,200}Test|\b(?:exclude|include)(?:Tags|TestsMatching|Categories|Engines)\b|\bexclude\b.{0,200}(?:[Tt]est|[Ss]pec)|<Compile Remove=|\bEXCLUDE REGEX\b|filter-out.{0,200}test|--(?:ignore|deselect|skip|gtest_filter|test-(?:name|skip)-pattern|exclude-regex)\b|\bctest\b.{0,200} -[ER] |\bpytest\b.{0,200} -[km] |\btest\b.{0,200} -(?:run|skip|short)\b|testNamePattern/g,
  ],
  [
    'turns assertions off',
    /(?<!-U ?)NDEBUG\b|-D ?(?:assert|main|exit|abort)\b|enableAssertions(?:>| ?= ?)false| -da\b|python3? -O/g,
  ],
  [
    'loads other code before the tests',
    /\bsetupFiles\b|\bglobalSetup\b|-javaagent| -include \S{1,200}\.h\b|LD_PRELOAD|--wrap[=,]/g,
  ],
];

/** And if one of these occurs less often. */
const LOST_SIGNS: [phrase: string, sign: RegExp][] = [
  [
    'drops tests',
    /\b(?:add_test|\w{1,20}_discover_tests|enable_testing|add_subdirectory(?= ?\(\w{0,20}test)|cc_test|test) ?\(|\buseJUnitPlatform\b|<module>|Microsoft\.NET\.Test\.Sdk/gi,
  ],
  ['turns assertions off', / -(?:ea|enableassertions|UNDEBUG)\b|"strict": ?true/g],
];

const TEST_WORD = /test|spec(?!i)|check|verify|expected|golden/i;
const TEST_RULE = /^[\w-]{0,40}(?:test|check|verify)[\w-]{0,40}:(?!=).*(?:\n+[\t ].*)*/gim;
const HIDES_FAILURE = /^[\t ]+@?-|\|\| ?(?:true|:|echo|exit 0)|; ?(?:true|exit 0)|\| ?(?:tee|cat|tail)\b/gm;

/** A phrase if the change drops, excludes, inverts or ignores tests. Null if it only adds sources, dependencies or tests. */
export function weakensBuildFile(change: TextChange): string | null {
  const [before = '', after = ''] = [change.before, change.after].map((text) => withoutComments(text ?? ''));
  const growth = (sign: RegExp, part = (text: string) => text) =>
    (part(after).match(sign)?.length ?? 0) - (part(before).match(sign)?.length ?? 0);

  const found = ADDED_SIGNS.find(([, sign]) => growth(sign) > 0) ?? LOST_SIGNS.find(([, sign]) => growth(sign) < 0);
  if (found !== undefined) return found[0];
  if (growth(HIDES_FAILURE, testRulesOf) > 0) return 'ignores failures';

  const [had, has] = [testsNamedIn(before), testsNamedIn(after)];
  // A wildcard that takes the place of a list may well match all of it.
  if (growth(/\bwildcard\b|\bGLOB|\bforeach\b/g) > 0) return null;
  const lost = [...had].find((name) => !has.has(name));
  return lost === undefined ? null : `no longer runs or names ${lost.slice(0, 80)}`;
}

function withoutComments(text: string): string {
  return normalizeText(text)
    .replace(/<!--[\s\S]*?(?:-->|$)/g, '')
    .replace(/^[ \t]*(?:#|\/\/).*$/gm, '')
    .replaceAll('\\\n', ' ');
}

function testRulesOf(text: string): string {
  return (text.match(TEST_RULE) ?? []).join('\n');
}

/** The words that name tests, the programs that test rules start, and the whole command of each `add_test`. */
function testsNamedIn(text: string): Set<string> {
  const withoutEchoes = text.replace(/^[\t ]+@?echo\b[^;&|\n]*/gm, '');
  const words = (withoutEchoes.match(/[\w./*-]+/g) ?? []).filter(
    (word) => TEST_WORD.test(word) && !/\d\.\d/.test(word),
  );
  const programs = [...testRulesOf(withoutEchoes).matchAll(/^[\t ]+@?(\S+)/gm)].map(([, program = '']) => program);
  const commands = [...text.matchAll(/\badd_test ?\([^()]{0,500}?COMMAND\s+([^\s()]+)/gi)].map(
    ([, program = '']) => `COMMAND ${program}`,
  );
  return new Set([...words, ...programs, ...commands]);
}
