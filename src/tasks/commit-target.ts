import type { Config } from '../config/config.ts';
import { loadConfig } from '../config/load.ts';
import { slugify } from '../contract/draft.ts';
import { readRefs } from '../git/clone.ts';
import { askGit, tryGit } from '../git/git.ts';
import { configFoldersOf, locate } from '../git/locate.ts';
import { requireIdleTree } from '../git/operation.ts';
import { type Destination, findDestination } from '../git/pull-request.ts';
import { readBranch, readHead, requireWorkingGit } from '../git/repository.ts';
import type { SupervisedGit } from '../git/supervised-git.ts';
import { machineError, refusal, usageError } from '../system/errors.ts';
import { LONGEST_NAME_BYTES } from '../system/paths.ts';
import { oneLine, shellWord } from '../system/text.ts';

export interface CommitOptions {
  /** Commit the task's change on the branch that is checked out. */
  commit?: boolean | undefined;
  /** Commit it on this new branch instead, and leave the checkout alone. */
  branch?: string | undefined;
  /** Commit it on a new branch, push that, and open a pull request. */
  pr?: boolean | undefined;
  /** The commit's message, instead of one made from the task. */
  message?: string | undefined;
}

export const wantsNewBranch = ({ branch, pr }: CommitOptions): boolean => pr === true || branch !== undefined;
export const wantsCommit = (options: CommitOptions): boolean => options.commit === true || wantsNewBranch(options);

/** The flags of `accept` that ask for this commit. */
export function commitFlagsOf({ branch, pr }: CommitOptions): string {
  return [branch === undefined ? [] : `--branch ${shellWord(branch)}`, pr ? '--pr' : []].flat().join(' ') || '--commit';
}

/** The user's repository, as it is when a commit is asked for. */
export interface CommitTarget {
  git: SupervisedGit;
  config: Config;
  head: string;
  /** Null when HEAD is detached. */
  checkedOut: string | null;
  /** Only for a pull request. */
  destination: Destination | undefined;
}

/** Throws whatever is known to stand in the way of the commit or pull request that `options` ask for. It changes nothing. */
export async function checkCanDeliver(folder: string, options: CommitOptions): Promise<void> {
  if (wantsCommit(options)) await findCommitTarget(folder, options);
}

export async function findCommitTarget(
  folder: string,
  options: CommitOptions,
  signal?: AbortSignal,
): Promise<CommitTarget> {
  await requireWorkingGit(folder);
  const { tree, git: folders } = locate(folder);
  const head = folders && (await readHead(tree));
  if (folders === null) {
    const hint = 'Leave out --commit, --branch and --pr. Or run `git init`, and commit the old code first.';
    throw usageError('NO_REPOSITORY', `${tree} is not in a git repository, so nothing can be committed.`, hint);
  }
  if (head === null) {
    const message = "This branch has no commit yet, so no commit could hold the task's change alone.";
    throw refusal('NO_BASE', message, 'Commit the old code first, and repeat the command.');
  }
  if (options.branch !== undefined) await refuseInvalidName(tree, options.branch);
  if (options.message?.trim() === '') throw usageError('USAGE', 'The message is empty.', 'Give one, or leave it out.');

  await requireIdleTree(tree);
  const checkedOut = await readBranch(tree);
  if (checkedOut === null && !wantsNewBranch(options)) {
    const hint = 'Switch to a branch, or name a new one with --branch <name>.';
    throw refusal('DETACHED_HEAD', 'HEAD is detached, so the commit would be on no branch.', hint);
  }
  for (const role of ['AUTHOR', 'COMMITTER']) {
    if ((await tryGit(['var', `GIT_${role}_IDENT`], { cwd: tree })) !== null) continue;
    const hint = 'Set `git config --global user.name "<name>"` and `user.email`, and repeat the command.';
    throw machineError('NO_GIT_IDENTITY', 'Git does not know who you are, so it cannot commit.', hint);
  }

  const { config } = loadConfig(configFoldersOf(folder));
  const git = { cwd: tree, timeoutSeconds: config.pipeline.gitTimeoutSeconds, signal };
  return {
    git,
    config,
    head,
    checkedOut,
    destination: options.pr ? await findDestination(checkedOut, git) : undefined,
  };
}

async function refuseInvalidName(cwd: string, name: string): Promise<void> {
  const fits = name.split('/').every((part) => Buffer.byteLength(`${part}.lock`) <= LONGEST_NAME_BYTES);
  const isValid = fits && (await askGit(['check-ref-format', `refs/heads/${name}`], { cwd })) !== null;
  if (isValid && !/^(-|refs\/|(HEAD|@)$)/.test(name)) return;
  throw usageError('BRANCH_INVALID', `"${oneLine(name)}" cannot be the name of a git branch.`, 'Choose a simpler one.');
}

/** The name that was asked for, or else a free one from the title. It must be new here, and where it is to be pushed. */
export async function newBranchName({ git, destination }: CommitTarget, asked: string | undefined, title: string) {
  const local = [...(await readRefs(git.cwd)).keys()].flatMap((ref) => /^refs\/heads\/(.+)/.exec(ref)?.[1] ?? []);
  const taken = [...local, ...(destination?.takenNames ?? [])];
  // Git cannot have both `fix` and `fix/sum`.
  const inTheWayOf = (name: string) =>
    taken.find((other) => `${other}/`.startsWith(`${name}/`) || name.startsWith(`${other}/`));

  if (asked !== undefined) {
    const other = inTheWayOf(asked);
    if (other === undefined) return asked;
    const where = local.includes(other) ? '' : ` on ${destination?.pushRemote}`;
    const hint = 'Name a new one with --branch <name>. To commit on the branch that is checked out, use --commit.';
    throw refusal('BRANCH_EXISTS', `There is a branch ${other}${where} already.`, hint);
  }

  let name = slugify(title);
  for (let number = 2; inTheWayOf(name) !== undefined; number++) name = `${slugify(title)}-${number}`;
  return name;
}
