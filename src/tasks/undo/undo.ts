import path from 'node:path';
import { loadHistory } from '../../attempts/history.ts';
import { taskStatusOf } from '../../attempts/task-state.ts';
import { isSameWrite, stampNow } from '../../checkout/ignored-files.ts';
import { waitForIndex } from '../../git/operation.ts';
import { requireWorkingGit } from '../../git/repository.ts';
import type { RunPlan } from '../../job/plan.ts';
import { readProofFile } from '../../job/proof-files.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { insertUndo, type Reversal, saveReversal } from '../../ledger/undos.ts';
import { usersFilesIn } from '../../runs/earlier-work.ts';
import { refuseFromCopy, requireWorkspace } from '../../runs/find.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { withExclusiveTree } from '../../runs/queue.ts';
import { noteSettingsPutBack } from '../../runs/settings/watch.ts';
import { loadPlan, observationsOf } from '../../runs/stored-run.ts';
import { appliedChangeOf } from '../../runs/worktree/applied.ts';
import { readState, saveState } from '../../runs/worktree/state.ts';
import { changedOnlyInLineEndings } from '../../snapshot/line-endings.ts';
import { fetchContents } from '../../snapshot/patch.ts';
import { isRestorable, obstaclesTo, restoreFiles } from '../../snapshot/restore-files.ts';
import { restoreGitState } from '../../snapshot/restore-git-state.ts';
import { currentEntries, restoreIndex, setIndexFlags } from '../../snapshot/restore-index.ts';
import { type Change, isSameState, ownRepository, pathsOf, reversed, type Snapshot } from '../../snapshot/snapshot.ts';
import { retakeSnapshot, takeSnapshot } from '../../snapshot/take.ts';
import { refusal, toAgentctlError, usageError, type Warning, warningsFrom } from '../../system/errors.ts';
import { runPath } from '../../system/home.ts';
import { newId } from '../../system/id.ts';
import { lineEndingsNote } from '../../system/line-endings.ts';
import { isFolder } from '../../system/paths.ts';
import { listSome } from '../../system/text.ts';
import { lastSnapshotOf } from '../current-work.ts';
import { headAdvice } from './git-messages.ts';
import { planGitUndo } from './git-undo.ts';
import { planUndoOfUndo, type UndoPlan } from './plan.ts';
import { findUndoTarget, type UndoTarget } from './target.ts';

export interface UndoOptions {
  /** Reverts only the violations that stood when the run ended. */
  violations?: boolean | undefined;
  dryRun?: boolean | undefined;
}

export interface Undone {
  /** Undo this in turn to get back what was there. Null if nothing was changed. */
  undoId: string | null;
  runId: string;
  workspace: string;
  dryRun: boolean;
  restored: string[];
  removed: string[];
  indexEntries: string[];
  /** What else was put back in the repository, in words: HEAD, a merge or the like, settings, index flags, stashes. */
  gitState: string[];
  /** Files of which there is no copy. */
  lost: string[];
  warnings: Warning[];
}

