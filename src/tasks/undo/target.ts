import { loadHistory } from '../../attempts/history.ts';
import { isWorkspaceRun, type TaskHistory } from '../../attempts/task-state.ts';
import { isCombinedCheck } from '../../job/plan.ts';
import { getRun, isLive, type RunRecord, runsWithPrefix } from '../../ledger/runs.ts';
import { readReversal, type UndoRecord, undosWithPrefix } from '../../ledger/undos.ts';
import { findRunOrTask, nameIsAlsoAnId, runOfTask, taskHereNamed } from '../../runs/find.ts';
import { acceptedRun } from '../../runs/run-of-task.ts';
import { assertEnded } from '../../runs/sealed.ts';
import { loadPlan, observationsOf } from '../../runs/stored-run.ts';
import { appliedChangeOf } from '../../runs/worktree/applied.ts';
import { usageError } from '../../system/errors.ts';
import { planUndo, planUndoOfUndo, type UndoPlan } from './plan.ts';

/** What the name given to `undo` stands for. */
export interface UndoTarget {
  run: RunRecord;
  intended: UndoPlan;
  /** When the earlier undo was made, if that is what is to be taken back. */
  undoneAt?: string;
  /** If a task was named: its earlier runs that changed files too, newest first. */
  earlierRuns?: RunRecord[];
}

export async function findUndoTarget(name: string, violationsOnly: boolean): Promise<UndoTarget> {
  const earlier = undoNamed(name);
  if (earlier !== undefined) {
    if (violationsOnly)
      throw usageError('USAGE', `${earlier.id} is an undo, which has no violations.`, 'Leave out --violations.');
    const intended = planUndoOfUndo(readReversal(earlier.id));
    return { run: getRun(earlier.runId), intended, undoneAt: earlier.createdAt };
  }

  const { run: named, task } = await findRunOrTask(name);
  const run = task === undefined ? named : await runOfTask(task, (history) => runsToUndo(history, violationsOnly)[0]);
  assertEnded(run);
  const earlierRuns = task === undefined || violationsOnly ? [] : runsToUndo(loadHistory(task.ref), false).slice(1);
  return { run, intended: await planUndo(run, violationsOnly), earlierRuns };
}

function undoNamed(name: string): UndoRecord | undefined {
  const prefix = name.trim().toLowerCase();
  const [undo, ...others] = prefix === '' ? [] : undosWithPrefix(prefix);
  if (undo === undefined || undo.id === prefix) return undo;

  const isUnique = others.length + runsWithPrefix(prefix).length === 0;
  const namesake = taskHereNamed(name);
  if (namesake === undefined && !isUnique)
    throw usageError('RUN_AMBIGUOUS', `Several runs or undos start with "${name}".`, 'Type more of the id.');
  if (namesake !== undefined && isUnique) throw nameIsAlsoAnId(namesake, 'undo', undo.id);
  return isUnique ? undo : undefined;
}

/** Newest first. The run through which a worktree's change was accepted stands for all of that change. */
function runsToUndo(history: TaskHistory, violationsOnly: boolean): RunRecord[] {
  const accepted = acceptedRun(history);
  if (accepted !== undefined && appliedChangeOf(accepted.id) !== undefined) return [accepted];

  const hasWorkToUndo = (run: RunRecord) =>
    isLive(run) || observationsOf(run.id)[violationsOnly ? 'violations' : 'changes'].length > 0;
  const runs = history.runs.filter((run) => isWorkspaceRun(run) && !isCombinedCheck(loadPlan(run.id)));
  return runs.filter(hasWorkToUndo).reverse();
}
