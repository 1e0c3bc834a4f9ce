import { allPlans, type Plan } from '../../../ledger/pipeline/plans.ts';
import { type AgentctlError, refusal } from '../../../system/errors.ts';
import { oneLine, plural } from '../../../system/text.ts';
import { planLabelOf } from '../names.ts';
import { blockingGaps } from './gaps.ts';
import { nextAgent, type Session, sessionOf } from './session.ts';

export const NEEDS = ['interrupted', 'question', 'failure', 'gaps', 'ready'] as const;

export interface Need {
  why: (typeof NEEDS)[number];
  detail: string;
  /** The command that meets it. */
  next: string;
}

export function draftsNeedingAttention(projectId?: string): (Need & { plan: Plan })[] {
  return allPlans()
    .filter(({ origin, state }) => origin === 'idea' && state === 'draft')
    .filter((plan) => projectId === undefined || plan.projectId === projectId)
    .flatMap((plan) => {
      const need = needOf(sessionOf(plan.id));
      return need === null ? [] : { plan, ...need };
    });
}

/** What a draft waits for. Null while it is being worked on, and once it is no draft. */
export function needOf(session: Session): Need | null {
  const { plan, draft, isAttended } = session;
  const { question, failure, verification, proposals } = draft;
  const ideate = `agentctl pipeline ideate --plan ${plan.id}`;

  if (plan.state !== 'draft') return null;
  if (nextAgent(session) !== null)
    return isAttended ? null : { why: 'interrupted', detail: 'Its planning was interrupted.', next: ideate };

  if (question !== null)
    return { why: 'question', detail: `The planner asks: ${oneLine(question, 2000)}`, next: `${ideate} "<answer>"` };

  if (failure !== null) {
    const detail = `The ${failure.agent} failed (${failure.code}): ${failure.message}`;
    return {
      why: 'failure',
      detail,
      next: failure.agent === 'critic' ? `agentctl pipeline verify ${plan.id}` : ideate,
    };
  }

  if (verification.status === 'verified' || verification.status === 'skipped') {
    const detail = `Ready to accept, with ${plural(proposals.length, 'task')}.`;
    return { why: 'ready', detail, next: `agentctl pipeline accept ${plan.id}` };
  }

  const gaps = plural(blockingGaps(verification.gaps).length, 'critical or high gap');
  const detail = `The critic still finds ${gaps} after ${plural(verification.round, 'round')}.`;
  return { why: 'gaps', detail, next: `${ideate} "<what to change>"` };
}

/** The refusal of an action that has to wait, with what it waits for. */
export function notYet(session: Session, action: string): AgentctlError {
  const subject = `${planLabelOf(session.plan)} cannot be ${action} yet.`;
  const [need, agent] = [needOf(session), nextAgent(session)];
  if (agent === null && need !== null)
    return refusal('PLAN_NOT_VERIFIED', `${subject} ${need.detail}`, `Next: ${need.next}`);

  return refusal(
    'PLAN_BUSY',
    `${subject} The ${agent ?? 'planner'} is at work on it.`,
    `Wait for it: agentctl pipeline ideate --plan ${session.plan.id}`,
  );
}
