import fs from 'node:fs';
import path from 'node:path';
import { refusal } from '../system/errors.ts';
import { ifPresent, temporaryPathIn } from '../system/files.ts';
import { listSome } from '../system/text.ts';
import { moveHead } from './branch.ts';
import { git, gitOnPaths, gitRecords, gitText } from './git.ts';
import { isAncestor } from './history.ts';
import { locate } from './locate.ts';
import { requireIdleTree, waitForIndex } from './operation.ts';
import { readHead, resolveCommit } from './repository.ts';
import { type SupervisedGit, superviseGit } from './supervised-git.ts';

export interface CommitRequest extends SupervisedGit {
  message: string;
  /** From the root of the work tree. */
  paths: string[];
  /** For content that the hooks have only just seen. */
  skipHooks?: boolean;
}

/** The paths that differ from HEAD in the work tree or the index, untracked files included. */
export async function uncommittedPaths(tree: string): Promise<Set<string>> {
  return new Set((await statusRecords(tree)).map((record) => record.slice(3).replace(/\/$/, '')));
}

/** What git ignores. A folder ends in a slash, and stands for all that is in it. */
export async function ignoredPaths(tree: string): Promise<string[]> {
  const records = await statusRecords(tree, '--ignored=matching');
  return records.flatMap((record) => (record.startsWith('!!') ? record.slice(3) : []));
}

async function statusRecords(cwd: string, ...flags: string[]): Promise<string[]> {
  const status = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all'];
  return gitRecords([...status, ...flags], { cwd });
}

/**
 * Commits these paths as they are in the work tree, and nothing else. It goes through an index of its own, so that
 * neither what the user has staged nor a hook's `git add` can add other work to the commit. On any failure the branch stays put.
 */
export async function commitOnly({ message, paths, skipHooks, ...options }: CommitRequest): Promise<void> {
  const { cwd } = options;
  await waitForIndex(cwd);
  await requireIdleTree(cwd);

  const parent = await readHead(cwd);
  await withOwnIndex(cwd, paths, async (env) => {
    const flags = ['--quiet', '--allow-empty', ...(skipHooks ? ['--no-verify'] : [])];
    const complaint =
      (await superviseGit(['commit', ...flags, '--message', message], {
        ...options,
        env: { ...options.env, ...env },
      })) ?? (await complaintAboutOtherFiles(cwd, paths));
    if (complaint === null) return;

    if ((await readHead(cwd)) !== parent) await moveHead(cwd, parent, 'agentctl: take back a commit');
    const hint = 'Mend that and repeat the command. Nothing is done again.';
    throw refusal('COMMIT_FAILED', `The work is kept, but is not committed: ${complaint}`, hint);
  });
  await matchIndexToHead(cwd, paths);
}

/** Those of the paths that a commit would change, whatever the real index says of them. */
export async function differsFromHead(tree: string, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];

  const compare = ['diff', '--cached', '--name-only', '--no-renames', '-z'];
  return withOwnIndex(tree, paths, (env) => gitRecords(compare, { cwd: tree, env }));
}

export const THE_INDEX = Symbol('the index');

/** Stores the tree of a commit, or of the index, with these paths as they are in the work tree. Nothing else changes. */
export async function treeWith(cwd: string, start: string | typeof THE_INDEX, paths: string[]): Promise<string> {
  return withOwnIndex(cwd, paths, (env) => gitText(['write-tree'], { cwd, env }), start);
}

/** Stores the tree of a commit with these entries, each `<mode> <object id>`, or null to remove the path. */
export function treeWithEntries(cwd: string, start: string, entries: Map<string, string | null>): Promise<string> {
  const input = [...entries].map(([file, entry]) => `${entry ?? `0 ${'0'.repeat(start.length)}`}\t${file}`);
  const write = async (env: NodeJS.ProcessEnv) => {
    await git(['update-index', '-z', '--index-info'], { cwd, env, input });
    return gitText(['write-tree'], { cwd, env });
  };
  return withOwnIndex(cwd, [], write, start);
}

