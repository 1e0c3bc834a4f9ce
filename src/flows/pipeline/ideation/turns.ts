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
import { assignProposalIds, proposalProblems, proposalsFrom } from './proposals.ts';
import { withoutSecrets } from './secrets.ts';
import { type IdeationSession, MOST_ROUNDS } from './session.ts';

/* What is recorded when an agent's turn begins and ends. Call each function in the transaction that read its session. */

/** An agent has failed after this many unusable answers in a row. */
const MOST_TRIES = 3;
const MOST_PROBLEMS = 30;

export function beginTurn(session: IdeationSession, agent: PlanningAgent): AgentTurn {
  const { plan, draft } = session;
  const turn = { agent, dispatchId: `t${draft.turnsMade + 1}`, brief: briefFor(agent, session) };
  const status = agent === 'critic' ? 'reviewing' : draft.verification.status;

  setMessagesStatus(plan.id, 'queued', 'taken');
  updateDraft(plan.id, {
    turn,
    turnsMade: draft.turnsMade + 1,
    due: agent,
    question: null,
    failure: null,
    verification: { ...draft.verification, status },
  });
  if (agent === 'planner') emit('ideation:auto_propose_sent', { plan });
  return turn;
}

export function endTurn(session: IdeationSession, agent: PlanningAgent, result: SealedResult): void {
  const { workerError, summary, runId } = result;
  const isBlocked = workerError?.code === 'NEEDS_INPUT';

  if (isBlocked && agent === 'planner') recordQuestion(session, result);
  else if (isBlocked)
    recordAgentFailure(session, { agent, code: workerError.code, message: `It asks: ${summary}`, runId });
  else if (workerError !== null && workerError.code !== 'SCHEMA_MISMATCH')
    recordAgentFailure(session, { agent, code: workerError.code, message: workerError.message, runId });
  else {
    const problems = recordAnswer(session, agent, result);
    if (problems.length > 0) rejectAnswer(session, agent, result, problems);
  }
}

export function recordAgentFailure(session: IdeationSession, failure: AgentFailure): void {
  const { plan } = session;
  const message = oneLine(withoutSecrets(failure.message, plan.projectId), 1500);

  updateDraft(plan.id, { ...waitingForPerson(session, failure.agent), failure: { ...failure, message } });
  emit('ideation:auto_propose_failed', { plan }, { error: message, code: failure.code, agent: failure.agent });
}

function recordQuestion(session: IdeationSession, { summary, workerType }: SealedResult): void {
  const planId = session.plan.id;
  insertMessage({ planId, role: 'planner', by: workerType, text: summary, status: 'done' });
  updateDraft(planId, { ...waitingForPerson(session, 'planner'), question: summary });
  emit('ideation:question', { plan: session.plan });
}

/** The changes for a draft that stops for a person. Its verification is no longer `reviewing`. */
function waitingForPerson({ draft: { verification } }: IdeationSession, agent: PlanningAgent) {
  const status = agent === 'planner' && verification.status === 'reviewing' ? 'needs_revision' : 'unverified';
  return { turn: null, rejected: null, due: agent, verification: { ...verification, status } } as const;
}

function rejectAnswer(
  session: IdeationSession,
  agent: PlanningAgent,
  { report, runId }: SealedResult,
  problems: string[],
): void {
  const count = (session.draft.rejected?.count ?? 0) + 1;
  const rejected = { count, faults: problems.slice(0, MOST_PROBLEMS), report: report ?? '' };
  const message = `${count} answers in a row could not be used. ${problems.join(' ')}`;

  if (count < MOST_TRIES) updateDraft(session.plan.id, { turn: null, rejected });
  else
    recordAgentFailure(session, {
      agent,
      code: agent === 'planner' ? 'PLAN_INVALID' : 'CRITIQUE_INVALID',
      message,
      runId,
    });
}

/** Returns why the answer cannot be used. If there is such a reason, nothing is recorded. */
function recordAnswer(session: IdeationSession, agent: PlanningAgent, result: SealedResult): string[] {
  if (result.outputTruncated) return ['The answer was too long, and was cut. Write less.'];
  return agent === 'planner' ? recordPlan(session, result) : recordCriticReview(session, result);
}

function recordPlan(session: IdeationSession, result: SealedResult): string[] {
  const { id: planId, projectId } = session.plan;
  const { draft } = session;

  const projects = listProjects();
  const read = parsePlannerReport(result.report ?? '');
  if ('faults' in read) return read.faults;

  const proposals = proposalsFrom(read, projectId, projects);
  const problems = proposalProblems(proposals, projects);
  if (problems.length > 0) return problems;

  const version = draft.version + 1;
  updateDraft(planId, {
    ...assignProposalIds(proposals, draft),
    version,
    overview: read.overview || result.summary,
    verification: { ...draft.verification, unsettledSince: draft.verification.unsettledSince ?? timestamp() },
    due: 'critic',
    turn: null,
    rejected: null,
  });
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

function recordCriticReview(session: IdeationSession, result: SealedResult): string[] {
  const { plan, draft } = session;
  const gaps = result.findings.map(gapFrom);
  const passes = blockingGaps(gaps).length === 0;

  // A malformed answer may have lost its findings, so it may fail a plan but never pass one.
  if (passes && (result.workerError !== null || !result.deliverable))
    return [result.workerError?.message ?? 'The run is not deliverable.'];

  const round = draft.verification.round + 1;
  const returnsToPlanner = !passes && round < MOST_ROUNDS;
  const statusIfFailed = returnsToPlanner ? 'reviewing' : 'needs_revision';
  updateDraft(plan.id, {
    turn: null,
    rejected: null,
    due: returnsToPlanner ? 'planner' : null,
    verification: {
      status: passes ? 'verified' : statusIfFailed,
      round,
      gaps,
      unsettledSince: passes ? null : draft.verification.unsettledSince,
      skipped: null,
    },
  });
  if (passes) emit('ideation:verified', { plan }, { version: draft.version, round });
  else if (!returnsToPlanner) emit('ideation:needs_revision', { plan }, { version: draft.version, round });
  return [];
}
