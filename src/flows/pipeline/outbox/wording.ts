import type { PipelineEvent } from '../../../ledger/pipeline/events.ts';
import type { PlanTask } from '../../../ledger/pipeline/task.ts';
import { oneLine, shellWord } from '../../../system/text.ts';
import type { Announcement } from '../../runtime/announce.ts';

/*
 * News in three lines: what changed, what happens next, and what to do. No `reason` or `error` is quoted, since they
 * hold ids and an agent's words. The command in the last line shows them.
 */

export interface Wording {
  status: Announcement['status'];
  changed: string;
  next: string;
  todo?: string;
}

const ATTENTION = '`agentctl pipeline attention`';

export function taskWording({ status, taskId, progress: { blocker } }: PlanTask): Wording | undefined {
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

export function planWording({ event_type: type, target_branch: branch }: PipelineEvent): Wording | undefined {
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
