import type { PipelineEvent } from '../../../ledger/pipeline/events.ts';
import { findDraft, messagesOf } from '../../../ledger/pipeline/ideation.ts';
import { notesOf } from '../../../ledger/pipeline/notes.ts';
import { getPlan, type Plan } from '../../../ledger/pipeline/plans.ts';
import type { PlanTask, Status } from '../../../ledger/pipeline/task.ts';
import { getPlanTask, tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { sha256 } from '../../../system/hash.ts';
import { oneLine, shellWord } from '../../../system/text.ts';
import type { Announcement } from '../../announce.ts';
import type { EventType } from '../events.ts';

/*
 * What is worth a person's attention, in three lines: what changed, what happens next, and what to do. No `reason` or
 * `error` is quoted, since they hold ids and an agent's words. The command in the last line shows them.
 */

export interface News {
  /** The same for the same news. */
  key: string;
  announcement: Announcement;
}

interface Wording {
  status: Announcement['status'];
  changed: string;
  next: string;
  todo?: string;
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

const ATTENTION = '`agentctl pipeline attention`';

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

function taskWording({ status, taskId, progress: { blocker } }: PlanTask): Wording | undefined {
  const command = (name: string) => `\`agentctl pipeline ${name} ${shellWord(taskId)}\``;
  const waiting = (changed: string, next: string, todo: string): Wording => ({
    status: 'blocked',
    changed,
    next,
    todo,
  });
  const onHold = 'It waits, as do the tasks that depend on it.';

  switch (status) {
    case 'review_passed':
      return waiting(
        'Approval wanted',
        'It passed its review, and merges once it is approved.',
        `Run ${command('approve')}, or ${command('request-changes')}.`,
      );
    case 'escalated':
      return waiting('Review escalated', onHold, `Read ${command('show')}, then decide with ${command('resolve')}.`);
    case 'merge_conflict':
      return waiting(
        'Merge conflict',
        onHold,
        `Resolve the files that ${command('show')} lists, then run ${command('resolve')}.`,
      );
    case 'merge_incomplete':
      return waiting('Merge incomplete', onHold, `Read ${command('show')}, then decide with ${command('resolve')}.`);
    case 'qa_failed':
      return waiting('QA failed', onHold, `Run ${command('request-changes')}, or ${command('skip-qa')}.`);
    case 'blocked':
      if (blocker === 'question')
        return waiting('Question', onHold, `Read ${command('show')}, then reply with ${command('answer')}.`);
      if (blocker === 'obstacle')
        return waiting('Blocked', onHold, `Clear what ${command('show')} names, then run ${command('resume')}.`);
      return undefined;
    case 'failed':
      return {
        status: 'stopped',
        changed: 'Failed',
        next: 'The tasks that depend on it wait; the others go on.',
        todo: `Read ${command('show')}, then run ${command('retry')}.`,
      };
    case 'merged':
      return { status: 'done', changed: 'Merged', next: "It is on the plan's branch, and the plan goes on by itself." };
    default:
      return undefined;
  }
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

function planWording({ event_type: type, target_branch: branch }: PipelineEvent): Wording | undefined {
  const base = typeof branch === 'string' ? oneLine(branch, 100) : 'the base branch';

  switch (type) {
    case 'ideation:verified':
      return {
        status: 'blocked',
        changed: 'Plan verified',
        next: 'Nothing starts until it is accepted.',
        todo: `Read it and decide: ${ATTENTION}.`,
      };
    case 'ideation:question':
      return {
        status: 'blocked',
        changed: 'The planner asks',
        next: 'Planning waits for your answer.',
        todo: `Read the question: ${ATTENTION}.`,
      };
    case 'ideation:needs_revision':
      return {
        status: 'blocked',
        changed: 'Plan has gaps',
        next: 'Its rounds are spent, and it cannot be accepted as it is.',
        todo: `Say what to change: ${ATTENTION}.`,
      };
    case 'ideation:auto_propose_failed':
      return {
        status: 'stopped',
        changed: 'Planning failed',
        next: 'No task was scheduled.',
        todo: `See why: ${ATTENTION}.`,
      };
    case 'plan:delivered':
      return { status: 'done', changed: 'Delivered', next: `Every task is on ${base}. Nothing is left to do.` };
    case 'plan:landing_blocked':
      return {
        status: 'blocked',
        changed: 'Cannot land',
        next: "The work stays on the plan's branch.",
        todo: `Clear what ${ATTENTION} names, then run \`agentctl pipeline run\`.`,
      };
    case 'plan:pull_request_ready':
      return {
        status: 'blocked',
        changed: 'Ready for a pull request',
        next: `It is delivered once ${base} holds its branch.`,
        todo: `Open one with the branch and description from ${ATTENTION}.`,
      };
    default:
      return undefined;
  }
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
