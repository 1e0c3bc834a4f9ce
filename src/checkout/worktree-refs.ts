import { replaceTip } from '../git/branch.ts';
import { fetchCommits, readRefs } from '../git/clone.ts';
import { git, gitText, tryGit } from '../git/git.ts';
import { isAncestor } from '../git/history.ts';
import { isBranchInUse, requireIdleTree } from '../git/operation.ts';
import { readBranch, readHead, resolveCommit } from '../git/repository.ts';
import { messageOf, refusal } from '../system/errors.ts';
import { readOwnJson, writeAtomically } from '../system/files.ts';
import { shellWord } from '../system/text.ts';
import { recordPath } from '../system/worktree-folders.ts';

/*
 * A worktree has copies of the user's refs. A record holds the commit at which the two last agreed on each, and so tells
 * which side has moved a ref since. `own` is the worktree's side, and `users` the user's.
 */

interface Repositories {
  /** The worktree's root, and the user's. */
  tree: string;
  repository: string;
}

type Refs = Map<string, string>;

const recordOf = (tree: string) => recordPath(tree, 'refs.json');
const readAgreed = (tree: string): Refs => new Map(readOwnJson<[string, string][]>(recordOf(tree)));
const saveAgreed = (tree: string, refs: Refs) => writeAtomically(recordOf(tree), JSON.stringify([...refs]));

/** For a repository that has just been cloned. */
export async function recordRefs(tree: string): Promise<void> {
  saveAgreed(tree, await readRefs(tree));
}

/** Unless it is `synced`, the user's repository still lacks the worktree's commits. */
export type BranchSync = 'synced' | 'checked-out-by-user' | 'missing-in-worktree';

/** See `Worktree.syncBranch`. */
export async function syncBranch(repositories: Repositories, branch: string): Promise<BranchSync> {
  const { tree, repository } = repositories;
  const ref = `refs/heads/${branch}`;
  const [own, users] = await Promise.all([readRefs(tree), readRefs(repository)]);
  const agreed = readAgreed(tree);
  const hasFollowed = await followOtherRefs(tree, ref, { own, users, agreed });
  if (hasFollowed) saveAgreed(tree, agreed);

  const ownTip = own.get(ref);
  if (ownTip === undefined) return 'missing-in-worktree';

  const tip = await bringTogether(repositories, branch, {
    own: ownTip,
    users: users.get(ref),
    agreed: agreed.get(ref),
  });
  if (tip === null) return 'checked-out-by-user';
  if (tip !== agreed.get(ref)) saveAgreed(tree, agreed.set(ref, tip));
  return 'synced';
}

interface Tips {
  own: string;
  users: string | undefined;
  agreed: string | undefined;
}

/** Returns the commit at which the branch now is in both. Null if it cannot be published, since the user has it checked out. */
async function bringTogether(repositories: Repositories, branch: string, { own, users, agreed }: Tips) {
  const { tree, repository } = repositories;
  if (own === users) return own;

  if (users === undefined || users === agreed || (own !== agreed && (await isAncestor(tree, users, own)))) {
    await fetchCommits(repository, tree, [own]);
    if (await isBranchInUse(repository, branch)) return null;
    await git(['update-ref', '-m', 'agentctl: publish', `refs/heads/${branch}`, own, users ?? ''], {
      cwd: repository,
    });
    return own;
  }

  const hint = `Combine the two with \`git -C ${shellWord(tree)} merge ${users}\`, and go on. No work is lost.`;
  if (own !== agreed && !(await isAncestor(tree, own, users)))
    throw refusal('BRANCH_DIVERGED', `${branch} has different new commits in ${repository} and in ${tree}.`, hint);

  await requireIdleTree(tree);
  await replaceTip(tree, branch, own, users).catch((error) => {
    const cause = `${branch} has moved in ${repository}, and its worktree cannot follow: ${messageOf(error)}`;
    throw refusal('BRANCH_DIVERGED', cause, `Commit the edits in the worktree. ${hint}`);
  });
  return users;
}

/** Moves the copies that nobody has moved or checked out here, and notes that in `agreed`. Says whether it moved any. */
async function followOtherRefs(tree: string, synced: string, refs: Record<'own' | 'users' | 'agreed', Refs>) {
  const { own, users, agreed } = refs;
  // After a kill, a copy may have been moved and not recorded.
  const isCopy = (ref: string) => own.get(ref) === agreed.get(ref) || own.get(ref) === users.get(ref);
  const moved = [...new Set([...users.keys(), ...agreed.keys()])].filter(
    (ref) => ref !== synced && isCopy(ref) && users.get(ref) !== agreed.get(ref),
  );
  if (moved.length === 0) return false;

  const checkedOut = `refs/heads/${await readBranch(tree)}`;
  const due = moved.filter((ref) => ref !== checkedOut);
  const input = due.map((ref) => (users.has(ref) ? `update ${ref} ${users.get(ref)}\n` : `delete ${ref}\n`)).join('');
  // The user's hooks have seen these updates already. A copy that stays behind does no harm.
  const update = ['-c', 'core.hooksPath=/dev/null', 'update-ref', '--no-deref', '--stdin'];
  if ((await tryGit(update, { cwd: tree, input })) === null) return false;

  for (const ref of due) {
    const commit = users.get(ref);
    if (commit === undefined) agreed.delete(ref);
    else agreed.set(ref, commit);
  }
  return true;
}

/** Whether the user has moved the branch in their repository, and the worktree has not followed yet. */
export async function hasMovedInRepository({ tree, repository }: Repositories, branch: string): Promise<boolean> {
  const ref = `refs/heads/${branch}`;
  const users = await resolveCommit(repository, ref);
  return users !== null && users !== readAgreed(tree).get(ref) && users !== (await resolveCommit(tree, ref));
}

/** The branches, tags and notes that were made in the worktree, and whatever else holds a commit that the user lacks. */
export async function refsOnlyInWorktree(tree: string): Promise<{ name: string; commit: string }[]> {
  const agreed = readAgreed(tree);
  const changed = [...(await readRefs(tree, 'refs/notes'))]
    .filter(([ref, commit]) => agreed.get(ref) !== commit && !ref.startsWith('refs/remotes/'))
    .map(([ref, commit]) => ({ name: ref.slice('refs/'.length), commit, isNew: !agreed.has(ref) }));
  const stashes = (await gitText(['stash', 'list', '--format=%H'], { cwd: tree })).split('\n').filter(Boolean);
  const detached = (await readBranch(tree)) === null ? await readHead(tree) : null;

  const found: { name: string; commit: string }[] = changed.filter(({ isNew }) => isNew);
  for (const tip of [
    ...changed.filter(({ isNew }) => !isNew),
    ...stashes.map((commit, index) => ({ name: `stash-${index}`, commit })),
    ...(detached === null ? [] : [{ name: 'detached', commit: detached }]),
  ]) {
    const own = await gitText(['rev-list', '-1', tip.commit, '--not', '--alternate-refs', '--'], { cwd: tree });
    if (own !== '') found.push(tip);
  }
  return found;
}
