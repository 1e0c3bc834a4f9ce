import { refuseIfClosedOrHalted } from '../../attempts/admission.ts';
import { fullTaskName, historyOf } from '../../attempts/history.ts';
import { isAcceptedOrClosed, isWorkspaceRun, taskStatusOf } from '../../attempts/task-state.ts';
import { whyCannotStart } from '../../checks/cannot-start.ts';
import { CONFIG_FILE } from '../../config/config.ts';
import { hasOwnWorktree } from '../../job/plan.ts';
import { getRun, isLive, type RunRecord } from '../../ledger/runs.ts';
import { findTask } from '../../ledger/tasks.ts';
import { copyNotebook } from '../../notebook/notebook.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { loadPlan, observationsOf } from '../../runs/stored-run.ts';
import { AgentctlError, type Warning } from '../../system/errors.ts';
import { oneLine, shellWord } from '../../system/text.ts';
import { applyToWorkspace } from '../../tasks/accept-worktree.ts';
import { waitUntilEnded } from '../../tasks/recheck-before-accept.ts';
import { endWorktree } from '../../tasks/worktree.ts';
import { flowInterrupted } from '../runtime/driver.ts';
import { keptNotebookRoot } from './folders.ts';
import type { LongrunRecord, LongrunStop } from './record.ts';
import { failure } from './stops.ts';
import type { Supervisor } from './supervisor.ts';

/* What is different for a long run that works in its task's worktree. The runner makes that, as it does for any task. */

/** Merges the work into the user's workspace, as `accept` does. Returns why that was refused, which changes nothing, or null. */
export async function mergeIntoWorkspace(runId: string, { session, observer }: Supervisor) {
  const [run, plan] = [getRun(runId), loadPlan(runId)];
  try {
    // A supervisor that was killed may have left a combined check running.
    for (const live of historyOf(session.task).runs.filter(isLive)) await waitUntilEnded(live, run, observer);
    const checkAcceptable = async () => refuseIfClosedOrHalted(historyOf(session.task));
    if (hasOwnWorktree(plan)) await applyToWorkspace(run, plan, { isUnattended: true, checkAcceptable }, observer);
    return null;
  } catch (error) {
    if (observer.signal?.aborted) throw flowInterrupted();
    if (error instanceof AgentctlError) return error;
    throw error;
  }
}

/** Once its task is accepted or closed. The notebook then waits in the home. */
export async function removeWorktree({ task, worktree }: LongrunRecord): Promise<Warning[]> {
  const record = worktree && findTask(task);
  return record ? endWorktree(record.ref) : [];
}

/** For a long run that is done. Safe to repeat. */
export async function leaveWorktree(session: LongrunRecord): Promise<Warning[]> {
  const warnings = await removeWorktree(session);
  copyNotebook(keptNotebookRoot(session), session.root);
  return warnings;
}

/** The `setup` failed, or a check could not start before the first worker. So no worker was started. */
export function hasFailedToPrepare({ runId, workerError }: SealedResult): boolean {
  const isSetup = workerError?.code === 'CHECK_SETUP' && hasOwnWorktree(loadPlan(runId));
  return isSetup && observationsOf(runId).snapshots.before === undefined;
}

/** For the checks before any work. A worktree may lack what the user's workspace has, and no worker can mend that. */
export function cannotStartStop({ runId }: SealedResult, { root, excused }: LongrunRecord): LongrunStop | null {
  const { origin, workspace, tree } = loadPlan(runId);
  if (origin === undefined) return null;

  const reasons = observationsOf(runId).checks.flatMap((check) => {
    const why = whyCannotStart(check, { root: workspace, tree, repository: origin.tree });
    const isExcused = excused.includes(check.command);
    return why === null || isExcused
      ? []
      : `\`${oneLine(check.command, 120)}\` cannot start in the worktree: it ${why}.`;
  });
  const advice = `Install what it needs in your own checkout, or add it to \`copy\` or \`setup\` in ${CONFIG_FILE}.`;
  return reasons.length === 0 ? null : failure('CHECK_SETUP', [...reasons, advice].join(' '), root);
}

/** The checks that come before a merge are no iterations, and mostly run in another worktree. */
export function withoutMergeChecks(runs: RunRecord[]): RunRecord[] {
  return runs.filter(({ id, purpose }) => purpose !== 'recheck' || loadPlan(id).recheck?.beforeAccepting === undefined);
}

/** The commands for work that has not reached the user's workspace. */
export interface UnmergedWork {
  /** Null unless the latest work passed its checks. */
  accept: string | null;
  close: string;
}

export function unmergedWorkOf({ task, worktree }: LongrunRecord): UnmergedWork | null {
  if (!worktree) return null;

  const history = historyOf(task);
  const ended = withoutMergeChecks(history.runs).filter((run) => isWorkspaceRun(run) && !isLive(run));
  const last = ended.findLast(({ id }) => observationsOf(id).snapshots.last !== undefined);
  if (isAcceptedOrClosed(taskStatusOf(history).state) || !last || observationsOf(last.id).taskFiles.length === 0)
    return null;

  return {
    accept: last.deliverable && last.checkCount > 0 ? `agentctl accept ${last.id}` : null,
    close: `agentctl task close ${shellWord(fullTaskName(task))}`,
  };
}
