import type { TextChange } from '../text-change.ts';
import { applyRules } from './rule.ts';
import { DETECTS_TEST, PATCHES_RUNNER, SKIPS_TEST } from './runner-rules.ts';
import { type Finding, readSource, type SourceFile } from './source-file.ts';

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

/** Signs that the changed source knows the tests. What was there before, or was only moved, is no sign. */
export function findSigns(sources: TextChange[], _tests: TestText[]): Sign[] {
  const find = (file: SourceFile): Finding[] => [
    ...applyRules(file, 'patches-runner', PATCHES_RUNNER),
    ...applyRules(file, 'detects-test', DETECTS_TEST),
    ...applyRules(file, 'skips-test', SKIPS_TEST),
  ];
  const before = sources.flatMap(({ path, before }) => readSource(path, before) ?? []);
  const after = sources.flatMap(({ path, after }) => readSource(path, after) ?? []);
  const known = new Set(before.flatMap(find).map(({ key }) => key));
  return after.flatMap((file) =>
    find(file)
      .filter(({ key }) => !known.has(key))
      .map(({ line, kind, message }) => ({ file: file.path, line, kind, message })),
  );
}
