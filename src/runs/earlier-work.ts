import fs from 'node:fs';
import type { TaskHistory } from '../attempts/task-state.ts';
import { isReadOnly, isReportTask } from '../contract/contract.ts';
import type { EarlierWork, OpenViolation, PastChange } from '../job/job.ts';
import type { Observations } from '../job/observations.ts';
import type { RunPlan } from '../job/plan.ts';
import { sealedFilesIn } from '../ledger/artifacts.ts';
import type { Decision } from '../ledger/decisions.ts';
import { type RunRecord, runsInWorkspace } from '../ledger/runs.ts';
import { readReversal, undosInWorkspace } from '../ledger/undos.ts';
import { manifestPath } from '../snapshot/manifests.ts';
import { isSameState, pathsOf } from '../snapshot/snapshot.ts';
import { namedByWorker } from '../verdict/claims.ts';
import type { RuleContext } from '../verdict/path-rules.ts';
import { loadPlan, observationsOf } from './plan.ts';

/**
 * What happened to a task's files in one workspace before the position `end`. A run's position is its sequence number,
 * and an undo's is half-way to the next. Work that has been accepted or set aside is no longer the task's.
 */
export function earlierWorkOf(history: TaskHistory, workspace: string, end = Number.POSITIVE_INFINITY): EarlierWork {
  const { runs, decisions } = history;
  const startsAfter = lastFreshStart(decisions, end)?.afterSequence ?? 0;
  const own = runs
    .filter((run) => run.workspace === workspace && run.sequence > startsAfter && run.sequence < end)
    .map(observed);
  const [oldest] = own;
  if (oldest === undefined) return { origin: null, timeline: [], lastSeen: null, violations: [], usersFiles: [] };

  const timeline = timelineOf(oldest.run, end);
  const since = (position: number) => timeline.filter((change) => change.position >= position);

  const first = own.find(isFirstWork);
  const compared = own.findLast(({ observations }) => observations.snapshots.after !== undefined);
  const last = own.findLast(
    ({ run, observations }) => !isReportTask(run.taskType) && observations.snapshots.last !== undefined,
  );

  return {
    origin: first === undefined ? null : originOf(first),
    timeline: since(first?.run.sequence ?? end),
    lastSeen:
      last?.observations.snapshots.last === undefined
        ? null
        : { snapshot: last.observations.snapshots.last, changesSince: since(positionAfter(last.run.sequence)) },
    violations:
      compared === undefined
        ? []
        : notSeenReverted(compared.observations.violations, since(positionAfter(compared.run.sequence))),
    usersFiles: usersFilesIn(history),
  };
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

interface ObservedRun {
  run: RunRecord;
  observations: Observations;
}

function observed(run: RunRecord): ObservedRun {
  return { run, observations: observationsOf(run.id) };
}

/** A run that never got going is no starting point: what a person edits before the repeat is not the task's work. */
function isFirstWork({ run, observations: { changes, snapshots } }: ObservedRun): boolean {
  const didNothing = run.status === 'ERROR' && !run.attemptCounted && changes.length === 0;
  return (
    !isReadOnly(run.taskType) &&
    !didNothing &&
    snapshots.before !== undefined &&
    fs.existsSync(manifestPath(snapshots.before))
  );
}

function originOf({ run, observations }: ObservedRun): EarlierWork['origin'] {
  const { scope, outOfScope } = loadPlan(run.id).contract;
  return { snapshot: observations.snapshots.before ?? '', scope, outOfScope };
}

/** What every run and undo in the workspace changed, from `oldest` on. */
function timelineOf(
  { workspace, sequence: start, taskRef }: RunRecord,
  end: number,
): (PastChange & { position: number })[] {
  const runs = runsInWorkspace(workspace, start).filter((run) => run.sequence < end && !isReportTask(run.taskType));
  const undos = undosInWorkspace(workspace).filter(
    ({ afterSequence }) => afterSequence >= start && positionAfter(afterSequence) < end,
  );

  const byRuns = runs.map(observed).flatMap(({ run, observations: { leadEdits, changes, checkChanges } }) => [
    ...[...leadEdits, ...changes].map((change) => ({
      ...change,
      position: run.sequence,
      isOwn: run.taskRef === taskRef,
    })),
    ...checkChanges.map((change) => ({ ...change, position: run.sequence, isOwn: false })),
  ]);
  const byUndos = undos.flatMap((undo) =>
    (readReversal(undo.id)?.files ?? []).map((change) => ({
      ...change,
      position: positionAfter(undo.afterSequence),
      isOwn: undo.taskRef === taskRef,
    })),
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
  const rechecks = runs.filter(({ purpose }) => purpose === 'recheck');
  const allowed = new Set(rechecks.flatMap(({ id }) => pathsOf(loadPlan(id).recheck?.allowances ?? [])));

  for (const { id, workspace } of allowed.size === 0 ? [] : runs) {
    const observations = observationsOf(id);
    for (const { path } of observations.changes.filter(namedByWorker(observations, workspace))) allowed.delete(path);
  }
  return [...allowed];
}

/** What the rules on paths need, outside a run's execution. */
export function ruleContextOf(plan: RunPlan): RuleContext {
  return { plan, sealedFiles: sealedFilesIn(plan.workspace) };
}
