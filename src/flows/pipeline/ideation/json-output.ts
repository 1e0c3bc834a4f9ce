import * as z from 'zod';
import { type Proposal, VERIFICATION_STATUSES } from '../../../ledger/pipeline/ideation.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import { pick } from '../../../system/collections.ts';
import { SEVERITIES } from '../../../workers/answer/answer.ts';
import {
  AGENT_STATUSES,
  agentStatusOf,
  DRAFT_NEEDS,
  type DraftPlanState,
  draftNeedOf,
  MOST_ROUNDS,
  nextAgent,
} from './draft-state.ts';

/* A draft as programs see it over MCP and with --json, in snake case. */

const texts = z.array(z.string());

export const sessionSchema = z.object({ session_id: z.string(), title: z.string() });

export const statusSchema = sessionSchema.extend({
  project_id: z.string(),
  state: z.string().describe('`draft` until it is accepted or closed.'),
  agent_status: z.enum(AGENT_STATUSES),
  verification_status: z.enum(VERIFICATION_STATUSES),
  unsettled_since: z.string().nullable(),
  in_progress: z.boolean().describe('The planner or the critic is at work: wait.'),
  version: z.number(),
  proposal_count: z.number(),
  queued_messages: z.number(),
  question: z.string().nullable(),
  failure: z
    .object({ agent: z.string(), code: z.string(), message: z.string(), run_id: z.string().nullable() })
    .nullable(),
  attention: z.object({ why: z.enum(DRAFT_NEEDS), detail: z.string() }).nullable(),
  created_at: z.string(),
});

export const verificationSchema = z.object({
  status: z.enum(VERIFICATION_STATUSES),
  round: z.number(),
  max_rounds: z.number(),
  gaps: z.array(z.object({ severity: z.enum(SEVERITIES), category: z.string(), description: z.string() })),
  unsettled_since: z.string().nullable(),
  skipped: z.object({ by: z.string(), reason: z.string().nullable(), at: z.string() }).nullable(),
});

export const referenceSchema = z.object({ proposal_id: z.string(), task_id: z.string(), title: z.string() });

export const proposalSchema = referenceSchema.extend({
  project_id: z.string(),
  project_title: z.string(),
  description: z.string(),
  scope: texts,
  steps: texts,
  acceptance_criteria: texts,
  checks: texts,
  depends_on: texts.describe('The task_id of each.'),
});

export const planSchema = statusSchema.extend({
  goal: z.string(),
  overview: z.string(),
  proposals: z.array(proposalSchema),
  verification: verificationSchema,
});

export function publishStatus(session: DraftPlanState): z.output<typeof statusSchema> {
  const { plan, draft, messages, hasLiveLoop } = session;
  const need = draftNeedOf(session);
  const { question, failure } = nextAgent(session) === null ? draft : { question: null, failure: null };

  return {
    session_id: plan.id,
    title: plan.title,
    project_id: plan.projectId,
    state: plan.state,
    agent_status: agentStatusOf(session),
    verification_status: publishVerification(session).status,
    unsettled_since: draft.verification.unsettledSince,
    in_progress: hasLiveLoop && nextAgent(session) !== null,
    version: draft.version,
    proposal_count: draft.proposals.length,
    queued_messages: messages.filter(({ status }) => status === 'queued').length,
    question,
    failure: failure && { agent: failure.agent, code: failure.code, message: failure.message, run_id: failure.runId },
    attention: need && { why: need.why, detail: need.detail },
    created_at: plan.createdAt,
  };
}

export function publishVerification(session: DraftPlanState): z.output<typeof verificationSchema> {
  const { status: stored, round, gaps, unsettledSince, skipped } = session.draft.verification;
  const agent = session.hasLiveLoop ? nextAgent(session) : null;

  // It shows as `reviewing` from when the critic is due, and only while a process is running the agents.
  const isAbandoned = stored === 'reviewing' && agent === null;
  const status = agent === 'critic' ? 'reviewing' : isAbandoned ? 'unverified' : stored;
  return { status, round, max_rounds: MOST_ROUNDS, gaps, unsettled_since: unsettledSince, skipped };
}

export function publishReference({ id, taskId, title }: Proposal): z.output<typeof referenceSchema> {
  return { proposal_id: id, task_id: taskId, title };
}

export function publishProposal(proposal: Proposal): z.output<typeof proposalSchema> {
  return {
    ...publishReference(proposal),
    project_id: proposal.projectId,
    project_title: getProject(proposal.projectId).name,
    ...pick(proposal, 'description', 'scope', 'steps'),
    acceptance_criteria: proposal.criteria,
    checks: proposal.checks,
    depends_on: proposal.dependsOn,
  };
}

export function publishPlan(session: DraftPlanState): z.output<typeof planSchema> {
  const { goal, overview, proposals } = session.draft;
  const verification = publishVerification(session);
  return { ...publishStatus(session), goal, overview, proposals: proposals.map(publishProposal), verification };
}
