import * as z from 'zod';
import { act, addNote } from '../../flows/pipeline/actions/intervene.ts';
import { type Action, RESOLUTIONS, type Request, requestFor } from '../../flows/pipeline/actions/rules.ts';
import { taskNamed } from '../../flows/pipeline/find.ts';
import { STATUSES } from '../../ledger/pipeline/task.ts';
import { ADDS, ALTERS, type Call, defineTool, RUNS_COMMANDS, type Tool } from '../tool.ts';
import { agentOf, reason } from './actor.ts';
import { byTask } from './published.ts';

const decision = byTask.extend({
  reason: reason.describe('Why, for the record. Needed unless v1_create_task_note came first'),
  version: z.int().optional().describe('The version that you looked at. If the task has moved on, the call is refused'),
});
const outcome = z.object({
  success: z.literal(true),
  task_id: z.string(),
  title: z.string(),
  new_status: z.enum(STATUSES),
});

async function decide(
  input: z.output<typeof decision>,
  request: Request,
  call: Call,
): Promise<z.input<typeof outcome>> {
  const task = taskNamed(input.task_id);
  const { id, title, status } = await act(
    { ...task, version: input.version ?? task.version },
    request,
    agentOf(call, input.reason),
  );
  return { success: true, task_id: id, title, new_status: status };
}

const plain = (name: string, action: Action, description: string, annotations = RUNS_COMMANDS) =>
  defineTool({
    name,
    description,
    input: decision,
    output: outcome,
    annotations,
    call: (input, call) => decide(input, { action }, call),
  });

export const ACTION_TOOLS: Tool[] = [
  defineTool({
    name: 'v1_create_task_note',
    description: 'Records what you saw and mean to do. It serves as the reason for your next action on the task.',
    input: byTask.extend({ note: z.string() }),
    output: outcome.omit({ new_status: true }),
    annotations: { ...ADDS, idempotentHint: false },
    async call({ task_id, note }, call) {
      const task = taskNamed(task_id);
      addNote(task, note, agentOf(call));
      return { success: true as const, task_id: task.id, title: task.title };
    },
  }),

  plain('v1_approve_review', 'approve', 'Approves a reviewed task, which is then merged with no further approval.'),
  defineTool({
    name: 'v1_request_changes',
    description: 'Sends a task back for a revision, after its review, failed QA or a failed merge.',
    input: decision.extend({ feedback: z.string().describe('For the worker. It also serves as the reason') }),
    output: outcome,
    annotations: RUNS_COMMANDS,
    call: (input, call) => decide(input, { action: 'request-changes', text: input.feedback }, call),
  }),
  defineTool({
    name: 'v1_resolve_escalation',
    description: 'Settles an escalated review, if escalations are delegated. `review` has it reviewed again.',
    input: decision.extend({ resolution: z.enum(RESOLUTIONS), feedback: z.string().optional() }),
    output: outcome,
    annotations: RUNS_COMMANDS,
    call: (input, call) =>
      decide(input, { ...requestFor(taskNamed(input.task_id), input.resolution), text: input.feedback }, call),
  }),
  defineTool({
    name: 'v1_resolve_merge',
    description: 'Puts a task in merge_conflict or merge_incomplete back in the merge queue, once the cause is gone.',
    input: decision,
    output: outcome,
    annotations: RUNS_COMMANDS,
    call: (input, call) => decide(input, requestFor(taskNamed(input.task_id), undefined), call),
  }),
  defineTool({
    name: 'v1_answer_task',
    description: "Answers a blocked worker's question, and lets it go on.",
    input: decision.extend({ answer: z.string() }),
    output: outcome,
    annotations: RUNS_COMMANDS,
    call: (input, call) => decide(input, { action: 'answer', text: input.answer }, call),
  }),

  plain('v1_pause_task', 'pause', 'Stops an active task for now. It keeps its work and its conversation.', ALTERS),
  plain('v1_resume_task', 'resume', 'Goes on with a paused task, or one whose obstacle is gone.'),
  plain('v1_stop_task', 'stop', 'Ends an active task. Its work is kept, and it can be retried.', ALTERS),
  plain(
    'v1_cancel_task',
    'cancel',
    'Gives a task up. Its dependants are stranded, and its plan does not land.',
    ALTERS,
  ),
  plain('v1_retry_task', 'retry', 'Starts a failed, stopped or cancelled task afresh, at most three times.'),
];
