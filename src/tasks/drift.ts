import { isWorkspaceRun, type TaskHistory } from '../attempts/task-state.ts';
import { compileScope } from '../contract/scope.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { changedOnlyInLineEndings } from '../snapshot/line-endings.ts';
import { isSameState, pathsOf, type Snapshot } from '../snapshot/snapshot.ts';
import { unique } from '../system/collections.ts';
import { workChanges } from '../verdict/changes.ts';
import { testOrCheckScriptMatcher } from '../verdict/weakened-tests.ts';
import type { WorkspaceDrift } from './acceptance-rules.ts';
import { currentWork, lastSnapshotOf, workLeftBy } from './current-work.ts';
import { checksBeforeAccepting } from './recheck-before-accept.ts';

/** How the files that the task's verdict rests on have changed since the run. */
export async function driftSince(run: RunRecord, history: TaskHistory): Promise<WorkspaceDrift> {
  const now = await currentWork(run, history);
  const violations = pathsOf(now.violations);
  if (!isWorkspaceRun(run) && now.changes.length === 0) return { changedSince: [], violations };

  const then = workLeftBy(run, history);
  if (then === undefined) return { changedSince: ['all of them, for its snapshot is gone'], violations };

  // For a task that changed nothing itself, such as a lone validation, every file in its scope counts.
  const own = pathsOf([...then.changes, ...now.changes]);
  const since = workChanges(then.snapshot, now.snapshot, now);
  const tests = pathsOf(since.filter(({ before }) => before !== null)).filter(testOrCheckScriptMatcher(now.plan));
  const counted = own.length > 0 ? own : pathsOf(since).filter(compileScope(now.plan.contract).allows);
  const files = unique([...counted, ...tests]);
  const differingIn = (snapshot: Snapshot | undefined) =>
    files.filter((file) => !isSameState(snapshot?.files.get(file), now.snapshot.files.get(file)));

  // If the rechecks made by `accept` failed, other files were the cause, so that is not held against this run.
  const ownRechecks = checksBeforeAccepting(run, history);
  const laterFailure = history.runs.find(
    (other) =>
      !ownRechecks.includes(other) &&
      other.sequence > run.sequence &&
      other.errorCode === 'CHECK_FAILED' &&
      isWorkspaceRun(other) &&
      differingIn(lastSnapshotOf(other)).length === 0,
  );
  const changedSince = differingIn(then.snapshot);
  const stale = since.filter(({ path }) => changedSince.includes(path));
  const lineEndingsOnly = changedOnlyInLineEndings(stale, now.snapshot);
  return { changedSince, lineEndingsOnly, violations, laterFailure };
}
