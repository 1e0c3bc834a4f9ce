import { usageError } from '../system/errors.ts';
import { oneLine, shellWord } from '../system/text.ts';
import { askGit, gitText } from './git.ts';
import { readHead, resolveCommit } from './repository.ts';

/** What a branch is compared with. */
export interface Base {
  /** The name under which git found it, such as `origin/main`. */
  base: string;
  /** The commit at which the branch left it. */
  mergeBase: string;
}

const USUAL_BASES = ['origin/HEAD', 'main', 'master', 'origin/main', 'origin/master'];

/** A shallow clone has one branch only, so `--unshallow` alone would not bring the base. */
const FETCH_HISTORY =
  'In GitHub Actions, give actions/checkout `fetch-depth: 0`. ' +
  "Elsewhere, run: git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'";

/** Finds where HEAD left the base that was `named`, else the one that its pull request is for, else the usual one. */
export async function findBase(cwd: string, named?: string, pullRequestBase?: string): Promise<Base> {
  const head = await readHead(cwd);
  if (head === null)
    throw usageError('NO_BASE', 'This branch has no commit yet.', 'Commit the old code first, and then change it.');

  const wanted = named || pullRequestBase;
  const spellings = named ? [named, `origin/${named}`] : wanted ? [`origin/${wanted}`, wanted] : USUAL_BASES;
  const found = await firstCommitOf(cwd, spellings);
  const mergeBase = found && (await askGit(['merge-base', found.commit, head], { cwd }));
  if (found && mergeBase) return { base: found.name, mergeBase };

  const name = oneLine(found?.name ?? (wanted || 'main or master'));
  if ((await gitText(['rev-parse', '--is-shallow-repository'], { cwd })) === 'true') {
    const message = `This clone is shallow, and lacks the commit at which the branch left ${name}.`;
    throw usageError('SHALLOW_CLONE', message, FETCH_HISTORY);
  }
  if (found) {
    const hint = 'Name the branch or commit that this one was started from. `git log --oneline` lists its commits.';
    throw usageError('UNRELATED_HISTORIES', `This branch and ${name} have no commit in common.`, hint);
  }
  throw usageError('NO_BASE', `There is no branch or commit ${name}, here or from origin.`, howToGet(wanted));
}

async function firstCommitOf(cwd: string, names: string[]): Promise<{ name: string; commit: string } | undefined> {
  for (const name of names) {
    const commit = await resolveCommit(cwd, name);
    if (commit !== null) return { name, commit };
  }
  return undefined;
}

function howToGet(wanted: string | undefined): string {
  if (!wanted) return 'Name the base as the first argument. `git branch --all` lists the branches.';

  const branch = oneLine(wanted).replace(/^origin\//, '');
  return `Check the name with \`git branch --all\`. If it was never fetched, run: git fetch origin ${shellWord(`${branch}:refs/remotes/origin/${branch}`)}`;
}
