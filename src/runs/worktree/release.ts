import type { TaskHistory } from '../../attempts/task-state.ts';
import { openCheckout } from '../../checkout/open.ts';
import { spareBytesOf } from '../../checkout/spares.ts';
import type { Worktree } from '../../checkout/worktree.ts';
import type { Config } from '../../config/config.ts';
import { removeEdit, WorkerEdits } from '../../config/worker-edits.ts';
import { isFileOfList } from '../../contract/list-entry.ts';
import type { RunPlan } from '../../job/plan.ts';
import { readProofFile } from '../../job/proof-files.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { findSnapshot } from '../../snapshot/manifests.ts';
import { type Change, pathsOf } from '../../snapshot/snapshot.ts';
import type { Warning } from '../../system/errors.ts';
import { removeTree } from '../../system/files.ts';
import { runPath } from '../../system/home.ts';
import { isFolder, isWithin } from '../../system/paths.ts';
import { recordPath } from '../../system/worktree-folders.ts';
import { earlierProofOf } from '../earlier-proof.ts';
import { earlierWorkOf, worktreeStartOf } from '../earlier-work.ts';
import { worktreeOfPlan } from '../job.ts';
import { observationsOf } from '../stored-run.ts';
import { moveNotesOut } from './notes.ts';
import { type FileOrigins, keepOnlyCopies } from './only-copies.ts';
import { readState, saveState } from './state.ts';
import { workInWorktree, writtenByChecks } from './work.ts';

/* Nothing that a person or a worker made in a worktree is lost with it. The caller must have the worktree to itself. */

interface ReleaseOptions {
  /** The position in the task's history up to which runs count. */
  end?: number;
  /** What becomes of the task's work. `saved` is for the task's next worktree, and `kept` makes a copy for a person too. */
  work?: 'saved' | 'kept' | 'applied';
}

/** Removes the plan's worktree, and says what it has kept. Safe to repeat. */
export async function releaseWorktree(
  plan: RunPlan,
  history: TaskHistory,
  options: ReleaseOptions,
): Promise<Warning[]> {
  const { end, work: fate = 'saved' } = options;
  const worktree = openWorktree(plan);
  const { tree } = worktree;
  moveNotesOut(tree);
  if (readState(tree).phase === 'ready')
    saveState(tree, { phase: 'releasing', work: await workInWorktree(plan, history, end) });

  const { phase, work } = readState(tree);
  const warnings: Warning[] = [];
  if (phase === 'releasing' && isFolder(tree)) {
    const handedOver = fate === 'kept' ? [] : work;
    warnings.push(...(await keepOnlyCopies(worktree, plan.config, originsInTask(plan, history, { handedOver, end }))));
  }

  saveState(tree, { phase: 'gone', work: fate === 'applied' ? [] : work });
  removeWorktree(worktree, plan.config);
  return warnings;
}

interface FlowRelease {
  config: Config;
  /** All that have run in it. */
  runs: RunRecord[];
  /** The uncommitted files that the flow has elsewhere. */
  handedOver: string[];
  /** Called once nothing in the folder matters any more. */
  onKept(): void;
}

/** The same for a worktree that a flow has made, whose commits are in the user's repository. */
export async function releaseFlowWorktree(worktree: Worktree, { config, runs, handedOver, onKept }: FlowRelease) {
  const byChecks = runs.flatMap(({ id }) => observationsOf(id).checkChanges);
  const warnings = await keepOnlyCopies(worktree, config, {
    runs,
    byChecks: writtenByChecks(byChecks.map((change) => ({ ...change, isOwn: false }))),
    byWorkers: new Set(runs.flatMap(({ id }) => pathsOf(readProofFile(runPath(id), 'outside-patch') ?? []))),
    isElsewhere: (file, state) => state?.committed === true || handedOver.includes(file),
    hasRepository: true,
  });

  onKept();
  removeWorktree(worktree, config);
  return warnings;
}

/** For the worktree of a combined check, which holds nobody's work. */
export function discardWorktree(plan: RunPlan): void {
  saveState(plan.tree, { phase: 'gone' });
  removeWorktree(openWorktree(plan), plan.config);
  removeTree(recordPath(plan.tree));
}

function removeWorktree(worktree: Worktree, config: Config): void {
  worktree.copies.recycle(spareBytesOf(config));
  for (const file of WorkerEdits.load().files) if (isWithin(worktree.tree, file)) removeEdit(file);
}

function openWorktree(plan: RunPlan): Worktree {
  const spec = worktreeOfPlan(plan);
  if (spec === null) throw new Error(`Run ${plan.runId} has no worktree.`);
  return openCheckout(spec);
}

function originsInTask(
  { workspace, contract }: RunPlan,
  history: TaskHistory,
  { handedOver, end }: { handedOver: Change[]; end: number | undefined },
): FileOrigins {
  const elsewhere = new Set(pathsOf(handedOver));
  const start = worktreeStartOf(history, workspace, end);
  // A task list that was put back has been written here, but is still just what the user had.
  const first = contract.taskList && start && findSnapshot(observationsOf(start.run.id).snapshots.before ?? '');
  const isUsersList = (file: string, hash: string | undefined) =>
    isFileOfList(contract.taskList, file) && first?.files.get(file)?.hash === hash;
  return {
    runs: history.runs.filter(({ sequence }) => end === undefined || sequence < end),
    byChecks: writtenByChecks(earlierWorkOf(history, workspace, end).timeline),
    byWorkers: new Set(pathsOf(earlierProofOf(history, workspace, end).outsidePatch)),
    isElsewhere: (file, state) => elsewhere.has(file) || (state !== undefined && isUsersList(file, state.hash)),
    hasRepository: start !== undefined,
  };
}
