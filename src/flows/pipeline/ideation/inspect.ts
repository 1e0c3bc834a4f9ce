/* Looking at a draft also resumes it, if its loop has died. */
import type { Proposal } from '../../../ledger/pipeline/ideation.ts';
import { plansOf } from '../../../ledger/pipeline/plans.ts';
import { refuseIfNested } from '../../../runs/nesting.ts';
import { wake } from './loop.ts';
import { proposalNamed } from './modify.ts';
import { type Session, sessionNamed } from './session.ts';

export async function inspectSession(name: string): Promise<Session> {
  refuseIfNested('look into a plan');
  return wake(sessionNamed(name).plan.id);
}

export async function inspectProposal(id: string): Promise<{ session: Session; proposal: Proposal }> {
  const { planId, proposal } = proposalNamed(id);
  return { session: await inspectSession(planId), proposal };
}

export async function listSessions(projectId: string): Promise<Session[]> {
  refuseIfNested('list plans');
  const plans = plansOf(projectId).filter(({ origin }) => origin === 'idea');
  return Promise.all(plans.map(({ id }) => wake(id)));
}
