import { type AgentctlError, refusal } from '../../../system/errors.ts';
import { oneLine, plural } from '../../../system/text.ts';
import { planLabelOf } from '../names.ts';
import { blockingGaps } from './answers.ts';
import { type IdeationSession, nextAgent } from './session.ts';

export const DRAFT_NEEDS = ['interrupted', 'question', 'failure', 'gaps', 'ready'] as const;

interface DraftNeed {
  why: (typeof DRAFT_NEEDS)[number];
  detail: string;
  /** The command to type next. */
  next: string;
}

/** What a draft needs from a person. Null while an agent is working on it, and once it is no longer a draft. */
export function draftNeedOf(session: IdeationSession): DraftNeed | null {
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
export function notYetError(session: IdeationSession, action: string): AgentctlError {
  const subject = `${planLabelOf(session.plan)} cannot be ${action} yet.`;
  const [need, agent] = [draftNeedOf(session), nextAgent(session)];
  if (agent === null && need !== null)
    return refusal('PLAN_NOT_VERIFIED', `${subject} ${need.detail}`, `Next: ${need.next}`);

  return refusal(
    'PLAN_BUSY',
    `${subject} The ${agent ?? 'planner'} is at work on it.`,
    `Wait for it: agentctl pipeline ideate --plan ${session.plan.id}`,
  );
}
