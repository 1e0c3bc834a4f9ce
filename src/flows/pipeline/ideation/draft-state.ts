import path from 'node:path';
import { Redactor } from '../../../evidence/redact.ts';
import { collectSecrets } from '../../../evidence/secrets.ts';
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
import { getProject } from '../../../ledger/pipeline/projects.ts';
import { timestamp } from '../../../system/clock.ts';
import { type AgentctlError, refusal, unlessAgentctlError, usageError } from '../../../system/errors.ts';
import { oneLine, plural } from '../../../system/text.ts';
import { planNamed } from '../find.ts';
import { planLabelOf } from '../names.ts';
import { configOf } from '../projects.ts';
import { refuseUnlessOpen } from '../states.ts';
import { blockingGaps } from './answers.ts';

export const MOST_ROUNDS = 5;
export const AGENT_STATUSES = ['idle', 'generating', 'waiting_for_input'] as const;

/** A plan from an idea, as it stood at one moment. */
export interface DraftPlanState {
  plan: Plan;
  draft: PlanDraft;
  messages: DraftMessage[];
  /** Whether a loop is at work on it. */
  hasLiveLoop: boolean;
}

export function sessionOf(planId: string): DraftPlanState {
  return transaction(() => ({
    plan: getPlan(planId),
    draft: getDraft(planId),
    messages: messagesOf(planId),
    hasLiveLoop: isLocked(lockOf(planId)),
  }));
}

export function sessionNamed(name: string): DraftPlanState {
  const plan = planNamed(name);
  if (findDraft(plan.id) !== undefined) return sessionOf(plan.id);

  const hint = 'See its tasks with: agentctl pipeline status';
  throw usageError('PLAN_NOT_FROM_IDEA', `${planLabelOf(plan)} was made from contracts, and has no planner.`, hint);
}

/** The project's latest draft. With none, its latest plan from an idea, so that a command can be repeated. */
export function latestDraft(projectId: string): Plan {
  const plans = plansOf(projectId).filter((plan) => plan.origin === 'idea' && plan.projectId === projectId);
  const plan = plans.findLast(({ state }) => state === 'draft') ?? plans.at(-1);
  if (plan !== undefined) return plan;

  const hint = 'Start one: agentctl pipeline ideate "<goal>"';
  throw usageError('PLAN_NOT_FOUND', 'This project has no plan from an idea.', hint);
}

export const lockOf = (planId: string): string => `ideation-${planId}`;

/** The agent that is at work, or that starts next with no word from a person. */
export function nextAgent({ plan, draft, messages }: DraftPlanState): PlanningAgent | null {
  if (plan.state !== 'draft') return null;
  if (draft.turn !== null) return draft.turn.agent;
  if (messages.some(({ status }) => status === 'queued')) return 'planner';
  return draft.question === null && draft.failure === null ? draft.due : null;
}

export function needsLoop(session: DraftPlanState): boolean {
  return nextAgent(session) !== null || session.draft.loopPid !== null;
}

export function agentStatusOf(session: DraftPlanState): (typeof AGENT_STATUSES)[number] {
  const next = nextAgent(session);
  if (next === 'planner' && session.hasLiveLoop) return 'generating';
  const hasAsked = next === null && session.plan.state === 'draft' && session.draft.question !== null;
  return hasAsked ? 'waiting_for_input' : 'idle';
}

/** The messages that no version of the plan has taken in yet. */
export function openMessages({ messages }: DraftPlanState): DraftMessage[] {
  return messages.filter(({ status }) => status !== 'done');
}

/** Verification starts over. The gaps stay, for the planner and the critic to see, until a critique replaces them. */
export function resetVerification({ verification, version }: PlanDraft): PlanVerification {
  const unsettledSince = version === 0 ? null : (verification.unsettledSince ?? timestamp());
  return { status: 'unverified', round: 0, gaps: verification.gaps, unsettledSince, skipped: null };
}

export function refuseUnlessDraft({ plan }: DraftPlanState): void {
  refuseUnlessOpen(plan);
  if (plan.state === 'draft') return;

  throw refusal(
    'PLAN_ACCEPTED',
    `${planLabelOf(plan)} is scheduled, so its planning is over.`,
    'Add a task to it with `agentctl pipeline append`, or start a new plan: agentctl pipeline ideate "<goal>"',
  );
}

export const DRAFT_NEEDS = ['interrupted', 'question', 'failure', 'gaps', 'ready'] as const;

interface DraftNeed {
  why: (typeof DRAFT_NEEDS)[number];
  detail: string;
  /** The command to type next. */
  next: string;
}

/** What a draft needs from a person. Null while an agent is working on it, and once it is no longer a draft. */
export function draftNeedOf(session: DraftPlanState): DraftNeed | null {
  const { plan, draft, hasLiveLoop } = session;
  const { question, failure, verification, proposals } = draft;
  const ideate = `agentctl pipeline ideate --plan ${plan.id}`;

  if (plan.state !== 'draft') return null;
  if (nextAgent(session) !== null)
    return hasLiveLoop ? null : { why: 'interrupted', detail: 'Its planning was interrupted.', next: ideate };

  if (question !== null)
    return { why: 'question', detail: `The planner asks: ${oneLine(question, 2000)}`, next: `${ideate} "<answer>"` };

  if (failure !== null) {
    const detail = `The ${failure.agent} failed (${failure.code}): ${failure.message}`;
    const next = failure.agent === 'critic' ? `agentctl pipeline verify ${plan.id}` : ideate;
    return { why: 'failure', detail, next };
  }

  if (verification.status === 'verified' || verification.status === 'skipped') {
    const detail = `Ready to accept, with ${plural(proposals.length, 'task')}.`;
    return { why: 'ready', detail, next: `agentctl pipeline accept ${plan.id}` };
  }

  const gaps = plural(blockingGaps(verification.gaps).length, 'critical or high gap');
  const detail = `The critic still finds ${gaps} after ${plural(verification.round, 'round')}.`;
  return { why: 'gaps', detail, next: `${ideate} "<what to change>"` };
}

/** The error for an action that is not possible yet. It says what the draft is waiting for. */
export function notYetError(session: DraftPlanState, action: string): AgentctlError {
  const subject = `${planLabelOf(session.plan)} cannot be ${action} yet.`;
  const [need, agent] = [draftNeedOf(session), nextAgent(session)];
  if (agent === null && need !== null)
    return refusal('PLAN_NOT_VERIFIED', `${subject} ${need.detail}`, `Next: ${need.next}`);

  const hint = `Wait for it: agentctl pipeline ideate --plan ${session.plan.id}`;
  return refusal('PLAN_BUSY', `${subject} The ${agent ?? 'planner'} is at work on it.`, hint);
}

/** For text that will reach an event, and so a webhook. What a run returns has been redacted already. */
export function withoutSecrets(text: string, projectId: string): string {
  const project = getProject(projectId);
  // A broken configuration may be the very failure that is being recorded.
  const workers = unlessAgentctlError(() => configOf(project).workers) ?? {};
  const variables = [process.env, ...Object.values(workers).map((worker) => worker?.env ?? {})];
  return new Redactor(collectSecrets(variables, [path.join(project.root, '.env')])).text(text);
}
