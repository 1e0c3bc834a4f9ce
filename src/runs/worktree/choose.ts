import path from 'node:path';
import { historyOf } from '../../attempts/history.ts';
import { taskStatusOf } from '../../attempts/task-state.ts';
import { slugify } from '../../contract/draft.ts';
import type { RunPlan } from '../../job/plan.ts';
import type { TaskName } from '../../ledger/tasks.ts';
import { type FileState, isSameState } from '../../snapshot/snapshot.ts';
import { refusal, type Warning, warningsFrom } from '../../system/errors.ts';
import { ifPresent } from '../../system/files.ts';
import { sha256 } from '../../system/hash.ts';
import { isInHome } from '../../system/home.ts';
import { listSome } from '../../system/text.ts';
import { originOf, worktreeAround, worktreePath } from '../../system/worktree-folders.ts';
import { earlierWorkOf } from '../earlier-work.ts';
import { loadPlan, taskNameOf } from '../stored-run.ts';

/* Decides whether a run happens in its task's worktree. The runner makes that when the run leaves the queue. */

/** The same for the task's whole life: some agents resume a conversation only where it began. */
export function taskWorktree({ projectKey, phaseId, taskId }: TaskName): string {
  return worktreePath(`${slugify(taskId)}-${sha256(JSON.stringify([projectKey, phaseId, taskId])).slice(0, 8)}`);
}

/** Dispatching to a task from within its worktree means the user's workspace behind it. */
export function outsideOwnWorktree(workspace: string, task: TaskName): string {
  return worktreeAround(workspace) === taskWorktree(task) ? originOf(workspace) : workspace;
}

export function inWorktreeIfAsked(plan: RunPlan): RunPlan {
  const { overrides, contract, config, workspace } = plan;
  if (isInHome(workspace)) return plan;

  const asked = overrides.worktree ?? contract.worktree;
  const origin = originOfEarlierRuns(plan);
  if (origin !== undefined) {
    const warnings = warningsFrom({
      STAYS_IN_WORKTREE: asked === false && 'The task began in a worktree, and goes on there until it is accepted.',
    });
    return inWorktree({ ...plan, warnings: [...plan.warnings, ...warnings] }, taskWorktree(taskNameOf(plan)), origin);
  }

  // A flow's own contracts, which lie in the home, run where their flow says.
  if (!(asked ?? (config.worktree && !isInHome(contract.path)))) return plan;
  const standing = changedAndNotUndone(plan);
  if (standing.length === 0) return inWorktree(plan, taskWorktree(taskNameOf(plan)), { workspace, tree: plan.tree });

  const obstacle = refusal(
    'WORK_IN_WORKSPACE',
    `Earlier runs of this task changed ${listSome(standing)} in the workspace. A worktree would take that for the old code.`,
    'Go on with --no-worktree, or take those runs back first with `agentctl undo`.',
  );
  if (asked) throw obstacle;
  return { ...plan, warnings: [...plan.warnings, notInWorktree(obstacle)] };
}

/** For work that only the configuration asks to put in a worktree, and that cannot go there. */
export function notInWorktree(obstacle: Error): Warning {
  const message = `${obstacle.message} So this runs in your own checkout: do not edit there until it has ended.`;
  return { code: 'NOT_IN_WORKTREE', message };
}

/** The plan for the same run in the worktree `tree`. */
export function inWorktree(plan: RunPlan, tree: string, origin: NonNullable<RunPlan['origin']>): RunPlan {
  return { ...plan, origin, tree, workspace: path.join(tree, path.relative(origin.tree, origin.workspace)) };
}

export function hasWorkInWorkspace(plan: RunPlan): boolean {
  return earlierWorkOf(historyOf(taskNameOf(plan)), plan.workspace).origin !== null;
}

/** Undefined unless the task has run in its worktree, and belongs there still. A run that never got going does not count. */
function originOfEarlierRuns(plan: RunPlan): RunPlan['origin'] {
  const history = historyOf(taskNameOf(plan));
  const tree = taskWorktree(taskNameOf(plan));
  const last = history.runs.findLast((run) => worktreeAround(run.workspace) === tree);
  if (last === undefined) return undefined;

  // An accepted task gets no further run, but dispatching its contract again must find the earlier one.
  const wasAcceptedThere = taskStatusOf(history).state === 'accepted' && isInHome(history.runs.at(-1)?.workspace ?? '');
  const belongs =
    last.finishedAt === null || wasAcceptedThere || earlierWorkOf(history, last.workspace).origin !== null;
  return belongs ? ifPresent(() => loadPlan(last.id).origin) : undefined;
}

/** The files that the task's runs have changed in the plan's workspace, and that no undo has put back. */
function changedAndNotUndone(plan: RunPlan): string[] {
  const own = earlierWorkOf(historyOf(taskNameOf(plan)), plan.workspace).timeline.filter(({ isOwn }) => isOwn);
  const first = new Map<string, FileState | null>(own.toReversed().map(({ path: file, before }) => [file, before]));
  const last = new Map(own.map(({ path: file, after }) => [file, after]));
  return [...last.keys()].filter((file) => !isSameState(first.get(file), last.get(file)));
}
