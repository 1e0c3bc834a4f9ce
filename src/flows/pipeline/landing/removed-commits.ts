import { readObservations } from '../../../execution/observations.ts';
import { type Commit, commitsOnlyIn, formerTipsOf, withDescendants } from '../../../git/history.ts';
import { getPlan, type PlanBranch } from '../../../ledger/pipeline/plans.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import type { PlanTask } from '../../../ledger/pipeline/task.ts';
import { tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { runPath } from '../../../runs/plan.ts';
import { runsFor } from '../job.ts';
import { commitMarkOf, LANDING_SUBJECT } from '../names.ts';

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
  const wasOnBase = (commit: Commit) => !neverOnBase.has(commit.id);
  const isRemoved = (commit: Commit) => wasOnBase(commit) && !isPlansWork(commit);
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
    .sort((one, other) => one.sequence - other.sequence)
    .flatMap(({ id }) => readObservations(runPath(id)).baseline.head ?? []);
  return reflog.includes(starts[0] ?? '') ? [] : starts;
}
