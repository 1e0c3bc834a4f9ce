import fs from 'node:fs';
import path from 'node:path';
import { createRef, currentBranch, tipOf } from '../git/branch.ts';
import { hasLostItsCommit } from '../git/clone.ts';
import { ignoredPaths, treeWith } from '../git/commit.ts';
import { isAncestor } from '../git/history.ts';
import { commitTreeUnsigned } from '../git/merge.ts';
import { operationUnderWay } from '../git/operation.ts';
import { readHead } from '../git/repository.ts';
import { isWorktree } from '../git/worktrees.ts';
import { isCache, isEnvFile, isLeadFile } from '../snapshot/special-files.ts';
import { lstatIfPresent, unlessGone } from '../snapshot/walk.ts';
import type { Warning } from '../system/errors.ts';
import { readFolder, toFsPath } from '../system/file-names.ts';
import { listSome } from '../system/text.ts';
import {
  contentOf,
  copiedMatcher,
  hashesAfter,
  repositoriesWithOwnWork,
  sortUncommitted,
  type UsedWorktree,
  writtenBy,
} from './uncommitted.ts';
import type { Worktree } from './worktree.ts';
import { refsOnlyInWorktree } from './worktree-refs.ts';

/* Nobody's work is lost with a worktree. Commits and edits are kept under a ref, and other files in a folder outside it. */

export interface OwnedWorktree extends UsedWorktree {
  /** Whose it is: an id for the names of refs and folders, and a label for messages. */
  owner: { id: string; label: string };
  /** Where files that are taken out of it go, each time into a new folder. It must be on the same disk. */
  keptFolder: string;
}

type KeptFrom = { checkout: Pick<Worktree, 'root'>; owner: { id: string }; keptFolder: string };

/** A folder with more files is taken to be build output or dependencies. */
export const MOST_FILES_KEPT = 1000;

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

/** For when it cannot be told what is worth keeping: renames the whole folder, and returns its new path. */
export function keepWholeFolder({ root }: Pick<Worktree, 'root'>): string {
  const newPath = `${root}-kept-${Date.now()}`;
  fs.renameSync(root, newPath);
  return newPath;
}

/** Moves out the ignored, copied and `.env` files, except dependencies, and those that a check wrote or the user has too. */
export async function keepLeftovers(worktree: OwnedWorktree): Promise<Warning[]> {
  const { copied, runs } = worktree;
  const { root, repository } = worktree.checkout;
  const byChecks = runs.flatMap((run) => [writtenBy('baseline', root, run), writtenBy('checks', root, run)]);
  const checkFolders = new Set(byChecks.flatMap(({ newFolders }) => newFolders));
  const checkFiles = hashesAfter(byChecks.flatMap(({ changes }) => changes));

  const { edits, neverCommitted } = await sortUncommitted(worktree);
  const isDependency = copiedMatcher(worktree.checkout.dependencies);
  const candidates = [
    ...(await ignoredPaths(root)).filter((entry) => !checkFolders.has(entry) && !isDependency(entry)),
    ...copied,
    ...neverCommitted.filter(copiedMatcher(copied)),
    ...[...edits, ...neverCommitted].filter(isEnvFile),
  ].flatMap((entry) => filesWorthKeeping(root, entry));

  const isOnlyCopy = (file: string) => {
    const content = isLeadFile(file) || worktree.checkout.isAsCopied(file) ? undefined : contentOf(root, file);
    return content !== undefined && content !== checkFiles.get(file) && content !== contentOf(repository, file);
  };
  return keepFiles(worktree, [...new Set(candidates)].filter(isOnlyCopy));
}

/** Moves files out of the worktree, with a warning that says where to. */
export function keepFiles(worktree: OwnedWorktree, files: string[]): Warning[] {
  if (files.length === 0) return [];

  const message = `No commit holds ${listSome(files)} from ${worktree.checkout.root}. That is kept in ${moveOut(worktree, files)}.`;
  return [{ code: 'FILES_KEPT', message }];
}

/** Moves files and folders out of the worktree, and returns the folder that they are in now. */
export function moveOut({ checkout: { root }, owner, keptFolder }: KeptFrom, entries: string[]): string {
  fs.mkdirSync(keptFolder, { recursive: true });
  const folder = fs.mkdtempSync(path.join(keptFolder, `${owner.id}-`));

  for (const entry of entries) {
    const [source, destination] = [path.resolve(root, entry), path.resolve(folder, entry)];
    if (lstatIfPresent(source) === undefined) continue;

    fs.mkdirSync(toFsPath(path.dirname(destination)), { recursive: true });
    fs.renameSync(toFsPath(source), toFsPath(destination));
  }
  return folder;
}

/** The file itself, or those in a folder. None, if they are too many to be anyone's work. */
export function filesWorthKeeping(root: string, entry: string): string[] {
  const files: string[] = [];
  const pending = [entry.replace(/\/$/, '')];

  for (const file of pending) {
    const absolute = path.join(root, file);
    const stats = isCache(file) ? undefined : lstatIfPresent(absolute);
    if (stats?.isDirectory())
      for (const name of unlessGone(() => readFolder(absolute)) ?? []) pending.push(`${file}/${name}`);
    else if (stats !== undefined) files.push(file);
    if (files.length > MOST_FILES_KEPT) return [];
  }
  return files;
}
