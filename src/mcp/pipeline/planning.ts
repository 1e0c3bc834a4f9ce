import * as z from 'zod';
import { text } from '../../contract/values.ts';
import type { DraftPlanState } from '../../flows/pipeline/ideation/draft-state.ts';
import {
  planSchema,
  proposalSchema,
  publishPlan,
  publishProposal,
  publishReference,
  publishStatus,
  publishVerification,
  referenceSchema,
  sessionSchema,
  statusSchema,
  verificationSchema,
} from '../../flows/pipeline/ideation/json-output.ts';
import { wakeIdeationLoop } from '../../flows/pipeline/ideation/loop.ts';
import { dependenciesOf } from '../../flows/pipeline/ideation/proposals.ts';
import * as requests from '../../flows/pipeline/ideation/requests.ts';
import { modifyProposal } from '../../flows/pipeline/ideation/requests.ts';
import { projectNamed } from '../../flows/pipeline/projects.ts';
import { defineTool, READS, RUNS_COMMANDS, type Tool } from '../tool.ts';
import { byProject, bySession, mcpActor, success } from './fields.ts';

const byProposal = z.object({ proposal_id: z.string() });

const nonEmptyTexts = z.array(text());
const optionalKey = z.string().max(200).optional();
const references = z.array(referenceSchema);
const briefProposal = proposalSchema.omit({ description: true, steps: true, acceptance_criteria: true, checks: true });
const conversationSchema = statusSchema.pick({ session_id: true, title: true, agent_status: true });
const proposalOutput = proposalSchema.extend({ session_id: z.string(), plan_title: z.string() });
const verificationOutput = sessionSchema
  .extend(verificationSchema.shape)
  .extend(statusSchema.pick({ in_progress: true, failure: true }).shape);
const messageSchema = z.object({
  id: z.number(),
  role: z.enum(['user', 'planner']),
  by: z.string(),
  content: z.string(),
  status: z.enum(['queued', 'taken', 'done']),
  created_at: z.string(),
});
const editableFields = z.strictObject({
  title: text(),
  description: z.string(),
  scope: nonEmptyTexts,
  steps: nonEmptyTexts,
  acceptance_criteria: nonEmptyTexts,
  checks: nonEmptyTexts,
  depends_on: nonEmptyTexts.describe('The task_id or proposal_id of each.'),
  project_id: text(),
});

const verificationOf = (session: DraftPlanState) => ({ ...publishStatus(session), ...publishVerification(session) });

