import fs from 'node:fs';
import path from 'node:path';
import type { Config } from '../../../config/config.ts';
import { withExclusiveTree } from '../../../runs/queue.ts';
import { releaseFlowWorktree } from '../../../runs/worktree/release.ts';
import type { Warning } from '../../../system/errors.ts';
import { copyAtomically, removeTree } from '../../../system/files.ts';
import { recordPath } from '../../../system/worktree-folders.ts';
import { withLock } from '../../runtime/lock.ts';
import { lockPhases } from '../phase.ts';
import { runsOfPlan } from '../step-task.ts';
import { copyProgressBack, isIndex, planFilesIn } from './copy-plan.ts';
import { unmergedPlan } from './find-plan.ts';
import { checkoutOf, isOpen, keptPlanRoot, type PhaseWorktree, readRecord, saveRecord } from './record.ts';

/** Removes the worktree, and says what it has kept of the files and commits that exist nowhere else. The plan stays on record. */
export function removeWorktree(place: PhaseWorktree, config: Config, stage: 'due' | 'complete'): Promise<Warning[]> {
  const { dir, tree } = place;

  return withExclusiveTree(tree, async () => {
    const record = readRecord(tree);
    if (record === undefined) return [];

    const isAsCopied = (file: string) =>
      fs.readFileSync(path.join(tree, file), 'base64') === record.copied?.files[file];
    const planFiles = planFilesIn(tree, dir);
    for (const file of planFiles) copyAtomically(path.join(tree, file), path.join(keptPlanRoot(tree), file));
    return releaseFlowWorktree(checkoutOf(place), {
      config,
      runs: runsOfPlan({ root: tree, dir }),
      handedOver: planFiles.filter((file) => isIndex(dir, file) || isAsCopied(file)),
      onKept: () => saveRecord(tree, { ...record, stage }),
    });
  });
}

/** For a phase that is to run in the user's checkout after all. */
export async function forgetWorktree(place: PhaseWorktree, config: Config): Promise<Warning[]> {
  if (readRecord(place.tree) === undefined) return [];

  return withLock(lockPhases(place.tree), async () => {
    const warnings = isOpen(place) ? await removeWorktree(place, config, 'due') : [];
    if (await unmergedPlan(place)) await copyProgressBack(place);
    for (const folder of [place.tree, recordPath(place.tree)]) removeTree(folder);
    return warnings;
  });
}
