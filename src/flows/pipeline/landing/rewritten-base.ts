import { NO_PROVISIONS } from '../../../checkout/provision.ts';
import { spareBytesOf } from '../../../checkout/spares.ts';
import type { Config } from '../../../config/config.ts';
import { replaceTip } from '../../../git/branch.ts';
import {
  type Commit,
  commitsOnlyIn,
  describeCommit,
  formerTipsOf,
  newestOf,
  withDescendants,
} from '../../../git/history.ts';
import { type ReplayRequest, replayCommits } from '../../../git/merge.ts';
import type { SupervisedGit } from '../../../git/supervised-git.ts';
import { transaction } from '../../../ledger/database.ts';
import { getPlan, type PlanBranch, updateBranch } from '../../../ledger/pipeline/plans.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import { type PlanTask, tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { observationsOf } from '../../../runs/stored-run.ts';
import { refusal } from '../../../system/errors.ts';
import { listSome, oneLine, shellWord } from '../../../system/text.ts';
import { saveProgress, saveWarnings } from '../move.ts';
import { commitMarkOf, LANDING_SUBJECT } from '../names.ts';
import { mergedTasksOf, planTip, whileMovable } from '../plan-branch.ts';
import { bySequence, runsFor } from '../stage-work.ts';
import { openWorktree } from '../worktree/folder.ts';
import type { Landing } from './check-landing.ts';

const BASE_REWRITTEN = 'BASE_REWRITTEN';

/** If the plan's branch has commits that were removed from its base, rebuilds it on the base without them. */
export async function dropRemovedCommits({ branch, config, git, observer }: Landing, base: string): Promise<void> {
  const tip = await planTip(branch);
  const { own, removed } = await removedFromBase(branch, tip, base);
  if (removed.length === 0) return;

  const lost = `${branch.base} was rewritten, and no longer has ${listSome(removed.map((commit) => oneLine(describeCommit(commit), 80)))}.`;
  const ownIds = new Set(own.map(({ id }) => id));
  if (removed.some(({ parents }) => parents.some((id) => ownIds.has(id)))) {
    const hint = `Drop them with \`git rebase -i ${shellWord(branch.base)} ${branch.name}\`, and run again.`;
    throw refusal(BASE_REWRITTEN, `${lost} They lie between the plan's own commits.`, hint);
  }

  const replayed = await replayInWorktree(branch, { commits: own, removed, onto: base }, git, config);
  if ('conflicts' in replayed) {
    const cause = `${lost} Without them, the plan's changes to ${listSome(replayed.conflicts)} conflict.`;
    throw refusal(BASE_REWRITTEN, cause, rebaseAdvice(branch, removed));
  }

  await whileMovable(git.cwd, branch.name, (tree) => replaceTip(tree ?? git.cwd, branch.name, tip, replayed.tip));
  const message = `${lost} The plan's own commits were copied onto it. ${branch.name} was at ${tip.slice(0, 12)}.`;
  transaction(() => {
    updateBranch(branch, { checked: null, failed: null });
    for (const task of mergedTasksOf(branch)) {
      const merge = task.progress.mergeCommit ?? '';
      if (ownIds.has(merge)) saveProgress(task, { mergeCommit: replayed.copies.get(merge) ?? replayed.tip });
      saveWarnings(task, [{ code: BASE_REWRITTEN, message }]);
    }
  });
  observer.onWarning?.({ code: BASE_REWRITTEN, message });
}

async function replayInWorktree(
  { planId, projectId }: PlanBranch,
  work: ReplayRequest,
  git: SupervisedGit,
  config: Config,
) {
  const checkout = openWorktree(`${planId}-${projectId}-replay`, git.cwd);
  await checkout.createFromCommit(work.onto, git, NO_PROVISIONS);
  try {
    const replayed = await replayCommits(work, { ...git, cwd: checkout.root });
    if ('tip' in replayed) await checkout.publishCommit(replayed.tip);
    return replayed;
  } finally {
    await checkout.remove(spareBytesOf(config));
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

/** What landing a commit would add to the base. Both lists have parents first. */
interface IncomingCommits {
  /** The commits of the plan's tasks, and any that a person has added to its branches. */
  own: Commit[];
  /** Those that the base once had, and has lost by an amend, a reset, a rebase or a filter. */
  removed: Commit[];
}

export async function removedFromBase(branch: PlanBranch, tip: string, base: string): Promise<IncomingCommits> {
  const { root } = getProject(branch.projectId);
  const tasks = tasksOfPlan(branch.planId).filter(({ projectId }) => projectId === branch.projectId);
  const incoming = await commitsOnlyIn(root, tip, [base]);
  const isOfTask = ({ message }: Commit) => tasks.some((task) => message.includes(commitMarkOf(task)));
  const onTopOfTasks = withDescendants(incoming, isOfTask);

  const reflog = await formerTipsOf(root, branch.base, Date.parse(getPlan(branch.planId).createdAt));
  const recorded = [
    ...tasks.flatMap(({ progress }) => [...progress.baseTips, progress.startPoint ?? []].flat()),
    ...incoming.flatMap(({ message, parents: [first, second] }) =>
      message.startsWith(LANDING_SUBJECT) && first && second ? first : [],
    ),
  ];
  const formerTips = [...reflog, ...recorded, ...unrecordedStarts(tasks, reflog)];
  const neverOnBase = new Set((await commitsOnlyIn(root, tip, [base, ...formerTips])).map(({ id }) => id));

  // Somebody may have merged the plan's work by hand to try it, and reset the base again. That work is still to land.
  const isPlansWork = (commit: Commit) =>
    isOfTask(commit) || (onTopOfTasks.has(commit.id) && !recorded.includes(commit.id));
  const isRemoved = (commit: Commit) => !neverOnBase.has(commit.id) && !isPlansWork(commit);
  return { own: incoming.filter((commit) => !isRemoved(commit)), removed: incoming.filter(isRemoved) };
}

/**
 * For tasks stored without `baseTips`: the commits on which their first runs began. The earliest was the base's. A
 * later one may be a person's commit on the plan's branch, and so counts only where the reflog cannot tell.
 */
function unrecordedStarts(tasks: PlanTask[], reflog: string[]): string[] {
  const starts = tasks
    .filter(({ progress }) => progress.baseTips.length === 0)
    .flatMap((task) => runsFor(task).slice(0, 1))
    .sort(bySequence)
    .flatMap(({ id }) => observationsOf(id).baseline.head ?? []);
  return reflog.includes(starts[0] ?? '') ? [] : starts;
}
