import path from 'node:path';
import type { TaskHistory } from '../attempts/task-state.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { loadPlan } from '../runs/plan.ts';
import { ifPresent } from '../system/files.ts';
import { homePath } from '../system/home.ts';
import { realPath } from '../system/paths.ts';

/** The start of the path of every contract that a flow has written. */
export function flowContractsPrefix(): string {
  return realPath(homePath()) + path.sep;
}

/** Whether a flow takes the lead's place for this task: it wrote the first contract, or started the latest run. */
export function isOwnedByFlow({ runs }: TaskHistory): boolean {
  const isRunOfFlow = (run: RunRecord) => Boolean(ifPresent(() => loadPlan(run.id))?.flow);
  return runs[0]?.contractPath.startsWith(flowContractsPrefix()) === true || runs.slice(-1).some(isRunOfFlow);
}
