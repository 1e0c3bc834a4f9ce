import fs from 'node:fs';
import path from 'node:path';
import type { Check } from '../contract/contract.ts';
import { globIn } from '../contract/find.ts';
import { ifPresent } from '../system/files.ts';
import { isFile } from '../system/paths.ts';
import { oneLine } from '../system/text.ts';
import { RUNNERS } from './runners/index.ts';
import { failedTests } from './test-counts.ts';
import { addTestResults, type TestResults } from './test-results.ts';

/** Each report's path from the workspace root, with a stamp that changes whenever it is written. */
type ReportStamps = Map<string, string>;

export interface Reports {
  results: TestResults | null;
  /** Completes a sentence that starts with the command. */
  flaw: string | null;
}

/** Call it before the check runs, since a report left by an earlier run says nothing about this one. */
export async function watchReports(check: Check, root: string, commandLines: string[]) {
  const usual = RUNNERS.flatMap(({ reports }) => reports ?? []).filter(
    ({ command, buildFiles }) =>
      [check.command, ...commandLines].some((line) => command.test(line)) ||
      buildFiles.some((file) => isFile(path.join(root, check.cwd, file))),
  );
  const patterns = check.junit.length > 0 ? check.junit : usual.map(({ glob }) => glob);
  const before = await stampReports(patterns, root);
  const isQuiet = usual.some(({ quietCommand }) => commandLines.some((line) => quietCommand?.test(line)));

  /** `isCurrent` vouches for a report that the build tool saw no need to write again. */
  return async (isCurrent: (file: string) => boolean): Promise<Reports> => {
    const after = await stampReports(patterns, root);
    const files = [...after.keys()].filter((file) => before.get(file) !== after.get(file) || isCurrent(file)).sort();
    const reports = await readReports(files, root);

    // Some tests were perhaps up to date, so a count of the others would be too low.
    const isPartial = isQuiet && files.length < after.size && failedTests(reports.results?.counts ?? null) === 0;
    return isPartial && check.junit.length === 0 ? { ...reports, results: null } : reports;
  };
}

async function readReports(files: string[], root: string): Promise<Reports> {
  if (files.length === 0) return { results: null, flaw: null };

  const { readJunit } = await import('./junit.ts');
  const results: (TestResults | null)[] = [];
  let flaw: string | null = null;
  for (const file of files) {
    const report = readJunit(path.join(root, file), root);
    if ('results' in report) results.push(report.results);
    else flaw ??= `wrote a JUnit report, ${oneLine(file)}, that ${report.flaw}`;
  }
  return { results: addTestResults(results), flaw };
}

async function stampReports(patterns: string[], root: string): Promise<ReportStamps> {
  const stamps: ReportStamps = new Map();
  if (patterns.length === 0) return stamps;

  const { default: glob } = await import('fast-glob');
  const inFolders = patterns.map((folder) => path.posix.join(glob.escapePath(folder), '**/*.xml'));
  const matches = await globIn(root, [...patterns, ...inFolders], { onlyFiles: true });

  // An entry may also be a file's literal name, brackets and all.
  for (const file of [...patterns, ...matches]) {
    const stats = ifPresent(() => fs.statSync(path.join(root, file), { bigint: true }));
    if (stats?.isFile()) stamps.set(file, [stats.size, stats.mtimeNs, stats.ctimeNs, stats.ino].join());
  }
  return stamps;
}
