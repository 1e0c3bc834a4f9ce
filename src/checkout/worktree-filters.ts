import { askGit } from '../git/git.ts';
import { unique } from '../system/collections.ts';
import { refusal } from '../system/errors.ts';
import { readOwnJson, writeAtomically } from '../system/files.ts';
import { recordPath } from '../system/worktree-folders.ts';

/* Files that a git filter has checked out must be committed through it too. Without git-crypt's, they would be plain text. */

const recordOf = (tree: string) => recordPath(tree, 'filters.json');

async function readFilters(cwd: string): Promise<string[]> {
  const keys = await askGit(['config', '--name-only', '--get-regexp', '^filter\\..+\\.(clean|process)$'], { cwd });
  return unique(keys?.match(/(?<=^filter\.).+(?=\.\w+$)/gm) ?? []);
}

/** For a worktree whose files are about to be checked out. */
export async function recordFilters(tree: string): Promise<void> {
  writeAtomically(recordOf(tree), JSON.stringify(await readFilters(tree)), { durable: false });
}

export async function refuseLostFilter(tree: string, repository: string): Promise<void> {
  const recorded = readOwnJson<string[]>(recordOf(tree)) ?? [];
  const present = recorded.length === 0 ? [] : await readFilters(repository);

  for (const name of recorded.filter((filter) => !present.includes(filter))) {
    if (!(await askGit(['--no-literal-pathspecs', 'ls-files', '--', `:(attr:filter=${name})`], { cwd: tree })))
      continue;
    throw refusal(
      'FILTER_MISSING',
      `The files in ${tree} were checked out through git's filter "${name}", which ${repository} no longer has.`,
      'Set it up there again, as `git-crypt unlock` does for git-crypt, and repeat the command.',
    );
  }
}
