import fs from 'node:fs';
import path from 'node:path';
import { refusal } from '../system/errors.ts';
import { toFsPath } from '../system/file-names.ts';
import { THE_INDEX, treeWith } from './commit.ts';
import { conflictedFiles, readCommitEntries } from './entries.ts';
import { askGit, git, gitOnPaths, gitText } from './git.ts';
import { type Commit, newestOf } from './history.ts';
import { locate } from './locate.ts';
import { requireIdleTree, waitForIndex } from './operation.ts';
import { resolveCommit } from './repository.ts';
import { type SupervisedGit, superviseGit } from './supervised-git.ts';

/** What is being merged in, while a merge is under way. `MERGE_HEAD` is a file in every ref format. */
export async function mergeHead(tree: string): Promise<string | null> {
  const gitDir = locate(tree).git?.gitDir;
  if (gitDir !== undefined && !fs.existsSync(path.join(gitDir, 'MERGE_HEAD'))) return null;
  return resolveCommit(tree, 'MERGE_HEAD');
}

/** Merges a commit into the work tree and the index, and commits nothing. */
export async function startMerge(commit: string, options: SupervisedGit): Promise<void> {
  await waitForIndex(options.cwd);
  await requireIdleTree(options.cwd);
  // rerere would apply a remembered resolution, which nobody would review. The other conflict styles put lines on which
  // both sides agree between the markers, where a resolution may drop them.
  const settings = ['rerere.enabled=false', 'merge.conflictStyle=merge'];
  const flags = ['--no-commit', '--no-ff', '--no-verify-signatures'];
  const failure = await runMerge(flags, commit, { ...options, settings });
  if ((await mergeHead(options.cwd)) === null)
    throw refusal('MERGE_FAILED', `The merge could not begin: ${failure}`, 'Mend that, and try again.');
}

/** Stores a commit, signed if the user's are. No ref moves and no hook runs. */
export async function commitTree(options: SupervisedGit, tree: string, parents: string[], message: string) {
  const { cwd, env } = options;
  const args = commitArguments(tree, parents, message);
  if ((await askGit(['config', '--type=bool', 'commit.gpgSign'], { cwd })) !== 'true')
    return gitText(args, { cwd, env });

  let commit = '';
  const onStdout = (text: string) => {
    commit += text;
  };
  const failure = await superviseGit([...args, '-S'], { ...options, onStdout });
  if (failure === null) return commit.trim();
  throw refusal('COMMIT_FAILED', `A commit could not be signed: ${failure}`, 'Unlock the key, and try again.');
}

export function commitTreeUnsigned(cwd: string, tree: string, parents: string[], message: string): Promise<string> {
  return gitText(commitArguments(tree, parents, message), { cwd });
}

function commitArguments(tree: string, parents: string[], message: string): string[] {
  return ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent]), '-m', message];
}

/** Puts HEAD, on this branch, and the index at a commit, which ends any merge. With `hard`, tracked files follow. */
export async function resetTo(cwd: string, branch: string | null, commit: string, { hard = false } = {}) {
  await waitForIndex(cwd);
  if (branch !== null) await git(['symbolic-ref', 'HEAD', `refs/heads/${branch}`], { cwd });
  await git(['reset', '--quiet', hard ? '--hard' : '--mixed', commit, '--'], { cwd });
}

/** Brings these paths back to what HEAD has, or removes them. */
export async function discardChanges(cwd: string, paths: string[]): Promise<void> {
  if (paths.length === 0) return;

  const committed = await readCommitEntries(cwd, 'HEAD');
  const tracked = paths.filter((file) => committed.has(file));
  for (const file of paths) if (!committed.has(file)) fs.rmSync(toFsPath(path.join(cwd, file)), { force: true });
  await gitOnPaths(cwd, ['restore', '--source=HEAD', '--staged', '--worktree'], tracked);
}

/** Moves the checked-out branch forward. Git keeps local edits, and changes nothing if one is in the way. */
export async function fastForward(commit: string, options: SupervisedGit): Promise<string | null> {
  await waitForIndex(options.cwd);
  return runMerge(['--ff-only', '--quiet', '--no-overwrite-ignore'], commit, options);
}

/** Cannot be cancelled, only time out: a merge that is cut off leaves files that look like somebody's edits. */
function runMerge(flags: string[], commit: string, options: SupervisedGit): Promise<string | null> {
  return superviseGit(['merge', ...flags, '--no-squash', '--no-autostash', commit], { ...options, signal: undefined });
}

export interface ReplayRequest {
  /** Parents first. The last one is the tip. */
  commits: Commit[];
  /** Their ancestors that the base has lost, whose changes the copies must not have. */
  removed: Commit[];
  onto: string;
}

export type ReplayResult = { tip: string; copies: Map<string, string> } | { conflicts: string[] };

/**
 * Copies commits onto a base that was rewritten, in a work tree that may be overwritten. Unlike a rebase it
 * keeps merges with their resolutions, since each commit's whole tree is merged by itself. A commit that conflicts has
 * no copy, and its changes go into the next. Only a conflict in the tip makes it fail.
 */
export async function replayCommits(request: ReplayRequest, options: SupervisedGit): Promise<ReplayResult> {
  const { commits, removed, onto } = request;
  const { cwd } = options;
  // The base, as if an ordinary commit had removed them. It is merged for its tree, and never becomes a parent.
  const removal = await commitTreeUnsigned(cwd, `${onto}^{tree}`, [onto, ...newestOf(removed)], 'Removal');
  const copies = new Map<string, string>();
  const replacements = new Map<string, string[]>();
  let conflicts: string[] = [];

  for (const { id, parents, author, message } of commits) {
    const newParents = [...new Set(parents.flatMap((parent) => replacements.get(parent) ?? onto))];
    await resetTo(cwd, null, id, { hard: true });
    await startMerge(removal, options);
    conflicts = await conflictedFiles(cwd);

    if (conflicts.length === 0) {
      const tree = await treeWith(cwd, THE_INDEX, []);
      copies.set(id, await commitTree({ ...options, env: author }, tree, newParents, message));
    }
    const copy = copies.get(id);
    replacements.set(id, copy === undefined ? newParents : [copy]);
  }
  return conflicts.length > 0 ? { conflicts } : { tip: [...copies.values()].at(-1) ?? onto, copies };
}
