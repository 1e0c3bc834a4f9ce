import fs from 'node:fs';
import { isPersonsCheck, isWorkspaceRun, type TaskHistory } from '../attempts/task-state.ts';
import { isReadOnly } from '../contract/contract.ts';
import type { EarlierWork, OpenViolation, PastChange } from '../job/job.ts';
import { type RunPlan, usersWorkspace } from '../job/plan.ts';
import { sealedFilesIn } from '../ledger/artifacts.ts';
import type { Decision } from '../ledger/events.ts';
import { type RunRecord, runsInWorkspace } from '../ledger/runs.ts';
import { readReversal, undosInWorkspace } from '../ledger/undos.ts';
import { manifestPath } from '../snapshot/manifests.ts';
import { type Change, isSameState, pathsOf } from '../snapshot/snapshot.ts';
import { pick } from '../system/collections.ts';
import { isInHome } from '../system/home.ts';
import { namedByWorker } from '../verdict/claims.ts';
import type { RuleContext } from '../verdict/path-rules.ts';
import { allowancesOf, loadPlan, observationsOf } from './stored-run.ts';

/**
 * What happened to a task's files in one workspace before the position `end`. A run's position is its sequence number,
 * and an undo's is half-way to the next. Work that has been accepted or set aside is no longer the task's.
 */
export function earlierWorkOf(history: TaskHistory, workspace: string, end = Number.POSITIVE_INFINITY): EarlierWork {
  const start = worktreeStartOf(history, workspace, end);
  const own = runsSinceFreshStart(history, workspace, end)
    .filter((run) => run.sequence >= (start?.run.sequence ?? 0) && run.sequence < end)
    .map(withObservations);
  const oldest = start ?? own[0];
  if (oldest === undefined) return { origin: null, timeline: [], lastSeen: null, violations: [], usersFiles: [] };

  const timeline = [...(start ? carriedInto(start) : []), ...timelineOf(oldest.run, end)];
  const since = (position: number) => timeline.filter((change) => change.position >= position);

  const base = start?.observations.snapshots.base;
  const first = base === undefined ? own.find(isFirstWork) : start;
  const compared = own.findLast(({ observations }) => observations.snapshots.after !== undefined);
  const last = own.findLast(
    ({ run, observations }) => isWorkspaceRun(run) && observations.snapshots.last !== undefined,
  );

  const after = ({ run }: ObservedRun) => since(positionAfter(run.sequence));
  const firstSnapshot = base ?? first?.observations.snapshots.before ?? '';
  const lastSnapshot = last?.observations.snapshots.last;

  return {
    origin: first ? { snapshot: firstSnapshot, ...pick(loadPlan(first.run.id).contract, 'scope', 'outOfScope') } : null,
    timeline: since(first?.run.sequence ?? end),
    lastSeen: last && lastSnapshot !== undefined ? { snapshot: lastSnapshot, changesSince: after(last) } : null,
    violations: compared ? notSeenReverted(compared.observations.violations, after(compared)) : [],
    usersFiles: usersFilesIn(history),
    editedByHand: runsSinceFreshStart(history, workspace, end)
      .filter((run) => isPersonsCheck(run) && run.sequence < end)
      .flatMap(({ id }) => pathsOf(observationsOf(id).leadEdits)),
    ...(start && { conflicts: start.observations.worktreeStart?.conflicts ?? [] }),
  };
}

/** The run that last made this worktree, which may be the one at `end` itself. The task's earlier work begins there. */
export function worktreeStartOf(history: TaskHistory, workspace: string, end = Number.POSITIVE_INFINITY) {
  if (!isInHome(workspace)) return undefined;
  const madeIt = ({ id }: RunRecord) => observationsOf(id).worktreeStart !== undefined;
  const run = runsSinceFreshStart(history, workspace, end).findLast((one) => one.sequence <= end && madeIt(one));
  return run && withObservations(run);
}

