import type { TaskHistory } from '../../attempts/task-state.ts';
import { goalRecordOf } from '../../ledger/goals.ts';
import { isLive } from '../../ledger/runs.ts';
import { unlessAgentctlError } from '../../system/errors.ts';
import { type Choice, isOwnedByFlow } from '../../tasks/choices.ts';
import { choicesDespite, type Obstacle } from '../../tasks/obstacles.ts';
import type { PlanTaskAction } from '../pipeline/actions/rules.ts';
import { isBeingSolved } from '../runtime/task-locks.ts';
import { runToContinue } from '../solve/continue-rules.ts';
import type { LongrunAction, PhaseAction, PlanAction } from './ways-on.ts';

/** An action that the board shows as a button. `version` lets it be refused if its subject has changed since. */
export type AvailableAction =
  | { on: 'run'; action: Choice['action']; runId: string }
  | { on: 'goal'; action: 'continue' | 'answer'; ref: number; version: string }
  /** `name` is set where the button stands beside another task. */
  | { on: 'plan-task'; action: PlanTaskAction; id: string; version: number; name?: string }
  | { on: 'plan'; action: PlanAction; id: string; projectId: string; version: string }
  | { on: 'phase'; action: PhaseAction; projectKey: string; dir: string; version: string }
  | { on: 'notification'; action: 'dismiss'; projectKey: string }
  | { on: 'longrun'; action: LongrunAction; projectKey: string; task: string; version: string };

export function actionsOnTask(history: TaskHistory, obstacle: Obstacle | null): AvailableAction[] {
  const last = history.runs.at(-1);
  if (last === undefined || isOwnedByFlow(history)) return [];

  const goal = goalRecordOf(last.taskRef);
  const offers = choicesDespite(obstacle, history).map(
    ({ action, run }) => ({ on: 'run', action, runId: run.id }) as const,
  );
  const among = (...actions: Choice['action'][]) => offers.filter(({ action }) => actions.includes(action));
  // `solve` chooses the next run itself. In a race, a person need not wait for the slowest worker.
  if (isBeingSolved(last)) return goal?.isRace ? among('cancel', 'accept') : among('cancel');
  if (goal === undefined || history.runs.some(isLive) || !unlessAgentctlError(() => runToContinue(history)))
    return offers;

  // A goal goes on as it began: with as many attempts as it needs, and not with a single run.
  const action = among('answer').length > 0 ? 'answer' : 'continue';
  const goOn = { on: 'goal', action, ref: last.taskRef, version: last.id } as const;
  return [...among('accept', 'recheck', 'validate'), goOn, ...among('retry', 'close')];
}

export function actionsOnPlanTask(task: { id: string; version: number }, actions: PlanTaskAction[]): AvailableAction[] {
  return actions.map((action) => ({ on: 'plan-task', action, id: task.id, version: task.version }));
}
