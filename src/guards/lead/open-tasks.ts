import type { Contract } from '../../contract/contract.ts';
import { loadPlan } from '../../runs/plan.ts';
import { loadHistory } from '../../tasks/history.ts';
import { foundingRun, standingOf, type TaskState } from '../../tasks/rules/standing.ts';

/** A task that changes files, and is neither accepted nor closed. */
export interface OpenTask {
  name: string;
  state: TaskState;
  workspace: string;
  tree: string;
  /** The one that set its scope and checks. */
  contract: Contract;
}

export function openTasksAmong(undecided: number[]): OpenTask[] {
  return undecided.flatMap((ref) => {
    const history = loadHistory(ref);
    const run = foundingRun(history);
    if (run === undefined) return [];

    const { workspace, tree, contract } = loadPlan(run.id);
    return { name: history.name, state: standingOf(history).state, workspace, tree, contract };
  });
}
