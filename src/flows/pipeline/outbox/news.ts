import type { PipelineEvent } from '../../../ledger/pipeline/events.ts';
import { findDraft, messagesOf } from '../../../ledger/pipeline/ideation.ts';
import { notesOf } from '../../../ledger/pipeline/notes.ts';
import { getPlan, type Plan } from '../../../ledger/pipeline/plans.ts';
import type { PlanTask, Status } from '../../../ledger/pipeline/task.ts';
import { getPlanTask, tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { sha256 } from '../../../system/hash.ts';
import type { Announcement } from '../../runtime/announce.ts';
import type { EventType } from '../events.ts';
import { planWording, taskWording, type Wording } from './wording.ts';

/* Which events are worth a person's attention, and when one is the same news as another. */

export interface News {
  /** The same for the same news. */
  key: string;
  announcement: Announcement;
}

/** The state that each event reports. */
const TASK_EVENTS: Record<string, Status | undefined> = {
  'review:ready': 'review_passed',
  'review:escalated': 'escalated',
  'merge:conflict': 'merge_conflict',
  'merge:completed': 'merged',
} satisfies Partial<Record<EventType, Status>>;

/** These have no event but `task:status_changed`. */
const PLAIN_STATES: Status[] = ['failed', 'qa_failed', 'merge_incomplete', 'blocked'];

/** The states of its plan in which each event is still true. */
const PLAN_EVENTS: Record<string, Plan['state'][] | undefined> = {
  'ideation:verified': ['draft'],
  'ideation:question': ['draft'],
  'ideation:needs_revision': ['draft'],
  'ideation:auto_propose_failed': ['draft'],
  'plan:delivered': ['open', 'landing', 'delivered', 'closed'],
  'plan:landing_blocked': ['open', 'landing'],
  'plan:pull_request_ready': ['open', 'landing'],
} satisfies Partial<Record<EventType, Plan['state'][]>>;

/** Undefined for an event that does not matter, or no longer does. */
export function newsOf(event: PipelineEvent): News | undefined {
  return typeof event.task_id === 'string' ? taskNews(event, event.task_id) : planNews(event);
}

function taskNews(event: PipelineEvent, id: string): News | undefined {
  const status =
    event.event_type === 'task:status_changed'
      ? PLAIN_STATES.find((state) => state === event.new_status)
      : TASK_EVENTS[event.event_type];
  if (status === undefined) return undefined;

  const task = getPlanTask(id);
  const wording = task.status === status ? taskWording(task) : undefined;
  return wording && news(event, task.title, wording, [id, roundOf(task)]);
}

/** After more work, or after somebody's decision, the same state is news again: nobody would know that it waits. */
function roundOf({ id, status, progress }: PlanTask): number[] {
  if (status === 'merged') return [];

  const decisions = notesOf(id).filter(({ action, via }) => action !== 'note' && via !== 'scheduler');
  return [progress.retries, progress.revisions, decisions.length];
}

function planNews(event: PipelineEvent): News | undefined {
  const states = PLAN_EVENTS[event.event_type];
  if (states === undefined || typeof event.session_id !== 'string') return undefined;

  const plan = getPlan(event.session_id);
  const wording = states.includes(plan.state) && !isAnswered(event, plan) ? planWording(event) : undefined;
  // A draft that waits a second time has had somebody's word in between.
  const round = plan.state === 'draft' ? { turn: findDraft(plan.id)?.turnsMade } : tasksOfPlan(plan.id).length;
  return wording && news(event, plan.title, wording, [plan.id, round]);
}

function isAnswered({ timestamp }: PipelineEvent, { id, state }: Plan): boolean {
  return state === 'draft' && messagesOf(id).some(({ role, createdAt }) => role !== 'planner' && createdAt > timestamp);
}

function news(event: PipelineEvent, title: string, wording: Wording, identity: unknown[]): News {
  const { status, changed, next, todo } = wording;
  return {
    key: sha256(JSON.stringify([changed, event.project_id, ...identity])),
    announcement: {
      status,
      title: `${changed}: ${event.project_title}, "${title}"`,
      message: todo === undefined ? next : `${next}\n${todo}`,
    },
  };
}