export const PLANNING_TOOLS: Tool[] = [
  defineTool('v1_start_ideation', RUNS_COMMANDS, {
    description:
      'Have a read-only planner turn a goal into proposed tasks, which a critic then verifies. Returns at once: poll v1_get_ideation_status until in_progress is false.',
    input: byProject.extend({
      prompt: z.string().describe('The goal.'),
      idempotency_key: optionalKey.describe('Repeating the call with this key returns the same session.'),
    }),
    output: statusSchema.extend({ existing: z.boolean() }),
    async call({ project_id, prompt, idempotency_key }, call) {
      const project = projectNamed(project_id);
      const { plan, existing } = requests.startIdeation(project, prompt, mcpActor(call), idempotency_key);
      return { ...publishStatus(await wakeIdeationLoop(plan.id)), existing };
    },
  }),
  defineTool('v1_get_ideation_status', READS, {
    description: 'Where planning stands. While in_progress, wait; after that, `attention` says what the plan needs.',
    input: bySession,
    output: statusSchema,
    call: async ({ session_id }) => publishStatus(await requests.inspectSession(session_id)),
  }),
  defineTool('v1_send_ideation_message', RUNS_COMMANDS, {
    description:
      'Answer the planner, ask for a revision, or have it try again after a failure. Queued while it is generating: do not send it twice. Voids the verification.',
    input: bySession.extend({ message: z.string() }),
    output: statusSchema.extend({ success, queued: z.boolean() }),
    async call({ session_id, message }, call) {
      const { plan, queued } = requests.sendMessage(session_id, message, mcpActor(call));
      return { ...publishStatus(await wakeIdeationLoop(plan.id)), success: true as const, queued };
    },
  }),
  defineTool('v1_get_ideation_messages', READS, {
    description: 'The conversation with the planner, oldest first.',
    input: bySession,
    output: conversationSchema.extend({ messages: z.array(messageSchema) }),
    async call({ session_id }) {
      const session = await requests.inspectSession(session_id);
      const messages = session.messages.map((each) => ({ ...each, content: each.text, created_at: each.createdAt }));
      return { ...publishStatus(session), messages };
    },
  }),
  defineTool('v1_list_ideation_sessions', READS, {
    description: "A project's plans from ideas, oldest first.",
    input: byProject,
    output: z.object({ sessions: z.array(statusSchema) }),
    call: async ({ project_id }) => ({
      sessions: (await requests.listSessions(projectNamed(project_id).id)).map(publishStatus),
    }),
  }),
  defineTool('v1_get_plan', READS, {
    description: 'The whole plan: goal, overview, every proposal in full, and its verification.',
    input: bySession,
    output: planSchema,
    call: async ({ session_id }) => publishPlan(await requests.inspectSession(session_id)),
  }),
  defineTool('v1_list_proposals', READS, {
    description: 'The proposed tasks in brief. Their ids stay the same across revisions.',
    input: bySession,
    output: sessionSchema.extend({ proposals: z.array(briefProposal) }),
    call: async ({ session_id }) => publishPlan(await requests.inspectSession(session_id)),
  }),
  defineTool('v1_get_proposal_detail', READS, {
    description: 'One proposed task in full.',
    input: byProposal,
    output: proposalOutput,
    async call({ proposal_id }) {
      const { session, proposal } = await requests.inspectProposal(proposal_id);
      return { ...publishProposal(proposal), session_id: session.plan.id, plan_title: session.plan.title };
    },
  }),
  defineTool('v1_modify_proposal', RUNS_COMMANDS, {
    description:
      'Replace fields of a proposed task. The plan is then verified afresh. Refused while the planner is working on a message.',
    input: byProposal.extend({ changes: editableFields.partial() }),
    output: proposalOutput.extend({ success, verification_status: statusSchema.shape.verification_status }),
    async call({ proposal_id, changes }, call) {
      // This restarts the planning process if it has died, even when the edit is then refused because the planner is busy.
      await requests.inspectProposal(proposal_id);

      const { acceptance_criteria: criteria, depends_on: dependsOn, project_id: projectId, ...same } = changes;
      const edit = { ...same, criteria, dependsOn, projectId };
      const { planId, proposal } = modifyProposal(proposal_id, edit, mcpActor(call));

      const { session_id, title: plan_title, verification_status } = publishStatus(await wakeIdeationLoop(planId));
      return { ...publishProposal(proposal), success: true as const, session_id, plan_title, verification_status };
    },
  }),
  defineTool('v1_analyze_dependencies', READS, {
    description:
      'The waves in which the proposed tasks can run, the longest chain, and the pairs that may change the same file at once.',
    input: bySession,
    output: sessionSchema.extend({
      waves: z.array(references),
      critical_path: references,
      overlaps: z.array(references),
    }),
    async call({ session_id }) {
      const { plan, draft } = await requests.inspectSession(session_id);
      const { waves, criticalPath, overlaps } = dependenciesOf(draft.proposals);
      return {
        session_id: plan.id,
        title: plan.title,
        waves: waves.map((wave) => wave.map(publishReference)),
        critical_path: criticalPath.map(publishReference),
        overlaps: overlaps.map((pair) => pair.map(publishReference)),
      };
    },
  }),
  defineTool('v1_trigger_plan_verification', RUNS_COMMANDS, {
    description:
      'Have the critic verify the plan again. Returns at once. Each new version is verified by itself, so this is for after a failure or needs_revision.',
    input: bySession,
    output: verificationOutput.extend({ success }),
    call: async ({ session_id }) => ({
      ...verificationOf(await wakeIdeationLoop(requests.triggerVerification(session_id).id)),
      success: true as const,
    }),
  }),
  defineTool('v1_get_plan_verification', READS, {
    description: "The critic's verdict and gaps. Ten minutes after unsettled_since, show the gaps to a person.",
    input: bySession,
    output: verificationOutput,
    call: async ({ session_id }) => verificationOf(await requests.inspectSession(session_id)),
  }),
];
