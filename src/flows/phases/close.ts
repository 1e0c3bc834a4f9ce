import { hasBranch } from '../../git/branch.ts';
import { isLive } from '../../ledger/runs.ts';
import { loadProjectConfig } from '../../project/config.ts';
import { recoverAbandonedRuns } from '../../runs/abandoned.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { refusal, type Warning } from '../../system/errors.ts';
import { removeTree } from '../../system/files.ts';
import { currentUser } from '../../system/home.ts';
import { shellWord } from '../../system/text.ts';
import { recordPath } from '../../system/worktree-folders.ts';
import { endTaskIfOpen } from '../runtime/cycles.ts';
import { withLock } from '../runtime/lock.ts';
import { phaseDirName } from './drafts.ts';
import { lockPhases, requirePlan } from './phase.ts';
import { runsOfPlan } from './step-task.ts';
import { isOpen, phaseWorktree, readRecord, usersTreeOf } from './worktree/record.ts';
import { removeWorktree } from './worktree/remove.ts';

export interface ClosedPhase {
  dir: string;
  /** The branch that holds its completed steps. Null if the repository has none. */
  branch: string | null;
  warnings: Warning[];
}

/** Gives up a phase that works in a worktree. What exists only there is kept, and its branch stays. */
export async function closePhase(
  folder: string,
  name: string,
  { note, by }: { note?: string | undefined; by?: string | undefined },
): Promise<ClosedPhase> {
  refuseIfNested('close a phase');
  const root = usersTreeOf(folder);
  const place = phaseWorktree(root, phaseDirName(root, name));
  const { dir, tree } = place;

  return withLock(lockPhases(tree), async () => {
    const record = readRecord(tree);
    if (record === undefined || record.stage === 'complete') throw nothingToClose(requirePlan(root, name).dir);

    await recoverAbandonedRuns();
    const runs = runsOfPlan({ root: tree, dir });
    const live = runs.find(isLive);
    if (live !== undefined)
      throw refusal('TASK_BUSY', `Run ${live.id} is still at work.`, `End it first: agentctl cancel ${live.id}`);

    const decision = {
      kind: 'closed',
      note: note?.trim() || 'The phase was given up.',
      by: by ?? currentUser(),
    } as const;
    for (const run of runs) endTaskIfOpen(run, decision);

    const warnings = isOpen(place) ? await removeWorktree(place, loadProjectConfig(root).config, 'due') : [];
    for (const path of [tree, recordPath(tree)]) removeTree(path);
    return { dir, branch: (await hasBranch(root, record.branch)) ? record.branch : null, warnings };
  });
}

function nothingToClose(dir: string) {
  const hint = `Pass over a step that has stopped with \`agentctl phase skip ${shellWord(dir)}\`, or delete the plan's folder and its branch.`;
  return refusal('WRONG_STATE', `The phase ${dir} has no worktree to give up.`, hint);
}
