import path from 'node:path';
import { installsFor } from '../checkout/missing-packages.ts';
import { dependenciesOf, matchCopyPatterns } from '../checkout/provision.ts';
import type { Config } from '../config/config.ts';
import { isBelowAny } from '../snapshot/compare.ts';
import { isCache } from '../snapshot/special-files.ts';
import { takeSnapshot } from '../snapshot/take.ts';
import { unique } from '../system/collections.ts';
import { listSome } from '../system/text.ts';

/** What a new worktree of this working tree would get besides the project's files. Nothing is copied or run. */
export async function examineWorktree(tree: string, { copy, setup, ignore }: Config) {
  const snapshot = await takeSnapshot(tree, ignore);
  const dependencies = setup.length > 0 ? [] : dependenciesOf(snapshot);
  const { entries, unmatched } = matchCopyPatterns(tree, copy);
  const copied = new Set([...dependencies, ...entries]);

  const projects = unique(['.', ...dependencies.map((entry) => path.posix.dirname(entry))]);
  const installs = installsFor({ root: tree, repository: tree, projects }, process.env).map(({ command }) => command);
  const commands = (setup.length > 0 ? setup : installs).map((command) => `\`${command}\``);

  const ignored = [
    ...snapshot.lens.skippedFolders,
    ...snapshot.files.keys().filter((file) => snapshot.files.get(file)?.ignored),
  ];
  const leftOut = ignored.filter((entry) => !copied.has(entry) && !isBelowAny(copied, entry) && !isCache(entry)).sort();

  const detail = [
    `gets the project's files${copied.size > 0 ? ` and a copy of ${listSome([...copied], 5)}` : ''}`,
    commands.length > 0 && `runs ${listSome(commands)}`,
    leftOut.length > 0 && `lacks the ignored ${listSome(leftOut, 5)}`,
  ]
    .filter(Boolean)
    .join('; ');
  if (unmatched.length === 0) return { status: 'ok', detail } as const;
  return { status: 'warning', detail, hint: `Nothing matches \`copy\`: ${listSome(unmatched)}.` } as const;
}
