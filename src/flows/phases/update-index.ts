import { pathMatcher } from '../../contract/scope.ts';
import { commitOnly, differsFromHead, matchIndexToHead, uncommittedPaths } from '../../git/commit.ts';
import type { SupervisedGit } from '../../git/supervised-git.ts';
import { withExclusiveTree } from '../../runs/queue.ts';
import { oneLine } from '../../system/text.ts';
import { committedPlan, onPhaseBranch } from './branch.ts';
import { commitMessages } from './phase.ts';
import { type PhasePlan, type Step, stepKind, updateListing, updatePhaseIndex, updateStep } from './plan-files.ts';
import { isCompletedIn } from './revision.ts';
import { remainingSteps } from './status.ts';
import { STATE_PATTERNS } from './step-contract.ts';
import { stepHistory } from './step-task.ts';

/* The fields that `phase run` writes in a phase's index and in the list of phases, and the commits that hold them. */

const NO_STOP_TIME = { failed_at: undefined, blocked_at: undefined };
const NOT_STOPPED = { error_message: undefined, blocked_reason: undefined, ...NO_STOP_TIME };

/** Each write waits until no run is using the working tree, or that run would be blamed for the change. */
export function writeBetweenRuns(plan: PhasePlan, write: () => void): Promise<void> {
  return withExclusiveTree(plan.root, async () => write());
}

export function markStarted(plan: PhasePlan, step: Step): void {
  if (plan.index.created_at === undefined) updatePhaseIndex(plan, { created_at: localTimestamp() });
  updateStep(plan, step, { started_at: step.started_at });
}

export function markCompleted(plan: PhasePlan, step: Step, summary: string): void {
  const completion = { status: 'completed', summary: oneLine(summary, 300), completed_at: localTimestamp() };
  updateStep(plan, step, { ...completion, ...NOT_STOPPED });
}

export function markStopped(plan: PhasePlan, step: Step, status: 'error' | 'blocked', reason: string): void {
  const [reasonField, timeField] =
    status === 'error' ? ['error_message', 'failed_at'] : ['blocked_reason', 'blocked_at'];
  const time = { [timeField]: localTimestamp() };

  updateStep(plan, step, { status, [reasonField]: oneLine(reason, 1500), ...time });
  updateListing(plan.root, plan.dir, { status, ...time });
}

/** A step with `"checkpoint": "CP-1"` asks that a person look at its result before the phase goes on. */
export function blockAfterCheckpoint(plan: PhasePlan, { step, checkpoint }: Step): void {
  const next = remainingSteps(plan).find((other) => other.step !== step);
  if (!/^(?:true|CP-?\d+)$/i.test(String(checkpoint)) || next === undefined || stepKind(next) !== 'pending') return;
  markStopped(plan, next, 'blocked', `Step ${step} is a checkpoint. Look at its result, and retry to go on.`);
}

export function markPending(plan: PhasePlan, step: Step): void {
  updateStep(plan, step, { status: 'pending', ...NOT_STOPPED });
  updateListing(plan.root, plan.dir, { status: 'pending', ...NO_STOP_TIME });
}

export function markSkipped(plan: PhasePlan, step: Step): void {
  updateStep(plan, step, { status: 'skipped', ...NOT_STOPPED });
  updateListing(plan.root, plan.dir, { status: 'pending', ...NO_STOP_TIME });
}

/** Makes the second commit of the step that agentctl completed last, unless it has been made. */
export async function commitLastStep(plan: PhasePlan, options: SupervisedGit): Promise<void> {
  const step = plan.steps.findLast(
    (candidate) => stepKind(candidate) === 'completed' && stepHistory(plan, candidate).runs.length > 0,
  );
  if (step === undefined) return;

  const isMade = isCompletedIn(await committedPlan(plan, 'HEAD'), step);
  await commitState(plan, isMade ? null : commitMessages(plan, step).bookkeeping, options);
}

export async function completePhase(plan: PhasePlan, options: SupervisedGit): Promise<void> {
  const isStamped =
    plan.index.completed_at !== undefined &&
    plan.steps.every(({ completed_at: at }) => String(at ?? '') <= String(plan.index.completed_at));
  const completedAt = isStamped ? plan.index.completed_at : localTimestamp();

  await writeBetweenRuns(plan, () => {
    updatePhaseIndex(plan, { completed_at: completedAt });
    updateListing(plan.root, plan.dir, { status: 'completed', completed_at: completedAt, ...NO_STOP_TIME });
  });
  await commitState(plan, `chore(${oneLine(plan.phase)}): mark phase completed`, options);
}

/** With no message, it only finishes a commit that was made just before agentctl was killed. */
function commitState(plan: PhasePlan, message: string | null, options: SupervisedGit): Promise<void> {
  const isState = pathMatcher(STATE_PATTERNS);
  const isOwn = (file: string) =>
    isState(file) && (file === 'phases/index.json' || file.startsWith(`phases/${plan.dir}/`));

  return onPhaseBranch(plan, async () => {
    const paths = [...(await uncommittedPaths(plan.root))].filter(isOwn);
    const edited = await differsFromHead(plan.root, paths);
    const unedited = paths.filter((file) => !edited.includes(file));

    await matchIndexToHead(plan.root, unedited);
    if (message !== null && edited.length > 0) await commitOnly({ ...options, message, paths: edited });
  });
}

/** Local time, as in `2026-06-24T12:32:53+0900`. */
export function localTimestamp(date = new Date()): string {
  const offset = -date.getTimezoneOffset();
  const local = new Date(date.getTime() + offset * 60_000).toISOString().slice(0, 19);
  const zone = Math.floor(Math.abs(offset) / 60) * 100 + (Math.abs(offset) % 60);
  return `${local}${offset < 0 ? '-' : '+'}${String(zone).padStart(4, '0')}`;
}
