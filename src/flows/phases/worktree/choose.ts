import type { Config } from '../../../config/config.ts';
import { currentBranch } from '../../../git/branch.ts';
import { isLive } from '../../../ledger/runs.ts';
import { observationsOf } from '../../../runs/stored-run.ts';
import { notInWorktree } from '../../../runs/worktree/choose.ts';
import { refusal, warningsFrom } from '../../../system/errors.ts';
import { isInHome } from '../../../system/home.ts';
import { type FlowObserver, reportWarnings } from '../../runtime/driver.ts';
import { stepOwnership } from '../ownership.ts';
import { branchOf } from '../phase.ts';
import { findPlan } from '../plan-files.ts';
import { nextStepOf } from '../status.ts';
import { runsOfPlan } from '../step-task.ts';
import { unmergedPlan } from './find-plan.ts';
import { isOpen, type PhaseWorktree, readRecord } from './record.ts';

/** A phase stays where its first worker began, until it is complete. Otherwise the flag decides, then the configuration. */
export async function runsInWorktree(
  place: PhaseWorktree,
  asked: boolean | undefined,
  config: Config,
  observer: FlowObserver,
): Promise<boolean> {
  if (isInHome(place.root)) return false;
  if (isOpen(place) && hasBegunIn(place)) {
    const message = 'The phase began in a worktree, and goes on there until it is complete.';
    reportWarnings(observer, warningsFrom({ WORKTREE_KEPT: asked === false && message }));
    return true;
  }

  const isWanted = asked ?? (config.worktree || (await wasChosenBefore(place)));
  if (!isWanted) return false;

  const obstacle = await workInCheckout(place);
  if (obstacle === null) return true;
  if (asked) throw obstacle;
  reportWarnings(observer, [notInWorktree(obstacle)]);
  return false;
}

async function wasChosenBefore(place: PhaseWorktree): Promise<boolean> {
  const stage = readRecord(place.tree)?.stage;
  return stage === 'complete' ? (await unmergedPlan(place)) !== undefined : stage !== undefined;
}

/** Whether a worker has started in the worktree, or may be about to. */
export function hasBegunIn({ tree, dir }: PhaseWorktree): boolean {
  return runsOfPlan({ root: tree, dir }).some((run) => isLive(run) || observationsOf(run.id).snapshots.before);
}

async function workInCheckout({ root, dir }: PhaseWorktree) {
  const plan = findPlan(root, dir);
  if (plan === undefined) return null;

  const step = nextStepOf(plan);
  const runs = runsOfPlan(plan);
  if (step && runs.length > 0 && (runs.some(isLive) || (await stepOwnership(plan, step)).own.length > 0)) {
    const message = `Step ${step.step} has work in your checkout that is not committed. A worktree would lack it.`;
    return refusal(
      'WORK_IN_WORKSPACE',
      message,
      'Go on with --no-worktree, or take it back first with `agentctl undo`.',
    );
  }
  if ((await currentBranch(root)) !== branchOf(plan)) return null;

  const message = `Your checkout is on ${branchOf(plan)}, so the phase could not add to that branch from a worktree.`;
  return refusal('BRANCH_CHECKED_OUT', message, 'Switch to another branch, or go on with --no-worktree.');
}
