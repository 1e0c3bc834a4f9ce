import { plural } from '../system/text.ts';
import type { Finding, Proving } from './findings.ts';
import { PROJECT_FILE } from './roles/file-names.ts';
import { isRunnerFile, type SortedFile } from './sort-work.ts';
import { checkKey, hasFailed } from './work.ts';

/** What was proved, in one sentence: "2 failing tests now pass; 41 still pass; no test was changed". */
export function summarize(proving: Proving, findings: Finding[], signCount: number): string {
  const { sorted, comparison } = proving;
  const oldFailing = findings.find(({ oldTestsFailing }) => oldTestsFailing)?.oldTestsFailing;
  const codes = new Set(findings.map(({ hold }) => hold?.code));

  const parts = [
    ...(comparison.counts === null ? aboutExitCodes(proving) : aboutTests(proving, oldFailing ?? [])),
    aboutFiles(sorted.tests),
    oldFailing &&
      `${oldFailing.length === 0 ? 'the old tests fail' : plural(oldFailing.length, 'old test fails', 'old tests fail')} on the new code`,
    ...findings.map(({ shown }) => shown),
    signCount > 0 && `${plural(signCount, 'added line')} may know the test`,
    codes.has('UNPROVED') && 'the runs cannot tell whether the work is done',
  ];
  const sentence = parts.filter(Boolean).join('; ');
  return sentence.charAt(0).toUpperCase() + sentence.slice(1);
}

function aboutFiles(files: SortedFile[]): string {
  if (files.length === 0) return 'no test was changed';

  const isSetting = (file: SortedFile) => file.role === 'build' || isRunnerFile(file) || PROJECT_FILE.test(file.path);
  const settings = files.filter(isSetting).length;
  const kind = settings === 0 ? 'test' : settings === files.length ? 'runner' : 'test or runner';
  return `${plural(files.length, `${kind} file was`, `${kind} files were`)} changed`;
}

function aboutExitCodes({ checked, baseline }: Proving): string[] {
  const failedBefore = checked.some(({ check }) => baseline.get(checkKey(check))?.failure);
  if (checked.some(hasFailed)) return [failedBefore ? 'the checks fail, as they did before' : 'the checks fail'];
  if (failedBefore) return ['the checks failed before and now pass'];

  const hasBaseline = checked.length > 0 && checked.every(({ check }) => baseline.has(checkKey(check)));
  return [hasBaseline ? 'the checks passed before and still pass' : 'the checks pass'];
}

function aboutTests({ comparison, checked }: Proving, oldFailing: string[]): (string | false)[] {
  const { before, now } = comparison.counts ?? { before: { ran: 0, passed: 0 }, now: { ran: 0, passed: 0 } };
  const failing = now.ran - now.passed;
  const fixed = comparison.fixed?.length ?? Math.max(0, before.ran - before.passed - failing);
  const bent = comparison.fixed?.filter((name) => oldFailing.includes(name)).length ?? 0;
  const broken = comparison.broken?.length ?? 0;
  const missing = comparison.missing?.length ?? Math.max(0, before.ran - now.ran);
  const stillPass = Math.max(
    0,
    Math.min(before.passed - broken - (missing - comparison.missingFailures.length), now.passed - fixed),
  );
  const added = Math.max(0, now.passed - fixed - stillPass);
  // An old test that fails is mentioned as such.
  const gone = missing - (comparison.missing?.filter((name) => oldFailing.includes(name)).length ?? 0);
  const stillFail = comparison.stillFailing.length;
  // With counts alone, a test that fails now may be one that failed before.
  const mayStillFail = comparison.broken === null ? Math.min(failing, before.ran - before.passed) : 0;
  const newlyFailing = failing - Math.max(stillFail, mayStillFail);
  const isFirst = fixed - bent === 0 && added === 0;

  return [
    fixed > bent && plural(fixed - bent, 'failing test now passes', 'failing tests now pass'),
    added > 0 && plural(added, 'more test passes', 'more tests pass'),
    stillPass > 0 &&
      (isFirst
        ? plural(stillPass, 'test still passes', 'tests still pass')
        : plural(stillPass, 'still passes', 'still pass')),
    newlyFailing > 0 && plural(newlyFailing, 'test fails that did not before', 'tests fail that did not before'),
    stillFail > 0 && plural(stillFail, 'test fails as it did before', 'tests fail as they did before'),
    mayStillFail > stillFail &&
      `${plural(mayStillFail - stillFail, 'test fails', 'tests fail')}, as ${mayStillFail - stillFail} did before`,
    gone > 0 && plural(gone, 'test no longer runs', 'tests no longer run'),
    now.ran === 0 && 'no test ran',
    failing === 0 && checked.some(hasFailed) && 'a check fails',
  ];
}
