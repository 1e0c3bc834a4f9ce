import * as z from 'zod';
import type { Actor } from '../../flows/pipeline/actions/rules.ts';
import type { PlanSummary, PlanTaskSummary } from '../../flows/pipeline/views/status.ts';
import { STATUSES } from '../../ledger/pipeline/tasks.ts';
import type { McpToolCall } from '../tool.ts';
import { optionalText } from '../tools/fields.ts';

/* The fields that the `v1_` tools share, and the conversion of plans and tasks to their snake_case names. */

export const byProject = z.strictObject({ project_id: z.string().describe("A registered project's id or name") });
export const bySession = z.strictObject({ session_id: z.string().describe("The plan's id") });
export const byTask = z.strictObject({ task_id: z.string().describe("The task's id") });

export const success = z.literal(true);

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

const branchSchema = z.object({
  project: z.string(),
  name: z.string(),
  base: z.string(),
  problem: z.string().nullable(),
});

export const planSchema = z.object({
  session_id: z.string(),
  title: z.string(),
  state: z.string(),
  delivery_status: z.string(),
  branches: z.array(branchSchema),
  left_out: z.array(z.string()).describe('The names of the tasks that it lands without. They are not done'),
});

export function toV1Plan({
  id,
  title,
  state,
  deliveryStatus,
  branches,
  leftOut,
}: PlanSummary): z.input<typeof planSchema> {
  return { session_id: id, title, state, delivery_status: deliveryStatus, branches, left_out: leftOut };
}

export const reason = optionalText('Why, for the record');

export function mcpActor({ client }: McpToolCall, why?: string): Actor {
  return { by: client, via: 'mcp', reason: why };
}
