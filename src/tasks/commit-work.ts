import { isWorkspaceRun, type TaskHistory } from '../attempts/task-state.ts';
import { compileScope } from '../contract/scope.ts';
import { hasOwnWorktree } from '../job/plan.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { positionAfter } from '../runs/earlier-work.ts';
import { loadPlan } from '../runs/stored-run.ts';
import { appliedChangeOf } from '../runs/worktree/applied.ts';
import { workInWorktree } from '../runs/worktree/work.ts';
import { mergeChanges, withMergeMarkers } from '../snapshot/merge.ts';
import { fetchContents } from '../snapshot/patch.ts';
import { isRestorable } from '../snapshot/restore-files.ts';
import { type Change, GIT_HOOKS, isIgnored, pathsOf, repositoryOf, type Snapshot } from '../snapshot/snapshot.ts';
import { isEnvFile } from '../snapshot/special-files.ts';
import { refusal } from '../system/errors.ts';
import { listSome } from '../system/text.ts';
import { type TaskWork, workLeftBy } from './current-work.ts';

export interface WorkToCommit {
  /** Both sides of each are in the store. */
  changes: Change[];
  /** The changes of the task's earlier acceptances, oldest first. They may have been committed, or not. */
  earlier: Change[][];
  /** The task's files that do not belong in a commit. */
  leftOut: string[];
}

export const BY_HAND = 'Accept it with no commit, and commit it by hand.';

/** The task's change, whether or not the run has been accepted. */
export async function workToCommit(run: RunRecord, history: TaskHistory): Promise<WorkToCommit> {
  const plan = loadPlan(run.id);
  const left = workLeftBy(run, history);
  if (left === undefined) {
    if (!isWorkspaceRun(run)) return { changes: [], earlier: [], leftOut: [] };
    throw refusal('SNAPSHOT_MISSING', `\`agentctl gc\` has freed the files of run ${run.id}.`, BY_HAND);
  }

  const acceptance = history.decisions.findLast(({ kind, runId }) => kind === 'accepted' && runId === run.id);
  const end =
    acceptance && acceptance === history.decisions.at(-1) ? positionAfter(acceptance.afterSequence) : undefined;
  const all = hasOwnWorktree(plan) ? await workInWorktree(plan, history, end) : withoutUsersFiles(left);
  const isForGit = commitFilterOf(history);
  const changes = all.filter(isForGit);
  await fetchContents(changes, left.snapshot);

  const nested = pathsOf(changes).filter((file) => repositoryOf(left.snapshot.repositories, file)?.folder);
  if (nested.length > 0) throw inOtherRepository(nested);
  const lost = pathsOf(changes.filter((change) => !isRestorable(change)));
  if (lost.length > 0) throw refusal('SNAPSHOT_MISSING', `agentctl has no copy of ${listSome(lost)}.`, BY_HAND);
  const unresolved = withMergeMarkers(changes);
  if (unresolved.length > 0) {
    const hint = `To have the worker deal with it: agentctl retry ${run.id} --dispatch`;
    throw refusal('APPLY_CONFLICT', `Conflict markers are left in ${listSome(unresolved)}.`, hint);
  }
  const earlier = await earlierAcceptedWork(run, history, left.snapshot);
  return { changes, earlier, leftOut: pathsOf(all.filter((change) => !isForGit(change))) };
}

/** A `.env` file that no contract names is a person's own, and no diff has shown what is in it. */
function commitFilterOf({ runs }: TaskHistory): (change: Change) => boolean {
  const isNamed = (file: string) => runs.some(({ id }) => compileScope(loadPlan(id).contract).namesLiterally(file));
  return (change) =>
    !isIgnored(change) && !change.path.startsWith(`${GIT_HOOKS}/`) && (!isEnvFile(change.path) || isNamed(change.path));
}

const withoutUsersFiles = ({ changes, usersFiles }: TaskWork) =>
  changes.filter(({ path }) => !usersFiles.includes(path));

/** A task that is continued after it was accepted builds on that work. What the user has taken back since is left out. */
async function earlierAcceptedWork(run: RunRecord, history: TaskHistory, now: Snapshot): Promise<Change[][]> {
  const isAccepted = ({ id }: RunRecord) =>
    history.decisions.some(({ kind, runId }) => kind === 'accepted' && runId === id);
  const isForGit = commitFilterOf(history);
  const steps: Change[][] = [];

  for (const accepted of history.runs.filter((other) => other.sequence < run.sequence && isAccepted(other))) {
    const left = hasOwnWorktree(loadPlan(accepted.id)) ? undefined : workLeftBy(accepted, history);
    const changes = (left ? withoutUsersFiles(left) : (appliedChangeOf(accepted.id)?.files ?? [])).filter(isForGit);
    await fetchContents(changes, now);
    const stored = changes.filter(isRestorable);

    const merged = await mergeChanges(stored, now);
    const takenBack = pathsOf(merged.changes).filter((file) => !merged.conflicts.includes(file));
    steps.push(stored.filter(({ path }) => !takenBack.includes(path)));
  }
  return steps;
}

export function inOtherRepository(files: string[]) {
  const message = `The task changed ${listSome(files)}, in another repository, which no commit here can hold.`;
  return refusal('COMMIT_FAILED', message, BY_HAND);
}
