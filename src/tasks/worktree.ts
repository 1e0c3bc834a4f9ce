import { loadHistory } from '../attempts/history.ts';
import { isAcceptedOrClosed, type TaskHistory, taskStatusOf } from '../attempts/task-state.ts';
import { hasOwnWorktree, isCombinedCheck } from '../job/plan.ts';
import { commitsOf } from '../ledger/events.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { positionAfter } from '../runs/earlier-work.ts';
import { findRun } from '../runs/find.ts';
import { findTaskNamed } from '../runs/find-task.ts';
import { withExclusiveTree } from '../runs/queue.ts';
import { acceptedRun } from '../runs/run-of-task.ts';
import { loadPlan } from '../runs/stored-run.ts';
import { appliedChangeOf } from '../runs/worktree/applied.ts';
import { discardWorktree, releaseWorktree } from '../runs/worktree/release.ts';
import { readState } from '../runs/worktree/state.ts';
import { type AgentctlError, usageError, type Warning } from '../system/errors.ts';
import { ifPresent } from '../system/files.ts';
import { isInHome } from '../system/home.ts';
import { isFolder } from '../system/paths.ts';
import { worktreeAround } from '../system/worktree-folders.ts';
import { combinedPlanOf } from './accept-worktree.ts';

/** The plan of the task's latest run in its own worktree. Undefined if it has had none. */
export function worktreePlanOf({ runs }: TaskHistory) {
  for (const { id } of runs.filter(({ workspace }) => isInHome(workspace)).reverse()) {
    const plan = ifPresent(() => loadPlan(id));
    if (plan !== undefined && hasOwnWorktree(plan) && !isCombinedCheck(plan)) return plan;
  }
  return undefined;
}

/** For a task that has been accepted or closed: removes its worktree, if it has one, and says what was kept of it. */
export async function endWorktree(taskRef: number): Promise<Warning[]> {
  const plan = worktreePlanOf(loadHistory(taskRef));
  return plan === undefined ? [] : withExclusiveTree(plan.tree, () => endWorktreeNow(loadHistory(taskRef)));
}

/** Like `endWorktree`, for a caller that has the worktree to itself. */
export async function endWorktreeNow(history: TaskHistory): Promise<Warning[]> {
  const plan = worktreePlanOf(history);
  const { state } = taskStatusOf(history);
  if (plan === undefined || !isAcceptedOrClosed(state)) return [];

  const combined = combinedPlanOf(plan);
  if (!isFolder(plan.tree) && !isFolder(combined.tree) && readState(plan.tree).phase === 'gone') return [];

  discardWorktree(combined);

  // The acceptance itself would end the task's work, so its history is read as it was just before.
  const end = positionAfter(history.runs.at(-1)?.sequence ?? 0);
  const accepted = acceptedRun(history);
  const isApplied = accepted && appliedChangeOf(accepted.id) !== undefined;
  const isOnBranch = accepted && commitsOf(accepted).some(({ isPlaced, leftOut }) => isPlaced && leftOut.length === 0);
  return releaseWorktree(plan, history, { end, work: isApplied ? 'applied' : isOnBranch ? 'saved' : 'kept' });
}

export interface TaskFolder {
  task: string;
  /** The workspace in which the task's runs happen. */
  path: string;
  /** The root of its worktree. Null if that is the user's own workspace. */
  worktree: string | null;
}

/** Where a task's work is. `name` may also be one of its runs. */
export async function folderOfTask(folder: string, name: string): Promise<TaskFolder> {
  const history = loadHistory(await findTaskOrRun(folder, name));
  const run = history.runs.findLast(({ id }) => !isCombinedCheck(loadPlan(id)));
  if (run !== undefined && isFolder(run.workspace))
    return { task: history.name, path: run.workspace, worktree: worktreeAround(run.workspace) ?? null };
  throw noFolder(history, run);
}

async function findTaskOrRun(folder: string, name: string): Promise<number> {
  try {
    return (await findTaskNamed(folder, name)).ref;
  } catch (error) {
    const run = await findRun(name).catch(() => undefined);
    if (run === undefined) throw error;
    return run.taskRef;
  }
}

function noFolder(history: TaskHistory, run: RunRecord | undefined): AgentctlError {
  const { state } = taskStatusOf(history);
  if (isAcceptedOrClosed(state)) {
    const message = `The task ${history.name} has been ${state}, and its folder is gone.`;
    return usageError('WORKSPACE_NOT_FOUND', message, `See what it changed with: agentctl diff ${run?.id} --task`);
  }
  const hint =
    run?.finishedAt === null
      ? `It is made when the run begins: agentctl watch ${run.id}`
      : `Its next run makes it again: agentctl recheck ${run?.id}`;
  return usageError('WORKSPACE_NOT_FOUND', `The task ${history.name} has no folder now.`, hint);
}