/** Puts back what a run, or an earlier undo, changed: all of it, or nothing if any of it has been edited since. */
export async function undo(name: string, { violations = false, dryRun = false }: UndoOptions = {}): Promise<Undone> {
  refuseIfNested('undo a run');
  const { earlierRuns = [], ...target } = await findUndoTarget(name, violations);
  const { run, intended, tree } = inUsersWorkspaceIfApplied(target);
  refuseFromCopy(run);

  return withExclusiveTree(tree, async (afterSequence) => {
    const plan = loadPlan(run.id);
    const last = tree === plan.tree ? lastSnapshotOf(run) : undefined;
    if (!destroyedWorkspace(run, last)) requireWorkspace(run);
    const now = await (last ? retakeSnapshot(last) : takeSnapshot(run.workspace, plan.config.ignore));
    const { reversal, lost, git } = await planReversal(intended, now, name);

    const isEmpty = reversal.files.length + reversal.index.length + reversal.repositories.length === 0;
    const undoId = dryRun || isEmpty ? null : newId();
    if (undoId !== null) {
      // The index goes first: if somebody holds its lock, nothing has changed yet.
      saveReversal(undoId, reversal);
      for (const { after } of reversal.repositories) await waitForIndex(path.join(now.workspace, after.folder));
      await restoreIndex(now, reversal.index);
      insertUndo({ id: undoId, runId: run.id, afterSequence });
      restoreFiles(now, reversal.files);
      await restoreRepositories(now, reversal);
      await noteSettingsPutBack(run.workspace);
      if (tree !== plan.tree) saveTakenBackWork(run, plan, reversal);
    }

    const history = loadHistory(run.taskRef);
    const usersFiles = usersFilesIn(history).filter((file) => pathsOf(reversal.files).includes(file));
    return {
      undoId,
      runId: run.id,
      workspace: run.workspace,
      dryRun,
      restored: pathsOf(reversal.files.filter(({ after }) => after !== null)),
      removed: pathsOf(reversal.files.filter(({ after }) => after === null)),
      indexEntries: pathsOf(reversal.index),
      gitState: git.descriptions,
      lost,
      warnings: warningsFrom({
        TASK_ACCEPTED:
          undoId !== null &&
          taskStatusOf(history).state === 'accepted' &&
          `The task ${history.name} stays accepted on the record, though its work has changed.`,
        EARLIER_RUNS_KEPT:
          earlierRuns.length > 0 &&
          `This is only run ${run.id}, the task's last change. To go further back, undo in this order: ${listSome(earlierRuns.map(({ id }) => id))}.`,
        ALLOWED_EDIT_UNDONE:
          usersFiles.length > 0 &&
          `This includes edits that you allowed, which may be your own: ${listSome(usersFiles)}.`,
        HEAD_MOVED: intended.heads && headAdvice({ ...intended.heads, now: ownRepository(now) ?? intended.heads.left }),
        DEPENDENCIES_NOT_UNDONE: describeChangedDependencies(run),
        CONTENT_LOST: lost.length > 0 && (await whyLost(lost, run.workspace)),
      }).concat(git.warnings),
    };
  });
}

/** If the task is reopened, its next worktree gets again what has been taken out of the workspace. */
function saveTakenBackWork(run: RunRecord, plan: RunPlan, { files }: Reversal): void {
  if (readState(plan.tree).phase === 'gone')
    saveState(plan.tree, { work: isRedo(run, files) ? [] : files.map(reversed) });
}

function isRedo({ id }: RunRecord, [first]: Change[]): boolean {
  return (
    appliedChangeOf(id)?.files.some(
      ({ path: file, after }) => file === first?.path && isSameState(after, first.after),
    ) ?? false
  );
}

/** The next task would take them for the project's own. */
function describeChangedDependencies({ id, workspace }: RunRecord): string | null {
  const standing = (readProofFile(runPath(id), 'outside-patch') ?? []).filter(
    ({ path: file, kind, left }) => kind === 'dependency' && isSameWrite(stampNow(path.join(workspace, file)), left),
  );
  if (standing.length === 0) return null;
  return `The worker also changed installed packages, which undo leaves as they are: ${listSome(pathsOf(standing), 5)}. Install the dependencies afresh, as with \`npm ci\`, before the next task.`;
}

async function whyLost(files: string[], workspace: string): Promise<string> {
  try {
    await requireWorkingGit(workspace);
    return `There is no copy of ${listSome(files)}: ignored and too large, or gone from the repository.`;
  } catch (error) {
    const { message, hint } = toAgentctlError(error);
    return `${listSome(files)} could not be fetched from the repository. ${message} ${hint}`;
  }
}

/** The run left no file, or no repository. Such a workspace cannot be recognised, and is restored without that check. */
function destroyedWorkspace(run: RunRecord, last: Snapshot | undefined): boolean {
  return last?.files.size === 0 || pathsOf(observationsOf(run.id).violations).includes('.git');
}

