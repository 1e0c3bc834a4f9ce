import {
  type AgentFailure,
  type AgentTurn,
  insertMessage,
  type PlanningAgent,
  setMessagesStatus,
  updateDraft,
} from '../../../ledger/pipeline/ideation.ts';
import { getPlan, updatePlan } from '../../../ledger/pipeline/plans.ts';
import type { SealedResult } from '../../../runs/sealed.ts';
import { timestamp } from '../../../system/clock.ts';
import { oneLine, plural } from '../../../system/text.ts';
import { emit } from '../events.ts';
import { listProjects } from '../projects.ts';
import { briefFor } from './agents.ts';
import { blockingGaps, gapFrom, parsePlannerReport } from './answers.ts';
import { type DraftPlanState, MOST_ROUNDS, withoutSecrets } from './draft-state.ts';
import { assignProposalIds, proposalProblems, proposalsFrom } from './proposals.ts';

/* What is recorded when an agent's turn begins and ends. Call each function in the transaction that read its session. */

/** An agent has failed after this many unusable answers in a row. */
const MOST_TRIES = 3;
const MOST_PROBLEMS = 30;

export function beginTurn(session: DraftPlanState, agent: PlanningAgent): AgentTurn {
  const { plan, draft } = session;
  const turnsMade = draft.turnsMade + 1;
  const turn = { agent, dispatchId: `t${turnsMade}`, brief: briefFor(agent, session) };
  const status = agent === 'critic' ? 'reviewing' : draft.verification.status;
  const verification = { ...draft.verification, status };

  setMessagesStatus(plan.id, 'queued', 'taken');
  updateDraft(plan.id, { turn, turnsMade, due: agent, question: null, failure: null, verification });
  if (agent === 'planner') emit('ideation:auto_propose_sent', { plan });
  return turn;
}

export function endTurn(session: DraftPlanState, agent: PlanningAgent, result: SealedResult): void {
  const { workerError: error, summary, runId } = result;
  const fail = (code: string, message: string) => recordAgentFailure(session, { agent, code, message, runId });
  const reject = (problems: string[]) => {
    const count = (session.draft.rejected?.count ?? 0) + 1;
    const rejected = { count, faults: problems.slice(0, MOST_PROBLEMS), report: result.report ?? '' };
    const message = `${count} answers in a row could not be used. ${problems.join(' ')}`;

    if (count < MOST_TRIES) updateDraft(session.plan.id, { turn: null, rejected });
    else fail(agent === 'planner' ? 'PLAN_INVALID' : 'CRITIQUE_INVALID', message);
  };

  if (error?.code === 'NEEDS_INPUT' && agent === 'planner') recordQuestion(session, result);
  else if (error?.code === 'NEEDS_INPUT') fail(error.code, `It asks: ${summary}`);
  else if (error !== null && error.code !== 'SCHEMA_MISMATCH') fail(error.code, error.message);
  else {
    const problems = recordAnswer(session, agent, result);
    if (problems.length > 0) reject(problems);
  }
}

export function recordAgentFailure(session: DraftPlanState, failure: AgentFailure): void {
  const { plan } = session;
  const message = oneLine(withoutSecrets(failure.message, plan.projectId), 1500);

  updateDraft(plan.id, { ...waitingForPerson(session, failure.agent), failure: { ...failure, message } });
  emit('ideation:auto_propose_failed', { plan }, { error: message, code: failure.code, agent: failure.agent });
}

function recordQuestion(session: DraftPlanState, { summary, workerType }: SealedResult): void {
  const planId = session.plan.id;
  insertMessage({ planId, role: 'planner', by: workerType, text: summary, status: 'done' });
  updateDraft(planId, { ...waitingForPerson(session, 'planner'), question: summary });
  emit('ideation:question', { plan: session.plan });
}

/** The changes for a draft that stops for a person. Its verification is no longer `reviewing`. */
function waitingForPerson({ draft: { verification } }: DraftPlanState, agent: PlanningAgent) {
  const status = agent === 'planner' && verification.status === 'reviewing' ? 'needs_revision' : 'unverified';
  return { turn: null, rejected: null, due: agent, verification: { ...verification, status } } as const;
}

/** Returns why the answer cannot be used. If there is such a reason, nothing is recorded. */
function recordAnswer(session: DraftPlanState, agent: PlanningAgent, result: SealedResult): string[] {
  if (result.outputTruncated) return ['The answer was too long, and was cut. Write less.'];
  return agent === 'planner' ? recordPlan(session, result) : recordCriticReview(session, result);
}

function recordPlan({ plan: { id: planId, projectId }, draft }: DraftPlanState, result: SealedResult): string[] {
  const projects = listProjects();
  const read = parsePlannerReport(result.report ?? '');
  if ('faults' in read) return read.faults;

  const proposals = proposalsFrom(read, projectId, projects);
  const problems = proposalProblems(proposals, projects);
  if (problems.length > 0) return problems;

  const version = draft.version + 1;
  const revised = { ...assignProposalIds(proposals, draft), version, overview: read.overview || result.summary };
  const verification = { ...draft.verification, unsettledSince: draft.verification.unsettledSince ?? timestamp() };
  updateDraft(planId, { ...revised, verification, due: 'critic', turn: null, rejected: null });
  const title = oneLine(read.title ?? '');
  if (title !== '') updatePlan(planId, { title });

  const text = `Version ${version}, with ${plural(proposals.length, 'task')}. ${result.summary}`;
  setMessagesStatus(planId, 'taken', 'done');
  insertMessage({ planId, role: 'planner', by: result.workerType, text, status: 'done' });

  const plan = getPlan(planId);
  if (version === 1) emit('ideation:plan_created', { plan });
  emit('ideation:proposals_ready', { plan }, { proposal_count: proposals.length, version });
  return [];
}

function recordCriticReview({ plan, draft }: DraftPlanState, result: SealedResult): string[] {
  const gaps = result.findings.map(gapFrom);
  const passes = blockingGaps(gaps).length === 0;

  // A malformed answer may have lost its findings, so it may fail a plan but never pass one.
  if (passes && (result.workerError !== null || !result.deliverable))
    return [result.workerError?.message ?? 'The run is not deliverable.'];

  const round = draft.verification.round + 1;
  const returnsToPlanner = !passes && round < MOST_ROUNDS;
  const statusIfFailed = returnsToPlanner ? 'reviewing' : 'needs_revision';
  const status = passes ? 'verified' : statusIfFailed;
  const unsettledSince = passes ? null : draft.verification.unsettledSince;
  const verification = { status, round, gaps, unsettledSince, skipped: null } as const;

  updateDraft(plan.id, { turn: null, rejected: null, due: returnsToPlanner ? 'planner' : null, verification });
  if (passes) emit('ideation:verified', { plan }, { version: draft.version, round });
  else if (!returnsToPlanner) emit('ideation:needs_revision', { plan }, { version: draft.version, round });
  return [];
}
