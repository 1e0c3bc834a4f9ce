import { transaction } from '../../../ledger/database.ts';
import { isLocked } from '../../../ledger/locks.ts';
import {
  type DraftMessage,
  findDraft,
  getDraft,
  messagesOf,
  type PlanDraft,
  type PlanningAgent,
  type PlanVerification,
} from '../../../ledger/pipeline/ideation.ts';
import { getPlan, type Plan, plansOf } from '../../../ledger/pipeline/plans.ts';
import { timestamp } from '../../../system/clock.ts';
import { refusal, usageError } from '../../../system/errors.ts';
import { planNamed } from '../find.ts';
import { planLabelOf } from '../names.ts';
import { refuseUnlessOpen } from '../states.ts';

export const MOST_ROUNDS = 5;
export const AGENT_STATUSES = ['idle', 'generating', 'waiting_for_input'] as const;

/** A plan from an idea, as it stood at one moment. */
export interface IdeationSession {
  plan: Plan;
  draft: PlanDraft;
  messages: DraftMessage[];
  /** Whether a loop is at work on it. */
  hasLiveLoop: boolean;
}

export function sessionOf(planId: string): IdeationSession {
  return transaction(() => ({
    plan: getPlan(planId),
    draft: getDraft(planId),
    messages: messagesOf(planId),
    hasLiveLoop: isLocked(lockOf(planId)),
  }));
}

export function sessionNamed(name: string): IdeationSession {
  const plan = planNamed(name);
  if (findDraft(plan.id) !== undefined) return sessionOf(plan.id);

  throw usageError(
    'PLAN_NOT_FROM_IDEA',
    `${planLabelOf(plan)} was made from contracts, and has no planner.`,
    'See its tasks with: agentctl pipeline status',
  );
}

/** The project's latest draft. With none, its latest plan from an idea, so that a command can be repeated. */
export function latestDraft(projectId: string): Plan {
  const plans = plansOf(projectId).filter((plan) => plan.origin === 'idea' && plan.projectId === projectId);
  const plan = plans.findLast(({ state }) => state === 'draft') ?? plans.at(-1);
  if (plan !== undefined) return plan;

  throw usageError(
    'PLAN_NOT_FOUND',
    'This project has no plan from an idea.',
    'Start one: agentctl pipeline ideate "<goal>"',
  );
}

export function lockOf(planId: string): string {
  return `ideation-${planId}`;
}

/** The agent that is at work, or that starts next with no word from a person. */
export function nextAgent({ plan, draft, messages }: IdeationSession): PlanningAgent | null {
  if (plan.state !== 'draft') return null;
  if (draft.turn !== null) return draft.turn.agent;
  if (messages.some(({ status }) => status === 'queued')) return 'planner';
  return draft.question === null && draft.failure === null ? draft.due : null;
}

export function needsLoop(session: IdeationSession): boolean {
  return nextAgent(session) !== null || session.draft.loopPid !== null;
}

export function agentStatusOf(session: IdeationSession): (typeof AGENT_STATUSES)[number] {
  const next = nextAgent(session);
  if (next === 'planner' && session.hasLiveLoop) return 'generating';
  return next === null && session.plan.state === 'draft' && session.draft.question !== null
    ? 'waiting_for_input'
    : 'idle';
}

/** The messages that no version of the plan has taken in yet. */
export function openMessages({ messages }: IdeationSession): DraftMessage[] {
  return messages.filter(({ status }) => status !== 'done');
}

/** Verification starts over. The gaps stay, for the planner and the critic to see, until a critique replaces them. */
export function resetVerification({
  verification,
  version,
}: Pick<PlanDraft, 'verification' | 'version'>): PlanVerification {
  const unsettledSince = version === 0 ? null : (verification.unsettledSince ?? timestamp());
  return { status: 'unverified', round: 0, gaps: verification.gaps, unsettledSince, skipped: null };
}

export function refuseUnlessDraft({ plan }: IdeationSession): void {
  refuseUnlessOpen(plan);
  if (plan.state === 'draft') return;

  throw refusal(
    'PLAN_ACCEPTED',
    `${planLabelOf(plan)} is scheduled, so its planning is over.`,
    'Add a task to it with `agentctl pipeline append`, or start a new plan: agentctl pipeline ideate "<goal>"',
  );
}
