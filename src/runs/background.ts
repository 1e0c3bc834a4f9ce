import { isMirrored, isReadOnly } from '../contract/contract.ts';
import { hashesSealedAt } from '../ledger/artifacts.ts';
import { type RunRecord, runsInWorkspace, runsOfSession, runsOfTask } from '../ledger/runs.ts';
import { type TokenUsage, UNKNOWN_USAGE } from '../workers/worker.ts';
import { isSameState } from '../workspace/snapshot/snapshot.ts';
import { type Background, type Job, NO_BACKGROUND, type PastChange } from './execution/job.ts';
import { type Observations, readObservations } from './execution/observations.ts';
import { loadPlan, type RunPlan, runPath } from './plan.ts';

/** Hands steps 4 to 9 what they need of the ledger, as data. */
export function jobFor(run: RunRecord, plan: RunPlan): Job {
  return {
    plan,
    attempt: run.attempt,
    folder: runPath(run.id),
    background: backgroundOf(run.taskRef, run.workspace, run.sequence),
    sessionUsage: plan.sessionId === null ? null : usageOfSession(plan.sessionId),
    hashesSealedAt,
  };
}

/** What happened to a task's files in one workspace, up to but not including the run numbered `before`. */
export function backgroundOf(taskRef: number, workspace: string, before = Number.POSITIVE_INFINITY): Background {
  const own = runsOfTask(taskRef)
    .filter((run) => run.workspace === workspace && run.sequence < before)
    .map(withObservations);

  const first = own.find(isFirstWork);
  const compared = own.findLast(({ observations }) => observations.snapshots.after !== undefined);
  const since = Math.min(first?.run.sequence ?? before, compared?.run.sequence ?? before);
  if (since === before) return NO_BACKGROUND;

  const timeline = runsInWorkspace(workspace, since)
    .filter((run) => run.sequence < before && !isMirrored(run.taskType))
    .flatMap((run) => changesOf(withObservations(run), taskRef));

  return {
    origin: first === undefined ? null : originOf(first),
    timeline: timeline.filter(({ sequence }) => sequence >= (first?.run.sequence ?? before)),
    violations: (compared?.observations.violations ?? []).filter(
      (violation) => !wasSeenReverted(violation, timeline, compared?.run.sequence ?? before),
    ),
  };
}

interface ObservedRun {
  run: RunRecord;
  observations: Observations;
}

function withObservations(run: RunRecord): ObservedRun {
  return { run, observations: readObservations(runPath(run.id)) };
}

/** A run that never got going is no starting point: what a person edits before the repeat is not the task's work. */
function isFirstWork({ run, observations }: ObservedRun): boolean {
  const didNothing = run.status === 'ERROR' && observations.changes.length === 0;
  return !isReadOnly(run.taskType) && observations.snapshots.before !== undefined && !didNothing;
}

function originOf({ run, observations }: ObservedRun): Background['origin'] {
  const { scope, outOfScope } = loadPlan(run.id).contract;
  return { snapshot: observations.snapshots.before ?? '', scope, outOfScope };
}

type NumberedChange = PastChange & { sequence: number };

function changesOf({ run, observations }: ObservedRun, taskRef: number): NumberedChange[] {
  const { sequence } = run;
  return [
    ...observations.changes.map((change) => ({ ...change, sequence, isOwn: run.taskRef === taskRef })),
    ...observations.checkChanges.map((change) => ({ ...change, sequence, isOwn: false })),
  ];
}

/** Once another run has found the file as it should be, what becomes of it is no longer this task's affair. */
function wasSeenReverted(
  { path, original }: Background['violations'][number],
  timeline: NumberedChange[],
  after: number,
): boolean {
  return timeline.some(
    (change) => change.sequence > after && change.path === path && isSameState(change.before, original),
  );
}

/** Some agents report a resumed conversation's whole usage, from which this is taken away. */
function usageOfSession(sessionId: string): TokenUsage | null {
  const usages = runsOfSession(sessionId).map((run) => run.tokenUsage ?? UNKNOWN_USAGE);
  if (usages.length === 0) return null;

  const sum = (field: keyof TokenUsage) =>
    usages.reduce<number | null>(
      (total, { [field]: value }) => (total === null || value === null ? null : total + value),
      0,
    );
  return {
    input: sum('input'),
    cachedInput: sum('cachedInput'),
    output: sum('output'),
    total: sum('total'),
    costUsd: sum('costUsd'),
  };
}
