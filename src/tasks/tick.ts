import { definingRun, isWorkspaceRun, type TaskHistory } from '../attempts/task-state.ts';
import { isFileOfList, type ListEntry } from '../contract/list-entry.ts';
import { pathsIn } from '../git/commit.ts';
import { locate } from '../git/locate.ts';
import { usersWorkspace } from '../job/plan.ts';
import { commitsOf } from '../ledger/events.ts';
import { liveRuns, type RunRecord } from '../ledger/runs.ts';
import { withExclusiveTree } from '../runs/queue.ts';
import { loadPlan } from '../runs/stored-run.ts';
import type { Warning } from '../system/errors.ts';
import { relativePath } from '../system/paths.ts';
import { tickEntries } from '../task-lists/tick-entries.ts';
import type { AcceptWaitOptions } from './recheck-before-accept.ts';

/** The task to tick when this run is accepted. The pipeline ticks its own when they land, and unchecked work has none. */
export function entryToTick(run: RunRecord, history: TaskHistory): ListEntry | undefined {
  const { contract, flow } = loadPlan(run.id);
  const checked = history.runs.findLast((other) => other.sequence <= run.sequence && isWorkspaceRun(other));
  if (flow?.isPipelineWorktree || !checked?.checkCount) return undefined;
  return contract.taskList ?? loadPlan((definingRun(history) ?? run).id).contract.taskList;
}

/** Ticks an accepted task in the user's own copy of its list, unless the tick has gone to a new branch with the work. */
export async function tickAccepted(
  run: RunRecord,
  history: TaskHistory,
  { joinsQueue }: AcceptWaitOptions,
): Promise<Warning[]> {
  const list = entryToTick(run, history);
  if (list === undefined) return [];

  const workspace = usersWorkspace(loadPlan(run.id));
  const { tree } = locate(workspace);
  const made = commitsOf(run).at(-1);
  const onBranch = made === undefined || made.isOnCheckout ? [] : await pathsIn(tree, made.commit);
  if (onBranch.some((file) => isFileOfList(list, relativePath(workspace, `${tree}/${file}`)))) return [];

  const tick = () => tickEntries(workspace, { list, entries: [list] });
  // A run in the workspace would take the tick for its worker's.
  const working = liveRuns().find((other) => other.workspace === workspace && isWorkspaceRun(other));
  if (working === undefined) return tick();
  if (joinsQueue) return withExclusiveTree(tree, tick);

  const message = `The task was not ticked, because run ${working.id} works in the workspace. When that has ended, repeat: agentctl accept ${run.id}`;
  return [{ code: 'NOT_TICKED', message }];
}
