import { dependenciesOf, matchCopyPatterns } from '../checkout/provision.ts';
import { setupOf } from '../checkout/worktree-setup.ts';
import type { Config } from '../config/config.ts';
import { isBelowAny } from '../snapshot/compare.ts';
import { isCache } from '../snapshot/special-files.ts';
import { takeSnapshot } from '../snapshot/take.ts';
import { listSome } from '../system/text.ts';

/** What a new worktree of this working tree would get besides the project's files. Nothing is copied or run. */
export async function examineWorktree(tree: string, { copy, setup, ignore }: Config) {
  const snapshot = await takeSnapshot(tree, ignore);
  const dependencies = setup.length > 0 ? [] : dependenciesOf(snapshot);
  const { entries, unmatched } = matchCopyPatterns(tree, copy);
  const copied = new Set([...dependencies, ...entries]);

  const planned = setupOf({ tree, repository: tree, copies: { dependencies } }, setup, []);
  const commands = (planned.isRequired ? setup : planned.commands.map(({ command }) => command)).map(
    (command) => `\`${command}\``,
  );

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
