import { isDeepStrictEqual } from 'node:util';
import { loadHistory } from '../../attempts/history.ts';
import { isReadOnly } from '../../contract/contract.ts';
import { type Preparation, prepare } from '../../execution/index.ts';
import type { Host } from '../../job/job.ts';
import type { Journal } from '../../job/observations.ts';
import type { RunPlan } from '../../job/plan.ts';
import { getRun, recordRunProgress } from '../../ledger/runs.ts';
import { isFolder } from '../../system/paths.ts';
import { earlierWorkOf } from '../earlier-work.ts';
import { jobFor } from '../job.ts';
import { moveNotesIn } from './notes.ts';
import { releaseWorktree } from './release.ts';
import { readState, saveState } from './state.ts';

/**
 * Makes the run's worktree, unless the task has work in it to go on from. False if the run cannot begin. So until a worker has
 * got going, each run sees the user's workspace, packages and configuration as they are by then.
 */
export async function prepareRun(plan: RunPlan, host: Host, journal: Journal): Promise<boolean> {
  const { tree, workspace, config, contract } = plan;
  const run = getRun(plan.runId);
  const history = loadHistory(run.taskRef);
  const state = readState(tree);

  const hasWork = earlierWorkOf(history, workspace, run.sequence).origin !== null;
  const mayUpdate = plan.purpose === 'work' && plan.takeover === null && !isReadOnly(contract.taskType);
  const isReady = state.phase === 'ready' && isFolder(workspace);
  // A flow makes and removes its own worktree.
  const isReused = plan.origin === undefined || (isReady && hasWork && !(state.outdated !== null && mayUpdate));
  if (!isReused) journal.record({ warnings: await releaseWorktree(plan, history, { end: run.sequence }) });

  const preparation: Preparation = isReused
    ? { kind: 'reuse', runsSetup: !isReady || !isDeepStrictEqual(state.setup, config.setup) }
    : { kind: 'create', work: readState(tree).work };
  if (!(await prepare(jobFor(plan, run), host, journal, preparation))) return false;

  saveState(tree, { phase: 'ready', work: [], setup: config.setup, ...(!isReused && { outdated: null }) });
  moveNotesIn(tree);
  recordRunProgress(run.id, { stage: 'snapshot' });
  return true;
}
