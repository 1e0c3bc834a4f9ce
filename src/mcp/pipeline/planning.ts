import * as z from 'zod';
import { text } from '../../contract/values.ts';
import { wakeIdeationLoop } from '../../flows/pipeline/ideation/loop.ts';
import { modifyProposal } from '../../flows/pipeline/ideation/modify.ts';
import { dependenciesOf } from '../../flows/pipeline/ideation/proposals.ts';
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
} from '../../flows/pipeline/ideation/published.ts';
import {
  inspectProposal,
  inspectSession,
  listSessions,
  sendMessage,
  startIdeation,
  triggerVerification,
} from '../../flows/pipeline/ideation/requests.ts';
import type { IdeationSession } from '../../flows/pipeline/ideation/session.ts';
import { projectNamed } from '../../flows/pipeline/projects.ts';
import { defineTool, READS, RUNS_COMMANDS, type Tool } from '../tool.ts';
import { byProject, bySession, mcpActor } from './fields.ts';

const byProposal = z.object({ proposal_id: z.string() });

const nonEmptyTexts = z.array(text());
const references = z.array(referenceSchema);
const success = z.literal(true);
const proposalOutput = proposalSchema.extend({ session_id: z.string(), plan_title: z.string() });
const verificationOutput = sessionSchema
  .extend(verificationSchema.shape)
  .extend(statusSchema.pick({ in_progress: true, failure: true }).shape);

const verificationOf = (session: IdeationSession) => ({ ...publishStatus(session), ...publishVerification(session) });

