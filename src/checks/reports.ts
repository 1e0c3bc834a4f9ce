import fs from 'node:fs';
import path from 'node:path';
import type { Check } from '../contract/contract.ts';
import { globIn } from '../contract/find.ts';
import { ifPresent } from '../system/files.ts';

/** Each report's path from the workspace root, with a stamp that changes whenever it is written. */
export type ReportStamps = Map<string, string>;

const USUAL_REPORTS: [command: RegExp, glob: string][] = [
  [/\bmvn[wd]?\b/, '**/target/{surefire,failsafe}-reports/TEST-*.xml'],
  [/\bgradlew?\b/, '**/build/test-results/**/TEST-*.xml'],
];

export async function stampReports(check: Check, root: string): Promise<ReportStamps> {
  const usual = USUAL_REPORTS.filter(([command]) => command.test(check.command)).map(([, glob]) => glob);
  const patterns = check.junit.length > 0 ? check.junit : usual;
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

/** A report left by an earlier run says nothing about this one. */
export function writtenBetween(before: ReportStamps, after: ReportStamps): string[] {
  return [...after.keys()].filter((file) => before.get(file) !== after.get(file)).sort();
}
