import { THE_INDEX, treeWith } from './commit.ts';
import { conflictedFiles } from './entries.ts';
import { type Commit, newestOf } from './history.ts';
import { commitTree, commitTreeUnsigned, resetTo, startMerge } from './merge.ts';
import type { SupervisedGit } from './supervised-git.ts';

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
