import { readablePatchFromGit } from '../snapshot/patch.ts';
import { splitRecords } from '../system/file-names.ts';
import { currentBranch, isAncestor } from './branch.ts';
import { askGit, git, tryGit } from './git.ts';
import { resolveCommit, resolveRef } from './repository.ts';
import { type HookedGit, superviseGit } from './supervised-git.ts';

export function tipOf(cwd: string, branch: string): Promise<string | null> {
  return resolveRef(cwd, `refs/heads/${branch}`);
}

/** The tip of the branch that this one tracks, if it tracks one. */
export async function upstreamTipOf(cwd: string, branch: string): Promise<string | null> {
  const upstream = await askGit(['for-each-ref', '--format=%(upstream)', `refs/heads/${branch}`], { cwd });
  return upstream ? resolveCommit(cwd, upstream) : null;
}

/** Leaves one that exists as it is. */
export async function createRef(cwd: string, ref: string, commit: string): Promise<void> {
  try {
    await git(['update-ref', '-m', 'agentctl: create', ref, commit, ''], { cwd });
  } catch (error) {
    if ((await resolveCommit(cwd, ref)) === null) throw error;
  }
}

export async function deleteBranch(cwd: string, branch: string): Promise<void> {
  if ((await tipOf(cwd, branch)) !== null) await git(['branch', '--delete', '--force', branch], { cwd });
}

/** For tidying up. Git declines while the branch is checked out. */
export async function tryDeleteBranch(cwd: string, branch: string): Promise<void> {
  await tryGit(['branch', '--delete', '--force', branch], { cwd });
}

/** For a branch that no work tree has checked out. Git refuses anything but a step forward, and a branch under rebase. */
export function moveForward(branch: string, commit: string, options: HookedGit): Promise<string | null> {
  const flags = ['--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-recurse-submodules'];
  return superviseGit(['fetch', ...flags, '.', `${commit}:refs/heads/${branch}`], options, `${options.cwd}:${branch}`);
}

/** Moves a branch to other history, if it is still at `from`. Where `cwd` has it checked out, local edits are kept. */
export async function replaceTip(cwd: string, branch: string, from: string, to: string): Promise<void> {
  const isCheckedOut = (await currentBranch(cwd)) === branch && (await tipOf(cwd, branch)) === from;
  const update = ['update-ref', '-m', 'agentctl: rebuild', `refs/heads/${branch}`, to, from];
  await git(isCheckedOut ? ['reset', '--quiet', '--keep', to, '--'] : update, { cwd });
}

export async function mergeBase(cwd: string, one: string, other: string): Promise<string> {
  return (await git(['merge-base', one, other], { cwd })).toString().trim();
}

export async function changedBetween(cwd: string, from: string, to: string): Promise<string[]> {
  return splitRecords(await git(['diff-tree', '-r', '-z', '--no-renames', '--name-only', from, to], { cwd }));
}

/** The files that have only moved, as pairs of old and new path. */
export async function renamesBetween(cwd: string, from: string, to: string): Promise<[string, string][]> {
  const args = ['diff-tree', '-r', '-z', '-M100%', '--diff-filter=R', '--name-status', from, to];
  const records = splitRecords(await git(args, { cwd }));
  return records.flatMap((_, index): [string, string][] =>
    index % 3 === 0 ? [[records[index + 1] ?? '', records[index + 2] ?? '']] : [],
  );
}

export function patchBetween(cwd: string, from: string, to: string, limit: number): Promise<string> {
  return readablePatchFromGit(['diff-tree', '-r', '-p', '-M', '--no-ext-diff', '--no-textconv', from, to], cwd, limit);
}

/** Whether `target` has the work of `commit`: as history or, after a squash or a rebase, as the same content. */
export async function holdsWorkOf(cwd: string, target: string, commit: string): Promise<boolean> {
  if (await isAncestor(cwd, commit, target)) return true;

  const fork = await askGit(['merge-base', target, commit], { cwd });
  const files = fork === null ? [] : await changedBetween(cwd, fork, commit);
  if (files.length === 0) return false;

  const later = await git(['rev-list', '--first-parent', '--max-count=100', `${fork}..${target}`], { cwd });
  for (const candidate of later.toString().split('\n').filter(Boolean)) {
    const differing = new Set(await changedBetween(cwd, candidate, commit));
    if (!files.some((file) => differing.has(file))) return true;
  }
  return false;
}
