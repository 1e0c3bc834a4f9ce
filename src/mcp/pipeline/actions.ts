import * as z from 'zod';
import { actOnPlanTask, addNote } from '../../flows/pipeline/actions/intervene.ts';
import { type ActionRequest, RESOLUTIONS, resolutionRequest } from '../../flows/pipeline/actions/rules.ts';
import { taskNamed } from '../../flows/pipeline/find.ts';
import { STATUSES } from '../../ledger/pipeline/tasks.ts';
import { ADDS_EACH_TIME, ALTERS, defineTool, RUNS_COMMANDS, type Tool } from '../tool.ts';
import { byTask, mcpActor, reason, success } from './fields.ts';

const decision = byTask.extend({
  reason: reason.describe('Why, for the record. Needed unless v1_create_task_note came first'),
  version: z.int().optional().describe('The version that you looked at. If the task has moved on, the call is refused'),
});
const withFeedback = decision.extend({ feedback: z.string().optional().describe('For the next worker or merger') });
const noted = z.object({ success, task_id: z.string(), title: z.string() });

/** A tool that moves a task to another state. `requestOf` says which action its input asks for. */
function actionTool<Input extends z.ZodObject & z.ZodType<z.output<typeof decision>>>(
  name: string,
  description: string,
  input: Input,
  requestOf: (input: z.output<Input>) => ActionRequest,
) {
  return defineTool(name, RUNS_COMMANDS, {
    description,
    input,
    output: noted.extend({ new_status: z.enum(STATUSES) }),
    async call(values, call) {
      const request = requestOf(values);
      const task = taskNamed(values.task_id);
      const seen = { ...task, version: values.version ?? task.version };
      const { id, title, status } = await actOnPlanTask(seen, request, mcpActor(call, values.reason));
      return { success: true as const, task_id: id, title, new_status: status };
    },
  });
}

/** The same for an action that takes no input of its own. */
function simpleTool(name: string, action: ActionRequest['action'], description: string): Tool {
  const annotations = ['pause', 'stop', 'cancel'].includes(action) ? ALTERS : RUNS_COMMANDS;
  return { ...actionTool(name, description, decision, () => ({ action })), annotations };
}

export const ACTION_TOOLS: Tool[] = [
  defineTool('v1_create_task_note', ADDS_EACH_TIME, {
    description: 'Records what you saw and mean to do. It serves as the reason for your next action on the task.',
    input: byTask.extend({ note: z.string() }),
    output: noted,
    async call({ task_id, note }, call) {
      const task = taskNamed(task_id);
      addNote(task, note, mcpActor(call));
      return { success: true as const, task_id: task.id, title: task.title };
    },
  }),

  simpleTool(
    'v1_approve_review',
    'approve',
    'Approves a reviewed task, which is then merged with no further approval.',
  ),
  actionTool(
    'v1_request_changes',
    'Sends a task back for a revision, after its review, failed QA or a failed merge.',
    decision.extend({ feedback: z.string().describe('For the worker. It also serves as the reason') }),
    ({ feedback }) => ({ action: 'request-changes', text: feedback }),
  ),
  actionTool(
    'v1_resolve_escalation',
    'Settles an escalated review, if escalations are delegated. `review` has it reviewed again.',
    decision.extend({ resolution: z.enum(RESOLUTIONS), feedback: z.string().optional() }),
    ({ task_id, resolution, feedback }) => ({ ...resolutionRequest(taskNamed(task_id), resolution), text: feedback }),
  ),
  actionTool(
    'v1_resolve_merge',
    'Puts a task in merge_conflict or merge_incomplete back in the merge queue, once the cause is gone.',
    withFeedback,
    ({ task_id, feedback }) => ({ ...resolutionRequest(taskNamed(task_id), undefined), text: feedback }),
  ),
  actionTool(
    'v1_answer_task',
    "Answers a blocked worker's question, and lets it go on.",
    decision.extend({ answer: z.string() }),
    ({ answer }) => ({ action: 'answer', text: answer }),
  ),

  simpleTool('v1_pause_task', 'pause', 'Stops an active task for now. It keeps its work and its conversation.'),
  actionTool(
    'v1_resume_task',
    'Goes on with a paused task, or one whose obstacle is gone.',
    withFeedback,
    ({ feedback }) => ({ action: 'resume', text: feedback }),
  ),
  simpleTool('v1_stop_task', 'stop', 'Ends an active task. Its work is kept, and it can be retried.'),
  simpleTool(
    'v1_cancel_task',
    'cancel',
    'Gives a task up. Its dependants are stranded, and only a person can land its plan, with `agentctl pipeline land`.',
  ),
  actionTool(
    'v1_retry_task',
    'Starts a failed, stopped or cancelled task afresh, at most three times.',
    withFeedback,
    ({ feedback }) => ({ action: 'retry', text: feedback }),
  ),
];
