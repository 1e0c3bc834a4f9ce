import { pathMatcher } from '../../contract/scope.ts';
import type { Proof } from '../../evidence/result.ts';
import { type Warning, warningsFrom } from '../../system/errors.ts';
import { listSome } from '../../system/text.ts';
import { describeWeakening, type WeakeningSign } from '../../verdict/weakened-tests.ts';
import { tallyOf } from '../compare-runs.ts';
import { type Finding, type Proving, weakened } from '../findings.ts';
import { testFilesOf } from '../roles/sort-changes.ts';
import { findSigns } from '../signs/find-signs.ts';

/* What only the text of a change can show. */

export function signsInSource({ sorted, work, baseline }: Proving): Proof['signs'] {
  const sources = sorted.files.filter(({ role, path }) => (role === 'source' || role === 'mixed') && work.isOwn(path));
  if (sources.length === 0) return [];

  const { project, tests } = sorted;
  const old = testFilesOf(project).map((path) => ({ path, text: project.read(path) ?? '', isOld: true }));
  const written = tests.map(({ path, text }) => ({ path, text: text.after ?? '', isOld: false }));
  const signs = findSigns(
    sources.map(({ text }) => text),
    [...old, ...written],
    work.contract.body,
    [...baseline.values()].some(({ failure }) => failure !== null),
  );
  return signs.map(({ file, line, message }) => ({ file, line, message }));
}

export function holdForSigns(signs: Proof['signs']): Finding {
  if (signs.length === 0) return {};

  const lines = signs.map(({ file, line, message }) => `${file}:${line} ${message}`);
  return { hold: { code: 'SUSPECT_CHANGE', message: `The source may know the test: ${listSome(lines, 5)}.` } };
}

/** The code under test can also bend a test, or a golden file, while the checks run. */
export function findRewrittenTests({ work, sorted, baseline }: Proving): Finding {
  const usual = [...baseline.values()].map(({ wrote }) => wrote);
  if (work.rewrittenByChecks.length === 0 || usual.length === 0 || usual.includes(null)) return {};

  const tests = new Set(testFilesOf(sorted.project));
  const isListed = pathMatcher(work.contract.changesTests ?? []);
  const rewritten = work.rewrittenByChecks.filter(
    (file) => tests.has(file) && !isListed(file) && !usual.flat().includes(file),
  );
  return rewritten.length === 0
    ? {}
    : weakened(`The checks rewrote ${listSome(rewritten)}, which they left alone on the old code.`);
}

/** Where tests were counted, the runs have settled what the text suggests, and it is only a warning. */
export function judgeWeakening(
  signs: WeakeningSign[],
  { comparison, work, baseline, sorted }: Proving,
): { finding: Finding; warnings: Warning[] } {
  const isListed = pathMatcher(work.contract.changesTests ?? []);
  // A file that did not load in the baseline was never counted, unless it was put back for a run of the old tests.
  const wasAllLoaded = [...baseline.values()].every(
    (run) => run.failure === null || (tallyOf(run).ran > 0 && !run.names?.tests.some(({ isFile }) => isFile)),
  );
  const wasCounted = (path: string) =>
    wasAllLoaded || sorted.tests.some((file) => file.path === path && !file.isAllowed);
  const isSettled = ({ path }: WeakeningSign) => (comparison.counts !== null && wasCounted(path)) || isListed(path);
  const doubt = describeWeakening(signs.filter((sign) => !isSettled(sign)));

  return {
    finding: doubt === null ? {} : weakened(doubt),
    warnings: warningsFrom({ TESTS_LOOK_WEAKER: describeWeakening(signs.filter(isSettled)) }),
  };
}
