import { createRef, currentBranch, tipOf } from '../git/branch.ts';
import { hasLostItsCommit } from '../git/clone.ts';
import { ignoredPaths, treeWith } from '../git/commit.ts';
import { isAncestor } from '../git/history.ts';
import { commitTreeUnsigned } from '../git/merge.ts';
import { operationUnderWay } from '../git/operation.ts';
import { readHead } from '../git/repository.ts';
import { isWorktree } from '../git/worktrees.ts';
import { isEnvFile, isLeadFile } from '../snapshot/special-files.ts';
import type { Warning } from '../system/errors.ts';
import { listSome } from '../system/text.ts';
import { filesWorthKeeping, isOnlyCopy, type KeptFrom, keepFiles, moveOut } from './kept-files.ts';
import {
  contentOf,
  copiedMatcher,
  hashesAfter,
  repositoriesWithOwnWork,
  scaffoldedAmong,
  sortUncommitted,
  type UsedWorktree,
  writtenBy,
} from './uncommitted.ts';
import { refsOnlyInWorktree } from './worktree-refs.ts';

/* Nobody's work is lost with a worktree. Commits and edits are kept under a ref, and other files in a folder outside it. */

export interface OwnedWorktree extends UsedWorktree, KeptFrom {
  /** Whose it is: an id for the names of refs and folders, and a label for messages. */
  owner: { id: string; label: string };
}

/** Removes the worktree if one of these branches holds all of its work: it has been `mergedInto` one, or is still `on` one. */
export async function removeIfNothingIsLost(
  worktree: OwnedWorktree,
  branches: { mergedInto: string; on: string | undefined },
  mostSpareBytes: number,
): Promise<{ isGone: boolean; warnings: Warning[] }> {
  const { checkout, owner } = worktree;
  const { root } = checkout;
  if (!isWorktree(root)) return { isGone: true, warnings: [] };
  const kept = (message: string) => ({ isGone: false, warnings: [{ code: 'WORKTREE_KEPT', message }] });

  if (await hasLostItsCommit(root)) return kept(`${root} is kept: git no longer has the commit that it was on.`);

  const { edits, nested } = await sortUncommitted(worktree);
  const isClean = edits.length + nested.length === 0 && (await operationUnderWay(root)) === null;
  const target = await tipOf(checkout.repository, branches.mergedInto);
  const isMerged = isClean && target !== null && (await isAncestor(root, 'HEAD', target));
  const isSafe = isMerged || (isClean && (await currentBranch(root)) === branches.on);
  if (!isSafe) return kept(`${root} holds work for ${owner.label} that is not merged, and is kept.`);

  const repositories = await repositoriesWithOwnWork(worktree);
  if (repositories.length > 0)
    return kept(`${root} is kept: it has the only copy of work in ${listSome(repositories)}. Push or move that first.`);

  const warnings = [...(await keepOwnRefs(worktree)), ...(await keepLeftovers(worktree))];
  await checkout.remove(mostSpareBytes);
  return { isGone: true, warnings };
}

/** Keeps the commit `tip`, with the worktree's own commits and edits, under a new ref, which it returns. No `.env` goes in. */
export async function keepUnderRef(worktree: OwnedWorktree, tip: string): Promise<string> {
  const { owner } = worktree;
  const { root, repository } = worktree.checkout;
  const ref = newSetAsideRef(worktree);
  let commit = tip;

  if (isWorktree(root)) {
    const head = (await readHead(root)) ?? tip;
    const edits = (await sortUncommitted(worktree)).edits.filter((file) => !isEnvFile(file));
    const tree = await treeWith(root, head, edits);
    commit = await commitTreeUnsigned(root, tree, [...new Set([head, tip])], `Set aside: ${owner.label}`);
    await worktree.checkout.publishCommit(commit);
  }
  await createRef(repository, ref, commit);
  return ref;
}

/** Gives each stash, branch and tag that only the worktree's own repository has a ref in the user's. */
export async function keepOwnRefs(worktree: OwnedWorktree): Promise<Warning[]> {
  const { checkout } = worktree;
  const own = checkout.isLinked ? [] : await refsOnlyInWorktree(checkout.root);
  if (own.length === 0) return [];

  const folder = `${newSetAsideRef(worktree)}-refs`;
  for (const { name, commit } of own) {
    await checkout.publishCommit(commit);
    await createRef(checkout.repository, `${folder}/${name}`, commit);
  }
  const message = `Only ${checkout.root} had ${listSome(own.map(({ name }) => name))}. List what is kept with: git for-each-ref ${folder}`;
  return [{ code: 'COMMITS_KEPT', message }];
}

const newSetAsideRef = ({ owner }: OwnedWorktree) => `refs/agentctl/set-aside/${owner.id}/${Date.now()}`;

/** Takes its `.git` from each of the `nested` repositories that a worker has scaffolded, so that its files can be committed. */
export function moveOutScaffoldedGit(worktree: UsedWorktree & KeptFrom, nested: string[]): Warning[] {
  const folders = scaffoldedAmong(nested, worktree);
  if (folders.length === 0) return [];

  const gitFolders = folders.map((folder) => `${folder}/.git`);
  const message = `The worker made a repository in ${listSome(folders)}. Its files are committed as plain files, and its \`.git\` is now in ${moveOut(worktree, gitFolders)}.`;
  return [{ code: 'NESTED_GIT_MOVED', message }];
}

/** Moves out the ignored, copied and `.env` files, except dependencies, and those that a check wrote or the user has too. */
export async function keepLeftovers(worktree: OwnedWorktree): Promise<Warning[]> {
  const { copied, runs } = worktree;
  const { root } = worktree.checkout;
  const byChecks = runs.flatMap((run) => [writtenBy('baseline', root, run), writtenBy('checks', root, run)]);
  const checkFolders = new Set(byChecks.flatMap(({ newFolders }) => newFolders));
  const checkFiles = hashesAfter(byChecks.flatMap(({ changes }) => changes));

  const { edits, neverCommitted } = await sortUncommitted(worktree);
  const isDependency = copiedMatcher(worktree.checkout.copies.dependencies);
  const candidates = [
    ...(await ignoredPaths(root)).filter((entry) => !checkFolders.has(entry) && !isDependency(entry)),
    ...copied,
    ...neverCommitted.filter(copiedMatcher(copied)),
    ...[...edits, ...neverCommitted].filter(isEnvFile),
  ].flatMap((entry) => filesWorthKeeping(root, entry));

  const isByChecks = (file: string) => checkFiles.has(file) && checkFiles.get(file) === contentOf(root, file);
  const isKept = (file: string) => !isLeadFile(file) && isOnlyCopy(worktree.checkout, file) && !isByChecks(file);
  return keepFiles(worktree, [...new Set(candidates)].filter(isKept));
}
