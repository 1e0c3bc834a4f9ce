import fs from 'node:fs';
import { isMirrored, isReadOnly } from '../contract/contract.ts';
import { type Background, type Job, NO_BACKGROUND, type PastChange, type StandingViolation } from '../execution/job.ts';
import { type Observations, readObservations } from '../execution/observations.ts';
import { hashesSealedAt } from '../ledger/artifacts.ts';
import type { Decision } from '../ledger/decisions.ts';
import { type RunRecord, runsInWorkspace } from '../ledger/runs.ts';
import { undosInWorkspace } from '../ledger/undos.ts';
import { manifestPath } from '../snapshot/manifests.ts';
import { isSameState } from '../snapshot/snapshot.ts';
import { usersFilesIn } from '../tasks/authorship.ts';
import { loadHistory } from '../tasks/history.ts';
import type { TaskHistory } from '../tasks/rules/standing.ts';
import { readReversal } from '../tasks/undo/reversal.ts';
import { loadPlan, type RunPlan, runPath } from './plan.ts';
import { mirrorOfSession, usageOfSession } from './session.ts';

/** Hands steps 4 to 9 what they need of the ledger, as data. */
export function jobFor(run: RunRecord, plan: RunPlan): Job {
  return {
    plan,
    attempt: run.attempt,
    folder: runPath(run.id),
    background: backgroundOf(loadHistory(run.taskRef), run.workspace, run.sequence),
    sessionUsage: plan.sessionId === null ? null : usageOfSession(plan.sessionId),
    sessionMirror: plan.sessionId === null ? undefined : mirrorOfSession(plan.sessionId),
    hashesSealedAt,
  };
}

/**
 * What happened to a task's files in one workspace before the position `end`. A run's position is its sequence number,
 * and an undo's is half-way to the next. Work that has been accepted or set aside is no longer the task's.
 */
export function backgroundOf(history: TaskHistory, workspace: string, end = Number.POSITIVE_INFINITY): Background {
  const { runs, decisions } = history;
  const settledUpTo = lastCleanSlate(decisions, end)?.afterSequence ?? 0;
  const own = runs
    .filter((run) => run.workspace === workspace && run.sequence > settledUpTo && run.sequence < end)
    .map(observed);
  const [oldest] = own;
  if (oldest === undefined) return NO_BACKGROUND;

  const timeline = timelineOf(oldest.run, end);
  const since = (position: number) => timeline.filter((change) => change.position >= position);

  const first = own.find(isFirstWork);
  const compared = own.findLast(({ observations }) => observations.snapshots.after !== undefined);
  const last = own.findLast(
    ({ run, observations }) => !isMirrored(run.taskType) && observations.snapshots.last !== undefined,
  );

  return {
    origin: first === undefined ? null : originOf(first),
    timeline: since(first?.run.sequence ?? end),
    lastSeen:
      last?.observations.snapshots.last === undefined
        ? null
        : { snapshot: last.observations.snapshots.last, changesSince: since(justAfter(last.run.sequence)) },
    violations:
      compared === undefined
        ? []
        : notSeenReverted(compared.observations.violations, since(justAfter(compared.run.sequence))),
    usersFiles: usersFilesIn(history),
  };
}

/** A reopening that names the accepted run takes the acceptance back. */
function lastCleanSlate(decisions: Decision[], end: number): Decision | undefined {
  const isTakenBack = (accepted: Decision) =>
    decisions.some(({ kind, runId }) => kind === 'reopened' && runId === accepted.runId);
  return decisions.findLast(
    (decision) =>
      justAfter(decision.afterSequence) < end &&
      (decision.startsAfresh || (decision.kind === 'accepted' && !isTakenBack(decision))),
  );
}

/** The position of whatever happened between this run and the next. */
export function justAfter(sequence: number): number {
  return sequence + 0.5;
}

interface ObservedRun {
  run: RunRecord;
  observations: Observations;
}

function observed(run: RunRecord): ObservedRun {
  return { run, observations: readObservations(runPath(run.id)) };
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

function originOf({ run, observations }: ObservedRun): Background['origin'] {
  const { scope, outOfScope } = loadPlan(run.id).contract;
  return { snapshot: observations.snapshots.before ?? '', scope, outOfScope };
}

/** What every run and undo in the workspace changed, from `oldest` on. */
function timelineOf(
  { workspace, sequence: start, taskRef }: RunRecord,
  end: number,
): (PastChange & { position: number })[] {
  const runs = runsInWorkspace(workspace, start).filter((run) => run.sequence < end && !isMirrored(run.taskType));
  const undos = undosInWorkspace(workspace).filter(
    ({ afterSequence }) => afterSequence >= start && justAfter(afterSequence) < end,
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
      position: justAfter(undo.afterSequence),
      isOwn: undo.taskRef === taskRef,
    })),
  );
  return [...byRuns, ...byUndos].sort((one, other) => one.position - other.position);
}

/** Once another task has found a file as it should be, what becomes of it is no longer this task's affair. */
function notSeenReverted(violations: StandingViolation[], later: PastChange[]): StandingViolation[] {
  const byOthers = later.filter(({ isOwn }) => !isOwn);
  return violations.filter(
    ({ path, original }) => !byOthers.some((change) => change.path === path && isSameState(change.before, original)),
  );
}
