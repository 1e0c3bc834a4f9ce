import path from 'node:path';
import { loadHistory } from '../attempts/history.ts';
import { definingRun, taskStatusOf } from '../attempts/task-state.ts';
import { loadConfig } from '../config/load.ts';
import { isTaskWorktree } from '../flows/pipeline/worktree/folder.ts';
import { configFoldersOf } from '../git/locate.ts';
import type { LeadContext, OpenTask } from '../guards/index.ts';
import { ledgerPath } from '../ledger/database.ts';
import { loadPlan } from '../runs/stored-run.ts';

/** What the lead's guard needs to know, or null if it has nothing to guard. `taskRefs` are neither accepted nor closed. */
export function leadContext(cwd: string, taskRefs: number[]): LeadContext | null {
  const { config } = loadConfig(configFoldersOf(cwd));
  const tasks = config.guards.lead ? taskRefs.flatMap(openTask) : [];
  return tasks.length === 0 ? null : { config, tasks, ledgerFile: ledgerPath(), env: process.env };
}

function openTask(ref: number): OpenTask[] {
  const history = loadHistory(ref);
  const run = definingRun(history);
  if (run === undefined) return [];

  const { workspace, tree, contract, origin } = loadPlan(run.id);
  const isInTakeover = taskStatusOf(history).state === 'takeover';
  // A task's worktree is named after its id in the pipeline.
  const pipelineId = origin === undefined && isTaskWorktree(tree) ? path.basename(tree) : null;
  return [{ name: history.name, isInTakeover, pipelineId, workspace, tree, contract }];
}
