import { loadHistory } from '../../attempts/history.ts';
import { isAcceptedOrClosed, taskStatusOf } from '../../attempts/task-state.ts';
import { findRunById, type RunRecord } from '../../ledger/runs.ts';
import { EXIT } from '../../system/errors.ts';
import { plural, shellWord } from '../../system/text.ts';
import { questionOf } from '../../tasks/question.ts';
import { raisedBudget } from '../runtime/budget.ts';
import { isAlreadyFulfilled } from '../runtime/decisions.ts';
import { isDismissed, type Waiting } from '../runtime/waiting.ts';
import { digestOfDraft, draftState, listDrafts, planningPath } from './drafts.ts';
import { isPhaseRunning, type LastRun, lastRunOf, type PhaseFlags, runArguments } from './last-run.ts';
import { stepKind } from './plan-files.ts';
import type { ListedPhase, StepStatus } from './status.ts';
import { acceptCommand } from './step-stops.ts';

export type PhaseWaitState =
  | 'draft'
  | 'blocked'
  | 'fulfilled'
  | 'held'
  | 'failed'
  | 'unknown-status'
  | 'reopened'
  | 'obstacle'
  | 'budget'
  | 'interrupted';

export interface PhaseWaiting extends Waiting<PhaseWaitState> {
  /** The step that has stopped, if that is the cause. */
  step: Pick<StepStatus, 'step' | 'name' | 'runId'> | null;
  isDismissed: boolean;
}

/** What `dismissStop` calls the phase, or its draft. */
export const subjectOf = (root: string, dir: string, state: PhaseWaitState): string =>
  planningPath(root, dir, state === 'draft' ? 'draft' : 'run');

/** Null for a phase that is at work, is complete, or has never been started. */
export function phaseWaiting(root: string, phase: ListedPhase): PhaseWaiting | null {
  if (phase.status === 'missing' || isPhaseRunning(root, phase.dir)) return null;

  const last = lastRunOf(root, phase.dir);
  const run = `agentctl ${runArguments(phase.dir, flagsToGoOn(last, phase)).map(shellWord).join(' ')}`;
  const step = 'steps' in phase && phase.status !== 'running' ? stoppedStepOf(phase.steps) : undefined;
  const stop = step ? stopAtStep(phase.dir, step, run) : last && stopOfRun(last, phase, run);
  // Other tools write statuses of their own, which matter only to somebody who runs the phase.
  if (!stop || (stop.state === 'unknown-status' && last === undefined)) return null;

  const version = `${step?.step} ${step?.runId} ${last?.startedAt}`;
  const at = step ? { step: step.step, name: step.name, runId: step.runId } : null;
  return { ...stop, version, step: at, isDismissed: isDismissed(subjectOf(root, phase.dir, stop.state), { version }) };
}

/** Those that it was started with. A budget that has stopped it is raised. */
export function flagsToGoOn(last: LastRun | undefined, phase: ListedPhase): PhaseFlags {
  const isAtBudget = last?.ending?.code === 'BUDGET_REACHED' && 'spending' in phase;
  return { ...last?.flags, ...(isAtBudget && raisedBudget(phase.spending, last.flags)) };
}

/** The drafts that nobody has approved as they are now. */
export function waitingDrafts(root: string): { dir: string; waiting: PhaseWaiting }[] {
  return listDrafts(root).flatMap((dir) => {
    if (draftState(root, dir) !== 'unapproved') return [];

    const version = digestOfDraft(root, dir);
    const next = `agentctl phase approve ${shellWord(dir)} && agentctl phase run ${shellWord(dir)}`;
    const stop = { state: 'draft', reason: 'Its steps are drafted, and wait for your approval.', next } as const;
    const dismissed = isDismissed(subjectOf(root, dir, 'draft'), { version });
    return { dir, waiting: { ...stop, version, step: null, isDismissed: dismissed } };
  });
}

type Stop = Omit<Waiting<PhaseWaitState>, 'version'>;

function stoppedStepOf(steps: StepStatus[]): StepStatus | undefined {
  const step = steps.find((one) => stepKind(one) !== 'completed' && stepKind(one) !== 'passed-over');
  return step && stepKind(step) !== 'pending' ? step : undefined;
}

function stopAtStep(dir: string, step: StepStatus, run: string): Stop {
  const kind = stepKind(step);
  const last = findRunById(step.runId ?? '');
  const retry = (note = '') => `agentctl phase retry ${shellWord(dir)}${note} && ${run}`;
  const reason = step.detail ?? 'A step has stopped the phase.';

  if (kind === 'error') return { state: 'failed', reason, next: retry() };
  if (kind !== 'blocked') {
    const unclear = `Its status is "${step.status}", which may or may not mean done.`;
    return { state: 'unknown-status', reason: unclear, next: retry() };
  }
  if (last && isAlreadyFulfilled(last))
    return { state: 'fulfilled', reason, next: `agentctl phase skip ${shellWord(dir)} && ${run}` };
  if (last && isHeld(last, reason)) return { state: 'held', reason, next: `${acceptCommand(last.id)} && ${retry()}` };
  return { state: 'blocked', reason: questionOf(last) ?? reason, next: retry(' --note "<what has changed>"') };
}

function isHeld({ id, taskRef }: RunRecord, reason: string): boolean {
  return reason.includes(acceptCommand(id)) && !isAcceptedOrClosed(taskStatusOf(loadHistory(taskRef)).state);
}

function stopOfRun({ ending }: LastRun, phase: ListedPhase, next: string): Stop | null {
  if (ending === null || ending.code === 'FLOW_INTERRUPTED')
    return { state: 'interrupted', reason: 'Its process ended before the phase did. No work is lost.', next };
  if (ending.exitCode === EXIT.ok) return null;
  if (ending.code !== null)
    return { state: ending.code === 'BUDGET_REACHED' ? 'budget' : 'obstacle', reason: ending.message, next };
  if (!('steps' in phase)) return { state: 'obstacle', reason: phase.problem, next };

  const left = phase.steps.filter((step) => stepKind(step) === 'pending').length;
  const reason = `The step that stopped it has been dealt with, and ${plural(left, 'step')} can run.`;
  return left === 0 ? null : { state: 'reopened', reason, next };
}
