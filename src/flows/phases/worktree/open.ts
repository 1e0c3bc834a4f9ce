import fs from 'node:fs';
import path from 'node:path';
import { commitProvisions, unmatchedCopyWarnings } from '../../../checkout/provision.ts';
import { CONFIG_FILE, type Config } from '../../../config/config.ts';
import { uncommittedPaths } from '../../../git/commit.ts';
import { requireIdleTree } from '../../../git/operation.ts';
import { NOTEBOOK } from '../../../notebook/format.ts';
import { rememberProject } from '../../../project/identity.ts';
import { withExclusiveTree } from '../../../runs/queue.ts';
import { saveState } from '../../../runs/worktree/state.ts';
import { type Warning, warningsFrom } from '../../../system/errors.ts';
import { copyAtomically, removeTree } from '../../../system/files.ts';
import { listSome } from '../../../system/text.ts';
import { type FlowObserver, reportWarnings } from '../../runtime/driver.ts';
import { branchToEnter, refuseOldBranch } from '../branch.ts';
import { branchOf, gitOptions, requirePlan } from '../phase.ts';
import { findPlan } from '../plan-files.ts';
import { runsOfPlan } from '../step-task.ts';
import { beginBranch, followUsersBranch } from './branch.ts';
import { hasBegunIn } from './choose.ts';
import { copyPlan, isPlanFile, planFilesIn } from './copy-plan.ts';
import { unmergedPlan } from './find-plan.ts';
import { checkoutOf, isOpen, keptPlanRoot, type PhaseWorktree, readRecord, saveRecord } from './record.ts';
import { removeWorktree } from './remove.ts';

/**
 * Makes the phase's worktree, or brings it up to date with the user's corrections. Until a worker has begun, it is made
 * anew each time, so that it has the commits and packages that the user has by then. No run may be live in it.
 */
export async function openWorktree(place: PhaseWorktree, config: Config, observer: FlowObserver): Promise<void> {
  const { tree } = place;
  if (isOpen(place) && !hasBegunIn(place)) reportWarnings(observer, await removeWorktree(place, config, 'due'));

  await withExclusiveTree(tree, async () => {
    if (isOpen(place)) await update(place, config);
    else reportWarnings(observer, await create(place, config, observer.signal));
    reportWarnings(observer, await copyPlan(place));
  });
  observer.onMessage?.(`The phase works in ${tree}`);
}

/** It holds the branch's committed files, so that what passes the checks there needs none of the user's other edits. */
async function create(place: PhaseWorktree, config: Config, signal: AbortSignal | undefined): Promise<Warning[]> {
  const { root, dir, tree } = place;
  const earlier = readRecord(tree);
  const isComplete = (await unmergedPlan(place)) !== undefined;
  const isRemade = earlier?.stage === 'due';
  const branch = earlier && findPlan(root, dir) === undefined ? earlier.branch : await branchToEnter(root, dir);
  await requireIdleTree(root);
  await refuseOldBranch(root, dir, branch);
  await beginBranch(branch, gitOptions(root, config, signal));

  rememberProject(root);
  if (!isComplete && !isRemade) {
    removeTree(keptPlanRoot(tree));
    saveRecord(tree, { dir, branch, stage: 'due' });
  }
  const provisions = commitProvisions(config, config.ignore);
  const { unmatched } = await checkoutOf(place).createFromBranch(branch, gitOptions(tree, config, signal), provisions);

  // The branch of a complete phase has its plan, unless git ignores that.
  for (const file of planFilesIn(keptPlanRoot(tree), dir))
    if (isRemade || !fs.existsSync(path.join(tree, file)))
      copyAtomically(path.join(keptPlanRoot(tree), file), path.join(tree, file));
  saveState(tree, { phase: 'gone' });
  saveRecord(tree, { dir, branch, stage: 'open', copied: isRemade || isComplete ? earlier?.copied : undefined });
  removeTree(keptPlanRoot(tree));

  // The configuration is read from the user's checkout.
  const isAgentctls = (file: string) =>
    file === CONFIG_FILE || ['.agentctl', NOTEBOOK].includes(file.split('/')[0] ?? '');
  const isLeftOut = (file: string) => !isPlanFile(dir, file) && !isAgentctls(file);
  const leftOut = [...(await uncommittedPaths(root))].filter(isLeftOut);
  const message = `The phase begins from a commit, so it does not see your edits to ${listSome(leftOut)}.`;
  return [
    ...unmatchedCopyWarnings(root, unmatched),
    ...warningsFrom({ UNCOMMITTED_LEFT_OUT: leftOut.length > 0 && message }),
  ];
}

async function update(place: PhaseWorktree, config: Config): Promise<void> {
  const { dir, tree } = place;
  await requireIdleTree(tree);
  await checkoutOf(place).restoreSettings();
  await followUsersBranch(place, branchOf(requirePlan(tree, dir)));
  if (runsOfPlan({ root: tree, dir }).at(-1)?.errorCode !== 'CHECK_SETUP') return;

  // The user has been told to install what a check needs in their own checkout.
  await checkoutOf(place).copies.copyNewPackages(commitProvisions(config, config.ignore));
  saveState(tree, { phase: 'gone' });
}
