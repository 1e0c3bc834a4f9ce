import { insertEvent } from '../../ledger/pipeline/events.ts';
import { getPlan, type Plan } from '../../ledger/pipeline/plans.ts';
import { getProject } from '../../ledger/pipeline/projects.ts';
import type { PlanTask } from '../../ledger/pipeline/tasks.ts';

export const EVENT_TYPES = [
  'task:created',
  'task:execution_started',
  'task:execution_completed',
  'task:status_changed',
  'task:step_completed',
  'review:ready',
  'review:approved',
  'review:changes_requested',
  'review:escalated',
  'merge:ready',
  'merge:completed',
  'merge:conflict',
  'ideation:session_created',
  'ideation:plan_created',
  'ideation:verified',
  'ideation:question',
  'ideation:needs_revision',
  'ideation:auto_propose_sent',
  'ideation:auto_propose_failed',
  'ideation:proposals_ready',
  'ideation:session_accepted',
  'plan:delivered',
  'plan:landing_requested',
  'plan:landing_blocked',
  'plan:pull_request_ready',
  'plan:closed',
  'system:capacity_changed',
  'system:webhook_unhealthy',
  'system:rate_limit_warning',
] as const;
export type EventType = (typeof EVENT_TYPES)[number];

/** What an event is about. A task implies its plan, and a plan its project. */
type PipelineEventSubject = { task?: PlanTask; plan?: Plan; projectId?: string };

/** Call it inside the transaction that makes it happen. */
export function emit(type: EventType, subject: PipelineEventSubject, fields: object = {}): void {
  const { task } = subject;
  const plan = subject.plan ?? (task && getPlan(task.planId));
  const projectId = subject.projectId ?? task?.projectId ?? plan?.projectId ?? null;

  insertEvent(type, projectId, {
    project_title: projectId && getProject(projectId).name,
    plan_title: plan?.title ?? null,
    task_title: task?.title ?? null,
    ...(plan && { session_id: plan.id }),
    ...(task && { task_id: task.id }),
    ...fields,
  });
}
