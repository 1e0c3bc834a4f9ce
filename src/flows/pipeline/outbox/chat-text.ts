import type { PipelineEvent } from '../../../ledger/pipeline/events.ts';
import { findDraft, messagesOf } from '../../../ledger/pipeline/ideation.ts';
import { getPlan, type Plan } from '../../../ledger/pipeline/plans.ts';
import { getPlanTask, notesOf, type PlanTask, type Status, tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { sha256 } from '../../../system/hash.ts';
import { oneLine, plural, shellWord } from '../../../system/text.ts';
import type { NotificationText } from '../../runtime/notification.ts';
import type { EventType } from '../events.ts';
import { hasFailedAtRevisionLimit, isUnderWay } from '../states.ts';

/*
 * Which events a person is notified of, and in what words. No `reason` or `error` is quoted, since those hold ids and
 * an agent's words. The command in the message's last line shows them.
 */

export interface ChatText {
  /** Two events with the same key say the same thing, so only the first is sent. */
  duplicateKey: string;
  notification: NotificationText;
}

/** `next` says what happens now, and `todo` what the person should do. */
type Wording = [status: NotificationText['status'], headline: string, next: string, todo?: string];

/** The state that each event reports. */
const TASK_EVENTS: Record<string, Status | undefined> = {
  'review:ready': 'review_passed',
  'review:escalated': 'escalated',
  'merge:conflict': 'merge_conflict',
  'merge:completed': 'merged',
} satisfies Partial<Record<EventType, Status>>;

/** These have no event but `task:status_changed`. */
const PLAIN_STATES: Status[] = ['failed', 'qa_failed', 'merge_incomplete', 'blocked'];

/** Undefined for an event that does not matter to a person, or no longer does. */
export function chatTextOf(event: PipelineEvent): ChatText | undefined {
  if (typeof event.task_id === 'string') return taskText(event, event.task_id);
  return typeof event.session_id === 'string' ? planText(event, event.session_id) : undefined;
}

function taskText(event: PipelineEvent, id: string): ChatText | undefined {
  const status =
    event.event_type === 'task:status_changed'
      ? PLAIN_STATES.find((state) => state === event.new_status)
      : TASK_EVENTS[event.event_type];
  if (status === undefined) return undefined;

  const task = getPlanTask(id);
  const wording = task.status === status ? taskWording(task) : undefined;
  return wording && compose(event, task.title, wording, [id, roundOf(task)]);
}

/** A task that reaches the same state after more work or a decision is reported again, or nobody would know that it waits. */
function roundOf({ id, status, progress }: PlanTask): number[] {
  if (status === 'merged') return [];

  const decisions = notesOf(id).filter(({ action, via }) => action !== 'note' && via !== 'scheduler');
  return [progress.retries, progress.revisions, decisions.length];
}

/** For an event after which nothing goes on until a person acts. */
const blocked = (headline: string, next: string, todo: string): Wording => ['blocked', headline, next, todo];

function taskWording(task: PlanTask): Wording | undefined {
  const { status, taskId } = task;
  const { blocker, isFulfilled } = task.progress;
  const command = (name: string) => `\`agentctl pipeline ${name} ${shellWord(taskId)}\``;
  const [show, resolve] = [command('show'), command('resolve')];
  const waits = 'It waits, as do the tasks that depend on it.';
  const othersGoOn = 'The tasks that depend on it wait; the others go on.';
  const decide = `Run ${command('approve')}, or ${command('request-changes')}.`;

  const byState: Partial<Record<Status | NonNullable<typeof blocker>, Wording>> = {
    review_passed: blocked('Approval wanted', 'It passed its review, and merges once it is approved.', decide),
    escalated: blocked('Review escalated', waits, `Read ${show}, then decide with ${resolve}.`),
    merge_conflict: blocked('Merge conflict', waits, `Resolve the files that ${show} lists, then run ${resolve}.`),
    merge_incomplete: blocked('Merge incomplete', waits, `Read ${show}, then decide with ${resolve}.`),
    qa_failed: blocked('QA failed', waits, `Run ${command('request-changes')}, or ${command('skip-qa')}.`),
    question: blocked('Question', waits, `Read ${show}, then reply with ${command('answer')}.`),
    obstacle: blocked('Blocked', waits, `Clear what ${show} names, then run ${command('resume')}.`),
    failed: [
      'stopped',
      'Failed',
      othersGoOn,
      `Read ${show}, then run ${command(hasFailedAtRevisionLimit(task) ? 'request-changes' : 'retry')}.`,
    ],
    merged: ['done', 'Merged', "It is on the plan's branch, and the plan goes on by itself."],
  };
  if (isFulfilled)
    return blocked(
      'Done already',
      waits,
      `Count it as done with ${command('approve')}, or say what is missing with ${command('answer')}.`,
    );
  return byState[status === 'blocked' ? (blocker ?? status) : status];
}

function planText(event: PipelineEvent, id: string): ChatText | undefined {
  const wording = planWording(event);
  if (wording === undefined) return undefined;

  const plan = getPlan(id);
  if (!isStillTrue(event, plan)) return undefined;
  // A draft that waits a second time has had another turn in between.
  const round = plan.state === 'draft' ? { turn: findDraft(id)?.turnsMade } : tasksOfPlan(id).length;
  return compose(event, plan.title, wording, [id, round]);
}

/** An `ideation:` event is out of date once the plan is scheduled, or a person has written to its planner since. */
function isStillTrue({ event_type: type, timestamp }: PipelineEvent, { id, state }: Plan): boolean {
  if (type === 'plan:delivered') return state !== 'draft';
  if (type.startsWith('plan:')) return isUnderWay({ state });

  const isAnswered = () => messagesOf(id).some(({ role, createdAt }) => role !== 'planner' && createdAt > timestamp);
  return state === 'draft' && !isAnswered();
}

function planWording({ event_type: type, target_branch: branch, url, left_out }: PipelineEvent): Wording | undefined {
  const base = typeof branch === 'string' ? oneLine(branch, 100) : 'the base branch';
  const attention = '`agentctl pipeline attention`';
  const leftOut = Array.isArray(left_out) ? left_out.length : 0;
  const landedInPart: Wording = [
    'done',
    'Landed in part',
    `The merged tasks are on ${base}. Left out, and not done: ${plural(leftOut, 'task')}.`,
    'See which with `agentctl pipeline status --all`.',
  ];

  const byEvent: Record<string, Wording | undefined> = {
    'ideation:verified': blocked(
      'Plan verified',
      'Nothing starts until it is accepted.',
      `Read it and decide: ${attention}.`,
    ),
    'ideation:question': blocked(
      'The planner asks',
      'Planning waits for your answer.',
      `Read the question: ${attention}.`,
    ),
    'ideation:needs_revision': blocked(
      'Plan has gaps',
      'Its rounds are spent, and it cannot be accepted as it is.',
      `Say what to change: ${attention}.`,
    ),
    'ideation:auto_propose_failed': ['stopped', 'Planning failed', 'No task was scheduled.', `See why: ${attention}.`],
    'plan:delivered':
      leftOut > 0 ? landedInPart : ['done', 'Delivered', `Every task is on ${base}. Nothing is left to do.`],
    'plan:landing_blocked': blocked(
      'Cannot land',
      "The work stays on the plan's branch.",
      `Clear what ${attention} names, then run \`agentctl pipeline run\`.`,
    ),
    'plan:pull_request_ready': blocked(
      'Ready for a pull request',
      `It is delivered once ${base} holds its branch.`,
      typeof url === 'string'
        ? `Review and merge ${oneLine(url)}`
        : `Open one with the branch and description from ${attention}.`,
    ),
  } satisfies Partial<Record<EventType, Wording>>;
  return byEvent[type];
}

function compose(event: PipelineEvent, title: string, wording: Wording, identity: unknown[]): ChatText {
  const [status, headline, next, todo] = wording;
  const message = todo === undefined ? next : `${next}\n${todo}`;
  const notification = { status, title: `${headline}: ${event.project_title}, "${title}"`, message };
  return { duplicateKey: sha256(JSON.stringify([headline, event.project_id, ...identity])), notification };
}
