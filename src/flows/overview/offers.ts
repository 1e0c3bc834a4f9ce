import { nameOf } from '../../tasks/history.ts';
import { isOwnedByFlow } from '../../tasks/ownership.ts';
import { type Choice, choicesOf } from '../../tasks/rules/choices.ts';
import type { TaskHistory } from '../../tasks/rules/standing.ts';
import type { Session } from '../longrun/session.ts';
import type { PhaseStatus } from '../phases/status.ts';
import type { Action } from '../pipeline/actions/rules.ts';

/** Something that a person may do, with all that names it and the state in which it was offered. */
export type Offer =
  | { on: 'run'; action: Choice['action']; runId: string }
  | { on: 'plan-task'; action: Action; id: string; version: number }
  | { on: 'phase'; action: 'retry'; projectKey: string; dir: string }
  | { on: 'longrun'; action: 'answer'; projectKey: string; task: string };

export function offersOnTask(history: TaskHistory): Offer[] {
  if (isOwnedByFlow(history)) return [];
  return choicesOf(history).map(({ action, run }) => ({ on: 'run', action, runId: run.id }));
}

export function offersOnPlanTask({ id, version }: { id: string; version: number }, actions: Action[]): Offer[] {
  return actions.map((action) => ({ on: 'plan-task', action, id, version }));
}

export function offersOnPhase(projectKey: string, { dir, status }: PhaseStatus): Offer[] {
  return status === 'error' || status === 'blocked' ? [{ on: 'phase', action: 'retry', projectKey, dir }] : [];
}

export function offersOnLongrun({ task, stretch }: Session): Offer[] {
  if (stretch.ending?.outcome !== 'blocked') return [];
  return [{ on: 'longrun', action: 'answer', projectKey: task.projectKey, task: nameOf(task) }];
}
