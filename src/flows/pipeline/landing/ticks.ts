import fs from 'node:fs';
import path from 'node:path';
import { filesOfList, isFileOfList, type ListEntry } from '../../../contract/list-entry.ts';
import { createRef } from '../../../git/branch.ts';
import { THE_INDEX, treeWith, uncommittedPaths } from '../../../git/commit.ts';
import { addCommitToIndex } from '../../../git/commit-index.ts';
import { commitSubject } from '../../../git/commit-subject.ts';
import { type GitEntries, readCommitEntries, readIndexEntries } from '../../../git/entries.ts';
import { git, gitText } from '../../../git/git.ts';
import { changedBetween, isAncestor } from '../../../git/history.ts';
import { commitTree, resetTo } from '../../../git/merge.ts';
import { waitForIndex } from '../../../git/operation.ts';
import { readHead } from '../../../git/repository.ts';
import type { SupervisedGit } from '../../../git/supervised-git.ts';
import { workTreeWithBranch } from '../../../git/worktrees.ts';
import type { PlanBranch } from '../../../ledger/pipeline/plans.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import type { PlanTask } from '../../../ledger/pipeline/tasks.ts';
import type { Warning } from '../../../system/errors.ts';
import { oneLine, plural } from '../../../system/text.ts';
import { ticksWithProgram } from '../../../task-lists/index.ts';
import { tickInCheckout } from '../../../task-lists/tick-checkout.ts';
import { byList, tickEntries } from '../../../task-lists/tick-entries.ts';
import { saveWarnings } from '../move.ts';
import { mergedTasksOf } from '../plan-branch.ts';
import { listEntryAtRoot } from '../rooted.ts';

/* A committed list is ticked in the commit that lands. The user's own copy is ticked once that has happened. */

const TICK_COMMIT = 'Their work has passed its checks, and lands with this commit.';

/** Adds a commit with the ticks to the one that is checked out for the landing's checks. Returns the new tip. */
export async function commitTicks(branch: PlanBranch, commit: string, options: SupervisedGit, template: string | null) {
  const { cwd } = options;
  const entries = entriesOf(mergedTasksOf(branch));
  const files = await tickInCheckout(cwd, entries);
  if (files.length === 0) return commit;

  const title = `Tick ${plural(entries.length, 'finished task')}`;
  const subject = await commitSubject(cwd, { title, taskId: 'tick', taskType: 'implementation' }, template);
  const listed = entries.map(({ id, text }) => `- ${oneLine([id, text].join(' '), 68)}`);
  const message = [subject, TICK_COMMIT, listed.join('\n')].join('\n\n');
  const ticked = await commitTree(options, await treeWith(cwd, commit, files), [commit], message);
  await resetTo(cwd, null, ticked);
  return ticked;
}

/**
 * Git refuses to move a branch over a file with uncommitted edits, unless the index has the new version already. Then it
 * leaves the file alone. So this stages the ticked lists for as long as `move` takes, and the user's edits stay in place.
 */
export async function pastEditedLists<Value>(
  branch: PlanBranch,
  { base, checked }: { base: string; checked: string },
  options: SupervisedGit,
  move: () => Promise<Value>,
): Promise<Value> {
  const { cwd } = options;
  const entries = entriesOf(mergedTasksOf(branch));
  if (entries.length === 0) return move();

  const uncommitted = await uncommittedPaths(cwd);
  const edited: string[] = [];
  for (const file of await changedBetween(cwd, base, checked)) {
    if (!uncommitted.has(file) || !entries.some((entry) => isFileOfList(entry, file))) continue;
    const others = ['rev-list', '-1', '--no-merges', '--fixed-strings', '--invert-grep', `--grep=${TICK_COMMIT}`];
    if ((await gitText(['--literal-pathspecs', ...others, `${base}..${checked}`, '--', file], { cwd })) === '')
      edited.push(file);
  }
  const staged = await readIndexEntries(cwd);
  const files = edited.filter((file) => staged.get(file)?.length === 1);
  if (files.length === 0) return move();

  const stage = async (from: GitEntries) => {
    await waitForIndex(cwd);
    const input = files.map((file) => `${from.get(file)?.[0]}\t${file}`);
    await git(['update-index', '-z', '--index-info'], { cwd, input });
  };
  // If a kill comes before the index is put back, this still has what the user had staged.
  const copy = `refs/agentctl/set-aside/${branch.planId}/${Date.now()}`;
  const stagedTree = await treeWith(cwd, THE_INDEX, []);
  await createRef(cwd, copy, await commitTree(options, stagedTree, [base], 'What was staged before the landing'));
  await stage(await readCommitEntries(cwd, checked));
  try {
    return await move();
  } finally {
    await stage(staged);
    await git(['update-ref', '-d', copy], { cwd });
    const head = await readHead(cwd);
    if (head !== null && head !== base) await addCommitToIndex(cwd, base, head);
  }
}

/** For a plan whose work is in `landed`. It comes before the plan is marked delivered, so that a kill loses no tick. */
export async function tickUsersLists(branch: PlanBranch, landed: string): Promise<Warning[]> {
  const tasks = mergedTasksOf(branch);
  const lists = byList(entriesOf(tasks));
  if (lists.length === 0) return [];

  const { root } = getProject(branch.projectId);
  const withBase = (await workTreeWithBranch(root, branch.base)) ?? root;
  const committed = [...(await readCommitEntries(root, landed)).keys()];
  const warnings: Warning[] = [];

  for (const one of lists) {
    const { list } = one;
    const tree = fs.existsSync(path.resolve(withBase, list.path)) ? withBase : root;
    const hasList = (files: Iterable<string>) => [...files].some((file) => isFileOfList(list, file));
    // The ticks come with the next pull or checkout, which an edit here would be in the way of.
    const comesWithGit =
      filesOfList(list).length > 0 &&
      !ticksWithProgram(list) &&
      hasList(committed) &&
      !(await isAncestor(tree, landed, (await readHead(tree)) ?? landed)) &&
      !hasList(await uncommittedPaths(tree));
    if (!comesWithGit || fs.existsSync(path.resolve(tree, list.path)))
      warnings.push(...(await tickEntries(tree, one, { onlyFind: comesWithGit })));
  }

  const last = tasks.findLast(({ spec }) => spec.taskList !== undefined);
  if (last !== undefined) saveWarnings(last, warnings);
  return warnings;
}

export const hasTasksToTick = (merged: PlanTask[]): boolean => entriesOf(merged).length > 0;

/** Work that had no checks is not proved, and so is not ticked. */
function entriesOf(merged: PlanTask[]): ListEntry[] {
  return merged.flatMap((task) => (task.spec.checks.length > 0 && listEntryAtRoot(task)) || []);
}
