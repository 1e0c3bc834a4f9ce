import type { ListOptions } from '../../flows/import/draft.ts';
import { importList } from '../../flows/import/import.ts';
import { displayPath } from '../../system/paths.ts';
import { shellWord } from '../../system/text.ts';
import type { CommonInput } from '../define.ts';
import { present, tell, warn } from '../output.ts';
import { importView } from '../views/import.ts';

interface Input extends CommonInput, ListOptions {
  path: string;
  dryRun?: boolean;
}

export async function run({ path, json, ...options }: Input): Promise<void> {
  const report = await importList(process.cwd(), path, options);
  present(json, report, importView);
  warn(report.warnings);
  if (json || report.dryRun || report.contracts.length === 0) return;

  const flags = [
    ...(options.format ? ['--format', options.format] : []),
    ...(options.tag ? ['--tag', options.tag] : []),
    ...(options.out ? ['--out', options.out] : []),
  ];
  const words = [displayPath(report.list), ...flags].map(shellWord).join(' ');
  tell(`Run them all with: agentctl pipeline add ${words} && agentctl pipeline run`);
}