/** Once a worktree's change has been accepted, it is taken out of the user's workspace, and as a whole. */
function inUsersWorkspaceIfApplied({ run, intended, undoneAt }: UndoTarget): UndoTarget & { tree: string } {
  const { tree, origin } = loadPlan(run.id);
  const history = loadHistory(run.taskRef);
  const accepted = history.decisions.find(
    ({ kind, afterSequence }) => kind === 'accepted' && afterSequence >= run.sequence,
  );
  const applied = appliedChangeOf(accepted?.runId ?? '');
  if (origin === undefined || (applied === undefined && isFolder(run.workspace))) return { run, intended, tree };

  const isWhole =
    undoneAt === undefined
      ? accepted?.runId === run.id && intended.onlyPaths === null
      : undoneAt > (accepted?.at ?? '');
  if (applied === undefined || !isWhole) {
    const hint = applied
      ? `To take the whole task out of your workspace: agentctl undo ${accepted?.runId}`
      : 'Nothing of it is in your workspace.';
    throw usageError('WORKSPACE_NOT_FOUND', `The worktree of run ${run.id} is gone.`, hint);
  }
  const whole =
    undoneAt === undefined ? planUndoOfUndo({ files: applied.files, index: [], repositories: [] }) : intended;
  return { run: { ...run, workspace: origin.workspace }, intended: whole, tree: origin.tree };
}

/** What is already as it should be needs nothing, so an undo that was cut short can simply be repeated. */
async function planReversal(intended: UndoPlan, now: Snapshot, name: string) {
  const current = (change: Change) => now.files.get(change.path) ?? null;
  const isDue = (change: Change) => !isSameState(current(change), change.after);
  const isUntouched = (change: Change) => isSameState(current(change), change.before);

  const due = [...intended.files, ...intended.ifUntouched.filter(isUntouched)].filter(isDue);
  const files = due.map((change) => ({ ...change, before: current(change) }));
  const entryOf = await currentEntries(now, intended.index);
  const index = intended.index.filter((change) => entryOf(change).join() !== change.after.join());
  const git = await planGitUndo(intended, now, { hasFiles: files.length > 0, index });

  const indexConflicts = index.filter((change) => entryOf(change).join() !== change.before.join());
  const conflicts = new Set([
    ...pathsOf(due.filter((change) => !isUntouched(change))),
    ...obstaclesTo(now, files),
    ...indexConflicts.map((change) => `${change.path} (in the index)`),
  ]);
  if (conflicts.size > 0) {
    const sinceRun = due.map((change) => ({ ...change, after: current(change) }));
    throw refusal(
      'UNDO_CONFLICT',
      `These have changed since, and undoing would lose that: ${listSome([...conflicts], 30)}. Nothing was changed.${lineEndingsNote(changedOnlyInLineEndings(sinceRun, now))}`,
      `Undo the later runs first, newest first (\`agentctl status\` lists them), or set your own edits aside. Then: agentctl undo ${name}`,
    );
  }

  for (const source of [now, intended.sources]) if (source !== undefined) await fetchContents(files, source);
  const reversal: Reversal = { files: files.filter(isRestorable), index, repositories: git.changes };
  return { reversal, lost: pathsOf(files.filter((change) => !isRestorable(change))), git };
}

/** An index entry loses its flags when it is restored, so those are set wherever the index has changed. */
async function restoreRepositories(now: Snapshot, { index, repositories }: Reversal): Promise<void> {
  for (const { folder, flags = [] } of now.repositories) {
    const change = repositories.find(({ after }) => after.folder === folder);
    if (change !== undefined) await restoreGitState(now.workspace, change);

    const isDue = change !== undefined || (flags.length > 0 && index.some((entry) => entry.folder === folder));
    const root = path.join(now.workspace, folder);
    if (isDue && isFolder(root)) await setIndexFlags(root, change?.after.flags ?? flags);
  }
}
