import { createCleanCheckout, removeWorktree } from '../../../checkout/worktree.ts';
import { replaceTip } from '../../../git/branch.ts';
import { type Commit, describeCommit, newestOf } from '../../../git/history.ts';
import { type Replay, type ReplayResult, replay } from '../../../git/replay.ts';
import type { HookedGit } from '../../../git/supervised-git.ts';
import { transaction } from '../../../ledger/database.ts';
import { type PlanBranch, updateBranch } from '../../../ledger/pipeline/plans.ts';
import { refusal } from '../../../system/errors.ts';
import { listSome, oneLine, shellWord } from '../../../system/text.ts';
import type { FlowObserver } from '../../runtime/driver.ts';
import { remember, rememberWarnings } from '../move.ts';
import { mergedInto, planTip, whileMovable } from '../worktree/branches.ts';
import { worktreeOf } from '../worktree/place.ts';
import { removedFromBase } from './removed-commits.ts';

const BASE_REWRITTEN = 'BASE_REWRITTEN';

/** If the plan's branch has commits that were removed from its base, rebuilds it on the base without them. */
export async function dropRemovedCommits(
  branch: PlanBranch,
  base: string,
  git: HookedGit,
  observer: FlowObserver,
): Promise<void> {
  const tip = await planTip(branch);
  const { own, removed } = await removedFromBase(branch, tip, base);
  if (removed.length === 0) return;

  const lost = `${branch.base} was rewritten, and no longer has ${listSome(removed.map((commit) => oneLine(describeCommit(commit), 80)))}.`;
  const ownIds = new Set(own.map(({ id }) => id));
  if (removed.some(({ parents }) => parents.some((id) => ownIds.has(id)))) {
    const hint = `Drop them with \`git rebase -i ${shellWord(branch.base)} ${branch.name}\`, and run again.`;
    throw refusal(BASE_REWRITTEN, `${lost} They lie between the plan's own commits.`, hint);
  }

  const replayed = await replayInWorktree(branch, { commits: own, removed, onto: base }, git);
  if ('conflicts' in replayed) {
    const cause = `${lost} Without them, the plan's changes to ${listSome(replayed.conflicts)} conflict.`;
    throw refusal(BASE_REWRITTEN, cause, rebaseAdvice(branch, removed));
  }

  await whileMovable(git.cwd, branch.name, (tree) => replaceTip(tree ?? git.cwd, branch.name, tip, replayed.tip));
  const message = `${lost} The plan's own commits were copied onto it. ${branch.name} was at ${tip.slice(0, 12)}.`;
  transaction(() => {
    updateBranch(branch, { checked: null, failed: null });
    for (const task of mergedInto(branch)) {
      const merge = task.progress.mergeCommit ?? '';
      if (ownIds.has(merge)) remember(task, { mergeCommit: replayed.copies.get(merge) ?? replayed.tip });
      rememberWarnings(task, [{ code: BASE_REWRITTEN, message }]);
    }
  });
  observer.onWarning?.({ code: BASE_REWRITTEN, message });
}

async function replayInWorktree(
  { planId, projectId }: PlanBranch,
  work: Replay,
  git: HookedGit,
): Promise<ReplayResult> {
  const checkout = { root: worktreeOf({ id: `${planId}-${projectId}-replay` }), repository: git.cwd };
  await createCleanCheckout(checkout, work.onto, git);
  try {
    return await replay(work, { ...git, cwd: checkout.root });
  } finally {
    await removeWorktree(checkout);
  }
}

/** No worker is asked to resolve this: it would see the removed content, and might keep it. */
function rebaseAdvice({ base, name }: PlanBranch, removed: Commit[]): string {
  const [fork, ...others] = newestOf(removed);
  const rebase =
    others.length === 0
      ? `\`git rebase --onto ${shellWord(base)} ${fork?.slice(0, 12)} ${name}\``
      : `\`git rebase -i ${shellWord(base)} ${name}\`, dropping those commits`;
  return `Resolve that with ${rebase}, switch back and run again. Or close the plan.`;
}
