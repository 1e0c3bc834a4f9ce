import { tipOf } from '../../../git/branch.ts';
import { treeWith } from '../../../git/commit.ts';
import { changedBetween, mergeBase } from '../../../git/history.ts';
import { readHead } from '../../../git/repository.ts';
import { isWorktree } from '../../../git/worktrees.ts';
import { getBranch, getPlan } from '../../../ledger/pipeline/plans.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import { getPlanTask, notesOf, type PlanTask } from '../../../ledger/pipeline/tasks.ts';
import { findRunById, isLive } from '../../../ledger/runs.ts';
import { readSealedResult } from '../../../runs/sealed.ts';
import { summarizeRun } from '../../../runs/status.ts';
import { patchBetween } from '../../../snapshot/patch.ts';
import { LARGEST_SHOWN_PATCH_BYTES } from '../../../snapshot/patch-text.ts';
import { isEnvFile } from '../../../snapshot/special-files.ts';
import { pick } from '../../../system/collections.ts';
import { spendingOf } from '../../../tasks/usage.ts';
import { allowedActions } from '../actions/rules.ts';
import { redactorFor } from '../conflicts/excerpt.ts';
import { heldChangesOf } from '../conflicts/held.ts';
import { taskBranchOf } from '../names.ts';
import { provedRunOf } from '../proof.ts';
import { runsFor } from '../stage-work.ts';
import { isMerged } from '../states.ts';
import { uncommittedIn } from '../worktree/files.ts';
import { worktreeOf } from '../worktree/folder.ts';
import { summarizeTask } from './status.ts';

export type PlanTaskDetail = ReturnType<typeof describePlanTask>;

export function describePlanTask(task: PlanTask) {
  const { conflict, mergeCommit, warnings } = task.progress;
  const runs = runsFor(task);
  const unmerged = task.dependsOn.map(getPlanTask).filter((other) => !isMerged(other));

  return {
    ...summarizeTask(task),
    ...pick(task.spec, 'body', 'scope', 'steps', 'criteria'),
    ...pick(task.progress, 'slot', 'revisions', 'retries'),
    planTitle: getPlan(task.planId).title,
    projectName: getProject(task.projectId).name,
    checks: task.spec.checks.map(({ command }) => command),
    blockedBy: unmerged.map(({ id, taskId, title, status }) => ({ id, taskId, title, status })),
    branch: taskBranchOf(task),
    targetBranch: getBranch(task).name,
    worktree: isWorktree(worktreeOf(task)) ? worktreeOf(task) : null,
    conflictFiles: conflict?.files ?? [],
    conflictSides: task.status === 'merge_conflict' ? (conflict?.sides ?? []) : [],
    changedOutsideConflict: heldChangesOf(task),
    mergeCommit: task.status === 'merged' ? mergeCommit : null,
    proofSummary: provedRunOf(task)?.result.proof.summary ?? null,
    review: reviewOf(task),
    warnings,
    actions: allowedActions(task),
    runs: runs.map(summarizeRun),
    spending: spendingOf(runs),
    notes: notesOf(task.id),
  };
}

/** agentctl cannot see a worker take a step, so all steps count as completed once the work has passed its checks. */
export function stepsOf({ spec, progress }: PlanTask) {
  const status: 'completed' | 'pending' = progress.checked.length > 0 ? 'completed' : 'pending';
  return spec.steps.map((title, index) => ({ step_id: String(index + 1), step_title: title, status }));
}

/** The latest review of its change. */
export function reviewOf({ progress }: PlanTask) {
  const run = findRunById(progress.reviewRun ?? '');
  if (run === undefined || isLive(run)) return null;

  const { runId, summary, report, findings, limitations } = readSealedResult(run);
  return { runId, worker: run.worker, summary, report, findings, limitations };
}

/**
 * What the task would add to the plan's branch, uncommitted work included, or what it did add. While a merger's changes
 * outside a conflict are held, it is those. Secrets are left out.
 */
export async function diffOfPlanTask(task: PlanTask) {
  const { root } = getProject(task.projectId);
  const { id, taskId, title } = task;
  const range = await rangeOf(task, root);
  if (range === null) return { id, taskId, title, modifiedFiles: [], patch: '' };

  const patch = redactorFor(task).text(await patchBetween(...range, LARGEST_SHOWN_PATCH_BYTES));
  return { id, taskId, title, modifiedFiles: await changedBetween(...range), patch };
}

async function rangeOf(task: PlanTask, root: string): Promise<[cwd: string, from: string, to: string] | null> {
  const { mergeCommit, conflict } = task.progress;
  if (task.status === 'merged' && mergeCommit !== null) return [root, `${mergeCommit}^`, mergeCommit];
  const held = heldChangesOf(task);
  if (held !== null && conflict?.resolution) return [root, held.without, conflict.resolution];

  const worktree = worktreeOf(task);
  const isOpen = isWorktree(worktree) && (conflict === null || task.status !== 'merging');
  const head = isOpen ? await readHead(worktree) : await tipOf(root, taskBranchOf(task));
  // A plan's branch is deleted when it lands, also if it has left this task out.
  const plan = (await tipOf(root, getBranch(task).name)) ?? (await tipOf(root, getBranch(task).base));
  if (head === null || plan === null) return null;

  const edits = isOpen ? (await uncommittedIn(task)).edits.filter((file) => !isEnvFile(file)) : [];
  const cwd = isOpen ? worktree : root;
  return [cwd, await mergeBase(cwd, head, plan), edits.length === 0 ? head : await treeWith(worktree, head, edits)];
}