function carriedInto({ run, observations: { worktreeStart } }: ObservedRun): (PastChange & { position: number })[] {
  const as = (isOwn: boolean) => (change: Change) => ({ ...change, isOwn, position: run.sequence });
  return worktreeStart ? [...worktreeStart.carried.map(as(true)), ...worktreeStart.setupChanges.map(as(false))] : [];
}

function runsSinceFreshStart({ runs, decisions }: TaskHistory, workspace: string, end: number): RunRecord[] {
  const startsAfter = lastFreshStart(decisions, end)?.afterSequence ?? 0;
  return runs.filter((run) => run.workspace === workspace && run.sequence > startsAfter);
}

/** The last decision after which earlier work no longer counts. Reopening an accepted run takes its acceptance back. */
function lastFreshStart(decisions: Decision[], end: number): Decision | undefined {
  const isTakenBack = (accepted: Decision) =>
    decisions.some(({ kind, runId }) => kind === 'reopened' && runId === accepted.runId);
  return decisions.findLast(
    (decision) =>
      positionAfter(decision.afterSequence) < end &&
      (decision.startsAfresh || (decision.kind === 'accepted' && !isTakenBack(decision))),
  );
}

/** The position of whatever happened between this run and the next. */
export function positionAfter(sequence: number): number {
  return sequence + 0.5;
}

export const withObservations = (run: RunRecord) => ({ run, observations: observationsOf(run.id) });
type ObservedRun = ReturnType<typeof withObservations>;

/** A run that never got going is no starting point: what a person edits before the repeat is not the task's work. */
function isFirstWork({ run, observations: { changes, snapshots } }: ObservedRun): boolean {
  const didNothing = run.status === 'ERROR' && !run.attemptCounted && changes.length === 0;
  if (isReadOnly(run.taskType) || didNothing) return false;
  return snapshots.before !== undefined && fs.existsSync(manifestPath(snapshots.before));
}

/** What every run and undo in the workspace changed, from `oldest` on. */
function timelineOf(oldest: RunRecord, end: number): (PastChange & { position: number })[] {
  const { workspace, sequence: start, taskRef } = oldest;
  const runs = runsInWorkspace(workspace, start).filter((run) => run.sequence < end && isWorkspaceRun(run));
  const undos = undosInWorkspace(workspace).filter(
    ({ afterSequence }) => afterSequence >= start && positionAfter(afterSequence) < end,
  );

  const at = (position: number, isOwn: boolean) => (change: Change) => ({ ...change, position, isOwn });
  const byRuns = runs.flatMap((run) => {
    const { leadEdits, changes, checkChanges } = observationsOf(run.id);
    const edits = [...leadEdits, ...changes].map(at(run.sequence, run.taskRef === taskRef));
    return [...edits, ...checkChanges.map(at(run.sequence, false))];
  });
  const byUndos = undos.flatMap((undo) =>
    (readReversal(undo.id)?.files ?? []).map(at(positionAfter(undo.afterSequence), undo.taskRef === taskRef)),
  );
  return [...byRuns, ...byUndos].sort((one, other) => one.position - other.position);
}

/** Once another task has found a file as it should be, later changes to it are not held against this task. */
function notSeenReverted(violations: OpenViolation[], later: PastChange[]): OpenViolation[] {
  const byOthers = later.filter(({ isOwn }) => !isOwn);
  return violations.filter(
    ({ path, original }) => !byOthers.some((change) => change.path === path && isSameState(change.before, original)),
  );
}

/** The violations that a person has allowed and no worker has named, which are taken for that person's own edits. */
export function usersFilesIn({ runs }: TaskHistory): string[] {
  const allowed = new Set(pathsOf(runs.flatMap(allowancesOf)));

  for (const { id, workspace } of allowed.size === 0 ? [] : runs) {
    const observations = observationsOf(id);
    for (const { path } of observations.changes.filter(namedByWorker(observations, workspace))) allowed.delete(path);
  }
  return [...allowed];
}

/** What the rules on paths need, outside a run's execution. */
export function ruleContextOf(plan: RunPlan): RuleContext {
  return { plan, sealedFiles: sealedFilesIn(usersWorkspace(plan)) };
}