export const PLANNING_TOOLS: Tool[] = [
  defineTool({
    name: 'v1_start_ideation',
    description:
      'Have a read-only planner turn a goal into proposed tasks, which a critic then verifies. Returns at once: poll v1_get_ideation_status until in_progress is false.',
    input: byProject.extend({
      prompt: z.string().describe('The goal.'),
      idempotency_key: z
        .string()
        .max(200)
        .optional()
        .describe('Repeating the call with this key returns the same session.'),
    }),
    output: statusSchema.extend({ existing: z.boolean() }),
    annotations: RUNS_COMMANDS,
    async call({ project_id, prompt, idempotency_key }, call) {
      const { plan, existing } = startIdeation(projectNamed(project_id), prompt, mcpActor(call), idempotency_key);
      return { ...publishStatus(await wakeIdeationLoop(plan.id)), existing };
    },
  }),
  defineTool({
    name: 'v1_get_ideation_status',
    description: 'Where planning stands. While in_progress, wait; after that, `attention` says what the plan needs.',
    input: bySession,
    output: statusSchema,
    annotations: READS,
    call: async ({ session_id }) => publishStatus(await inspectSession(session_id)),
  }),
  defineTool({
    name: 'v1_send_ideation_message',
    description:
      'Answer the planner, ask for a revision, or have it try again after a failure. Queued while it is generating: do not send it twice. Voids the verification.',
    input: bySession.extend({ message: z.string() }),
    output: statusSchema.extend({ success, queued: z.boolean() }),
    annotations: RUNS_COMMANDS,
    async call({ session_id, message }, call) {
      const { plan, queued } = sendMessage(session_id, message, mcpActor(call));
      return { ...publishStatus(await wakeIdeationLoop(plan.id)), success: true as const, queued };
    },
  }),
  defineTool({
    name: 'v1_get_ideation_messages',
    description: 'The conversation with the planner, oldest first.',
    input: bySession,
    output: statusSchema.pick({ session_id: true, title: true, agent_status: true }).extend({
      messages: z.array(
        z.object({
          id: z.number(),
          role: z.enum(['user', 'planner']),
          by: z.string(),
          content: z.string(),
          status: z.enum(['queued', 'taken', 'done']),
          created_at: z.string(),
        }),
      ),
    }),
    annotations: READS,
    async call({ session_id }) {
      const session = await inspectSession(session_id);
      const messages = session.messages.map((each) => ({ ...each, content: each.text, created_at: each.createdAt }));
      return { ...publishStatus(session), messages };
    },
  }),
  defineTool({
    name: 'v1_list_ideation_sessions',
    description: "A project's plans from ideas, oldest first.",
    input: byProject,
    output: z.object({ sessions: z.array(statusSchema) }),
    annotations: READS,
    call: async ({ project_id }) => ({
      sessions: (await listSessions(projectNamed(project_id).id)).map(publishStatus),
    }),
  }),
  defineTool({
    name: 'v1_get_plan',
    description: 'The whole plan: goal, overview, every proposal in full, and its verification.',
    input: bySession,
    output: planSchema,
    annotations: READS,
    call: async ({ session_id }) => publishPlan(await inspectSession(session_id)),
  }),
  defineTool({
    name: 'v1_list_proposals',
    description: 'The proposed tasks in brief. Their ids stay the same across revisions.',
    input: bySession,
    output: sessionSchema.extend({
      proposals: z.array(
        proposalSchema.omit({ description: true, steps: true, acceptance_criteria: true, checks: true }),
      ),
    }),
    annotations: READS,
    call: async ({ session_id }) => publishPlan(await inspectSession(session_id)),
  }),
  defineTool({
    name: 'v1_get_proposal_detail',
    description: 'One proposed task in full.',
    input: byProposal,
    output: proposalOutput,
    annotations: READS,
    async call({ proposal_id }) {
      const { session, proposal } = await inspectProposal(proposal_id);
      return { ...publishProposal(proposal), session_id: session.plan.id, plan_title: session.plan.title };
    },
  }),
  defineTool({
    name: 'v1_modify_proposal',
    description:
      'Replace fields of a proposed task. The plan is then verified afresh. Refused while the planner is working on a message.',
    input: byProposal.extend({
      changes: z
        .strictObject({
          title: text(),
          description: z.string(),
          scope: nonEmptyTexts,
          steps: nonEmptyTexts,
          acceptance_criteria: nonEmptyTexts,
          checks: nonEmptyTexts,
          depends_on: nonEmptyTexts.describe('The task_id or proposal_id of each.'),
          project_id: text(),
        })
        .partial(),
    }),
    output: proposalOutput.extend({ success, verification_status: statusSchema.shape.verification_status }),
    annotations: RUNS_COMMANDS,
    async call({ proposal_id, changes }, call) {
      // This restarts the planning process if it has died, even when the edit is then refused because the planner is busy.
      await inspectProposal(proposal_id);

      const { acceptance_criteria: criteria, depends_on: dependsOn, project_id: projectId, ...same } = changes;
      const { planId, proposal } = modifyProposal(
        proposal_id,
        { ...same, criteria, dependsOn, projectId },
        mcpActor(call),
      );

      const { session_id, title: plan_title, verification_status } = publishStatus(await wakeIdeationLoop(planId));
      return { ...publishProposal(proposal), success: true as const, session_id, plan_title, verification_status };
    },
  }),
  defineTool({
    name: 'v1_analyze_dependencies',
    description:
      'The waves in which the proposed tasks can run, the longest chain, and the pairs that may change the same file at once.',
    input: bySession,
    output: sessionSchema.extend({
      waves: z.array(references),
      critical_path: references,
      overlaps: z.array(references),
    }),
    annotations: READS,
    async call({ session_id }) {
      const { plan, draft } = await inspectSession(session_id);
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
  defineTool({
    name: 'v1_trigger_plan_verification',
    description:
      'Have the critic verify the plan again. Returns at once. Each new version is verified by itself, so this is for after a failure or needs_revision.',
    input: bySession,
    output: verificationOutput.extend({ success }),
    annotations: RUNS_COMMANDS,
    call: async ({ session_id }) => ({
      ...verificationOf(await wakeIdeationLoop(triggerVerification(session_id).id)),
      success: true as const,
    }),
  }),
  defineTool({
    name: 'v1_get_plan_verification',
    description: "The critic's verdict and gaps. Ten minutes after unsettled_since, show the gaps to a person.",
    input: bySession,
    output: verificationOutput,
    annotations: READS,
    call: async ({ session_id }) => verificationOf(await inspectSession(session_id)),
  }),
];
