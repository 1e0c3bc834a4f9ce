import path from 'node:path';
import { lstatIfPresent } from '../snapshot/walk.ts';
import { encodeName, splitRecords } from '../system/file-names.ts';
import { git } from './git.ts';

/** What git notes on an index entry beside its content. A sparse checkout is made of `skip-worktree` flags. */
export type IndexFlag = 'intent-to-add' | 'assume-unchanged' | 'skip-worktree';

/** The entries that have any flag, by their path from the folder that was asked about. */
export type IndexFlags = [path: string, flags: IndexFlag[]][];

/** `git add --intent-to-add` makes an entry with no content, so without one of those the question is spared. */
export async function readIndexFlags(cwd: string, hasEmptyEntry = true): Promise<IndexFlags> {
  const announce = ['diff-files', '--ita-invisible-in-index', '--diff-filter=A', '--relative', '--name-only', '-z'];
  const [tagged, announced] = await Promise.all([
    git(['ls-files', '-v', '-z'], { cwd }).then(splitRecords),
    hasEmptyEntry ? git(announce, { cwd }).then(splitRecords) : [],
  ]);

  const flags = new Map<string, IndexFlag[]>(announced.map((file) => [file, ['intent-to-add']]));
  const add = (file: string, flag: IndexFlag) => flags.set(file, [...(flags.get(file) ?? []), flag]);
  for (const record of tagged) {
    if (/^[hs]/.test(record)) add(record.slice(2), 'assume-unchanged');
    if (/^[Ss]/.test(record)) add(record.slice(2), 'skip-worktree');
  }
  return [...flags];
}

/** Gives the entries below `cwd` these flags and no others. It comes after the files, since git looks at them. */
export async function setIndexFlags(cwd: string, wanted: IndexFlags): Promise<void> {
  const [current, tracked] = await Promise.all([
    readIndexFlags(cwd),
    git(['ls-files', '-z'], { cwd }).then((listing) => new Set(splitRecords(listing))),
  ]);
  const having = (flag: IndexFlag, list: IndexFlags) =>
    new Set(list.filter(([file, flags]) => flags.includes(flag) && tracked.has(file)).map(([file]) => file));
  const onlyIn = (one: IndexFlags, other: IndexFlags, flag: IndexFlag) => {
    const inOther = having(flag, other);
    return [...having(flag, one)].filter((file) => !inOther.has(file));
  };
  const apply = async (args: string[], files: string[]) => {
    if (files.length > 0) await git(args, { cwd, input: Buffer.concat(files.map((file) => encodeName(`${file}\0`))) });
  };

  const announced = onlyIn(wanted, current, 'intent-to-add').filter((file) => lstatIfPresent(path.join(cwd, file)));
  await apply(['update-index', '--force-remove', '-z', '--stdin'], announced);
  await apply(
    ['--literal-pathspecs', 'add', '--intent-to-add', '--force', '--pathspec-from-file=-', '--pathspec-file-nul'],
    announced,
  );

  for (const flag of ['assume-unchanged', 'skip-worktree'] as const) {
    await apply(['update-index', `--no-${flag}`, '-z', '--stdin'], onlyIn(current, wanted, flag));
    await apply(['update-index', `--${flag}`, '-z', '--stdin'], onlyIn(wanted, current, flag));
  }
}