/** Gives `work` a temporary index that holds `start`, by default HEAD, with these paths as they are in the work tree. */
async function withOwnIndex<Value>(
  cwd: string,
  paths: string[],
  work: (env: NodeJS.ProcessEnv) => Promise<Value>,
  start?: string | typeof THE_INDEX,
): Promise<Value> {
  const gitDir = locate(cwd).git?.gitDir ?? '';
  const env = { GIT_INDEX_FILE: temporaryPathIn(gitDir) };
  const head = start ?? (await readHead(cwd));

  try {
    // Starting from the real index keeps its record of which files need no hashing. Git trusts that by the index's own time.
    ifPresent(() => fs.cpSync(path.join(gitDir, 'index'), env.GIT_INDEX_FILE, { preserveTimestamps: true }));
    if (head !== THE_INDEX)
      await git(['read-tree', ...(head === null ? ['--empty'] : ['--reset', head])], { cwd, env });
    await git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { cwd, env, input: paths });
    return await work(env);
  } finally {
    for (const suffix of ['', '.lock']) fs.rmSync(env.GIT_INDEX_FILE + suffix, { force: true });
  }
}

/** Turns the commit at HEAD back into uncommitted edits. */
export async function takeBackHead(tree: string): Promise<void> {
  const paths = await pathsIn(tree, 'HEAD');
  await moveHead(tree, await resolveCommit(tree, 'HEAD^'), 'agentctl: take back a commit');
  await matchIndexToHead(tree, paths);
}

/** The last step of a commit. Safe to repeat, should agentctl have been killed just before it. */
export async function matchIndexToHead(tree: string, paths: string[]): Promise<void> {
  if (paths.length === 0) return;

  await waitForIndex(tree);
  await gitOnPaths(tree, ['reset', '--quiet'], paths);
}

/**
 * The newest commit after `since` whose message has this line. A hook may have put something before or after it. Once
 * history has been rewritten, older commits seem to come after `since` too, and only their authors' dates tell.
 */
export async function findCommit(
  tree: string,
  since: { commit: string | null; time: number },
  line: string,
): Promise<string | null> {
  const range = since.commit === null ? ['HEAD'] : ['HEAD', `^${since.commit}`];
  const search = ['rev-list', '-1', '--format=%H %at', '--ignore-missing', '--fixed-strings', `--grep=${line}`];
  const found = await git([...search, ...range, '--'], { cwd: tree });
  const [, commit, seconds] = /^(\w+) (\d+)$/.exec(found.toString().split('\n')[1] ?? '') ?? [];
  if (commit === undefined) return null;

  const isNew = (Number(seconds) + 1) * 1000 > since.time;
  return isNew || since.commit === null || (await isAncestor(tree, since.commit, commit)) ? commit : null;
}

/** The paths at which the index differs from HEAD. */
export async function stagedPaths(cwd: string): Promise<string[]> {
  return gitRecords(['diff-index', '--cached', '--name-only', '--no-renames', '-z', 'HEAD'], { cwd });
}

export async function pathsIn(tree: string, commit: string): Promise<string[]> {
  const flags = ['-r', '-z', '--root', '--no-commit-id', '--no-renames', '--name-only'];
  return gitRecords(['diff-tree', ...flags, commit], { cwd: tree });
}

/** A file's bytes in a commit, if it is there. */
export async function committedFile(cwd: string, commit: string, file: string): Promise<Buffer | undefined> {
  try {
    return await git(['cat-file', 'blob', `${commit}:${file}`], { cwd });
  } catch (error) {
    if ((await resolveCommit(cwd, commit)) === null) return undefined;
    const entry = await git(['--literal-pathspecs', 'ls-tree', '--full-tree', commit, '--', file], { cwd });
    if (!/^\d+ blob /.test(entry.toString())) return undefined;
    throw error;
  }
}

async function complaintAboutOtherFiles(tree: string, paths: string[]): Promise<string | null> {
  const wanted = new Set(paths);
  const others = (await pathsIn(tree, 'HEAD')).filter((file) => !wanted.has(file));
  return others.length === 0 ? null : `a commit hook added ${listSome(others)}, which is no part of this work.`;
}
