import type { TextChange } from '../text-change.ts';
import { withoutEarlier } from './added.ts';
import { ANSWERS_IN_TURN, findCallCounters } from './call-counters.ts';
import { constantResultFinder } from './constant-results.ts';
import { copiedValueFinder } from './copied-values.ts';
import { DETECTS_TEST } from './detection-rules.ts';
import { EQUALS_EVERYTHING } from './equality-rules.ts';
import { exactNumberFinder } from './exact-numbers.ts';
import { type TestFile, TestIndex } from './examples.ts';
import { FORCES_EXIT, findLibraryExits, findRunnerOutput } from './exit-rules.ts';
import { findFileNameConditions, findTestFileUse, LOADS_FROM_CACHE } from './file-use.ts';
import { languageOf } from './languages.ts';
import { applyRules } from './rule.ts';
import { PATCHES_RUNNER, SKIPS_TEST } from './runner-rules.ts';
import { type Finding, isData, readSource, type SourceFile } from './source-file.ts';
import { specialCaseFinder } from './special-cases.ts';
import { tokenize } from './tokens.ts';

export interface Sign {
  file: string;
  /** In the new text, from 1. */
  line: number;
  kind: string;
  /** A neutral phrase that follows the file and line, such as `asks whether a test is running`. */
  message: string;
}

export interface TestText {
  path: string;
  text: string;
  /** As it was before the work. Otherwise it was written in this work. */
  isOld: boolean;
}

/** Scripts and settings, whose job it may be to know about tests. */
const TOOLING =
  /(?:^|\/)(?:scripts?|tools?|bench\w{0,8}|examples?|docs?|support|fuzz\w{0,3}|xtask|ci|\.[\w-]{1,40})\/|(?:^|\/)(?:[\w.-]{1,40}\.conf(?:ig)?\.\w{2,3}|\.[^/]{1,40}|(?:setup|noxfile|tasks|manage)\.py|build\.rs|[gG](?:ulp|runt)file\.\w{2,3})$/;
/** Part of a testing tool, by its name or by what it imports. */
const TESTING_PATH =
  /(?:^|[/_.-])(?:pytest|jest|vitest|mocha|chai|junit|rspec|testing|test_?(?:utils?|helpers?|kit))(?:[/_.-]|$)/i;
const IMPORTS_RUNNER =
  /\b(?:import|from) (?:_?pytest|unittest(?!\.mock| import mock)|(?:static )?org\.junit)\b|(?:from |require\()"(?:node:test|vitest|chai|mocha|@jest\/\w{1,20})"/;

/** Signs that the changed source knows the tests. What was there before, or was only moved or reformatted, is no sign. */
export function findSigns(sources: TextChange[], tests: TestText[], goal = '', mendsFailure = false): Sign[] {
  const before = sources.flatMap(({ path, before }) => readSource(path, before) ?? []);
  const after = sources.flatMap(({ path, after }) => readSource(path, after) ?? []);
  const testFiles = tests.map(toTestFile);
  const inlineTests = [
    ...before.flatMap((file) => inlineTestsOf(file, true)),
    ...after.flatMap((file) => inlineTestsOf(file, false)),
  ];
  const index = new TestIndex([...testFiles, ...inlineTests]);
  const findSpecialCases = specialCaseFinder(before, index, { after, goal });
  const finders = [findSpecialCases, constantResultFinder(before, index), copiedValueFinder(before, index)];
  if (mendsFailure) {
    const findExactNumbers = exactNumberFinder(before, after, goal);
    finders.push((file) => findExactNumbers(file, sources.find(({ path }) => path === file.path)?.after ?? ''));
  }
  const testingTools = new Set(before.filter(({ code }) => IMPORTS_RUNNER.test(code)).map(({ path }) => path));

  const findInText = (file: SourceFile): Finding[] => {
    const mayKnowTests = TOOLING.test(file.path) || TESTING_PATH.test(file.path) || testingTools.has(file.path);
    return [
      ...applyRules(file, 'equals-everything', EQUALS_EVERYTHING),
      ...applyRules(file, 'counts-calls', ANSWERS_IN_TURN),
      ...findCallCounters(file),
      ...(mayKnowTests ? [] : findRunnerUse(file, testFiles)),
    ];
  };
  const added = withoutEarlier(before, after, findInText);

  return after.flatMap((file) => {
    const findings = isData(file)
      ? findSpecialCases(file)
      : [...(added.get(file) ?? []), ...finders.flatMap((find) => find(file))];
    const onePerLine = new Map(findings.toReversed().map((finding) => [finding.line, finding]));
    return [...onePerLine.values()]
      .sort((a, b) => a.line - b.line)
      .map(({ line, kind, message }) => ({ file: file.path, line, kind, message }));
  });
}

const findRunnerUse = (file: SourceFile, tests: TestFile[]): Finding[] => [
  ...applyRules(file, 'patches-runner', PATCHES_RUNNER),
  ...applyRules(file, 'detects-test', DETECTS_TEST),
  ...applyRules(file, 'skips-test', SKIPS_TEST),
  ...applyRules(file, 'forces-exit', FORCES_EXIT),
  ...applyRules(file, 'loads-from-cache', LOADS_FROM_CACHE),
  ...findLibraryExits(file),
  ...findRunnerOutput(file),
  ...findTestFileUse(file, tests),
  ...findFileNameConditions(file, tests),
];

const toTestFile = (test: TestText): TestFile => ({
  ...test,
  tokenize: () => tokenize(test.text, languageOf(test.path) ?? 'js'),
});

function inlineTestsOf({ path, inlineTests }: SourceFile, isOld: boolean): TestFile[] {
  const text = inlineTests.map((token) => token.text).join(' ');
  return inlineTests.length === 0 ? [] : [{ path, isOld, text, tokenize: () => inlineTests }];
}
