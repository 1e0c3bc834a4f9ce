import * as z from 'zod';
import type { Actor } from '../../flows/pipeline/actor.ts';
import type { AttentionItem, AttentionKind } from '../../flows/pipeline/views/attention.ts';
import type { PlanSummary, PlanTaskSummary } from '../../flows/pipeline/views/status.ts';
import type { PipelineProject } from '../../ledger/pipeline/projects.ts';
import { STATUSES } from '../../ledger/pipeline/task.ts';
import type { ToolCall } from '../tool.ts';
import { texts } from '../tools/fields.ts';

/* The fields that the `v1_` tools share, and the conversion of projects, plans and tasks to their snake_case names. */

export const byProject = z.strictObject({ project_id: z.string().describe("A registered project's id or name") });
export const bySession = z.strictObject({ session_id: z.string().describe("The plan's id") });
export const byTask = z.strictObject({ task_id: z.string().describe("The task's id") });

export const projectSchema = z.object({ project_id: z.string(), name: z.string(), working_directory: z.string() });

export function toV1Project({ id, name, root }: PipelineProject): z.input<typeof projectSchema> {
  return { project_id: id, name, working_directory: root };
}

export const taskSchema = z.object({
  task_id: z.string(),
  title: z.string(),
  name: z.string().describe('Its task_id in contracts and on the command line'),
  status: z.enum(STATUSES),
  version: z.int(),
  reason: z.string().nullable(),
  session_id: z.string(),
  project_id: z.string(),
});

export function toV1Task(task: PlanTaskSummary): z.input<typeof taskSchema> {
  const { id, title, taskId, status, version, reason, planId, projectId } = task;
  return { task_id: id, title, name: taskId, status, version, reason, session_id: planId, project_id: projectId };
}

export const planSchema = z.object({
  session_id: z.string(),
  title: z.string(),
  state: z.string(),
  delivery_status: z.string(),
  branches: z.array(
    z.object({ project: z.string(), name: z.string(), base: z.string(), problem: z.string().nullable() }),
  ),
});

export function toV1Plan({ id, title, state, deliveryStatus, branches }: PlanSummary): z.input<typeof planSchema> {
  return { session_id: id, title, state, delivery_status: deliveryStatus, branches };
}

const itemSchema = taskSchema.partial().extend({
  kind: z.string(),
  title: z.string(),
  reason: z.string(),
  plan_title: z.string(),
  project_title: z.string(),
  conflict_files: texts,
  allowed_actions: texts,
});
const items = z.array(itemSchema);

export const attentionSchema = z.object({
  escalated_reviews: items,
  failed_tasks: items,
  merge_conflicts: items,
  pending_approvals: items,
  blocked_tasks: items,
  plans: items.describe('Drafts that wait, blocked landings and pull requests'),
});

export function toV1Attention(all: AttentionItem[]): z.input<typeof attentionSchema> {
  const ofKind = (...kinds: AttentionKind[]) =>
    all
      .filter(({ kind }) => kinds.includes(kind))
      .map(({ kind, task, plan, project, reason, conflictFiles, actions }) => ({
        ...(task === null ? { title: plan.title, session_id: plan.id, project_id: project.id } : toV1Task(task)),
        kind,
        reason,
        plan_title: plan.title,
        project_title: project.name,
        conflict_files: conflictFiles,
        allowed_actions: actions,
      }));

  return {
    escalated_reviews: ofKind('escalation'),
    failed_tasks: ofKind('failed', 'qa'),
    merge_conflicts: ofKind('conflict'),
    pending_approvals: ofKind('approval'),
    blocked_tasks: ofKind('question', 'obstacle', 'stranded', 'paused'),
    plans: ofKind('draft', 'landing', 'pull-request'),
  };
}

export const reason = z.string().optional().describe('Why, for the record');

export function mcpActor({ client }: ToolCall, why?: string): Actor {
  return { by: client, via: 'mcp', reason: why };
}
