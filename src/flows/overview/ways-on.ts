import type { LongrunWaitState } from '../longrun/waiting.ts';
import type { PhaseWaitState } from '../phases/waiting.ts';
import type { PlanWaitState } from '../pipeline/views/attention.ts';

/*
 * Every state in which a whole plan, a phase or a long run waits, with the buttons that take it on. The first is the
 * usual one. The compiler asks for a row when a state is added, and test/waiting/ for a walk through it.
 * A pipeline task's own actions are in pipeline/actions/rules.ts.
 */

export const PLAN_WAYS = {
  'draft-ready': ['start', 'request-changes', 'close'],
  'draft-question': ['answer', 'close'],
  'draft-gaps': ['request-changes', 'close'],
  'draft-failure': ['resume', 'close'],
  'draft-interrupted': ['resume', 'close'],
  scheduler: ['run', 'close'],
  budget: ['raise-budget', 'close'],
  capacity: ['reset-capacity', 'close'],
  partial: ['land', 'close'],
  'landing-refused': ['land', 'close'],
  'landing-failed': ['append', 'land', 'close'],
  'branch-ready': ['open-pull-request', 'fetch', 'close'],
  'pull-request': ['fetch', 'close'],
} as const satisfies Record<PlanWaitState, readonly string[]>;

export const PHASE_WAYS = {
  draft: ['start', 'close'],
  blocked: ['retry', 'skip', 'close'],
  fulfilled: ['skip', 'retry', 'close'],
  held: ['accept', 'retry', 'close'],
  failed: ['retry', 'skip', 'close'],
  'unknown-status': ['retry', 'skip', 'close'],
  reopened: ['run', 'close'],
  obstacle: ['run', 'close'],
  budget: ['raise-budget', 'close'],
  interrupted: ['run', 'close'],
} as const satisfies Record<PhaseWaitState, readonly string[]>;

export const LONGRUN_WAYS = {
  blocked: ['answer', 'dismiss'],
  fulfilled: ['count-as-done', 'answer', 'dismiss'],
  held: ['accept', 'answer', 'dismiss'],
  obstacle: ['run', 'answer', 'dismiss'],
  limit: ['run', 'dismiss'],
  failed: ['run', 'dismiss'],
  stopped: ['run', 'dismiss'],
  interrupted: ['run', 'dismiss'],
} as const satisfies Record<LongrunWaitState, readonly string[]>;

export const PLAN_ACTIONS = Object.values(PLAN_WAYS).flat();
export const PHASE_ACTIONS = Object.values(PHASE_WAYS).flat();
export const LONGRUN_ACTIONS = Object.values(LONGRUN_WAYS).flat();

export type PlanAction = (typeof PLAN_ACTIONS)[number];
export type PhaseAction = (typeof PHASE_ACTIONS)[number];
export type LongrunAction = (typeof LONGRUN_ACTIONS)[number];
