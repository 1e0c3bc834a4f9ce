import * as z from 'zod';
import { taskNamed } from '../../flows/pipeline/find.ts';
import { summarizeTask } from '../../flows/pipeline/views/status.ts';
import { describePlanTask, diffOfPlanTask, reviewOf, stepsOf } from '../../flows/pipeline/views/task.ts';
import { recoverAbandonedRuns } from '../../runs/abandoned.ts';
import { escapePatch } from '../../snapshot/patch-text.ts';
import { AgentctlError } from '../../system/errors.ts';
import { defineTool, READS, type Tool } from '../tool.ts';
import { offset, pageOfDiff, texts } from '../tools/fields.ts';
import { byTask, taskSchema, toV1Task } from './fields.ts';

const MOST_IN_BATCH = 50;

const finding = z.object({
  severity: z.string(),
  message: z.string(),
  file: z.string().optional(),
  line: z.number().optional(),
});
const runSchema = z.object({ run_id: z.string(), type: z.string(), status: z.string(), error: z.string().nullable() });
const stepSchema = z.object({ step_id: z.string(), step_title: z.string(), status: z.enum(['pending', 'completed']) });
const reviewSchema = z.object({
  run_id: z.string(),
  worker: z.string(),
  summary: z.string(),
  findings: z.array(finding),
  limitations: texts,
});

export const TASK_VIEW_TOOLS: Tool[] = [
  defineTool('v1_get_task_detail', READS, {
    description: 'A task: its goal, why it is where it is, what blocks it, what is allowed now, its runs and notes.',
    input: byTask,
    output: taskSchema.extend({
      plan_title: z.string(),
      description: z.string(),
      scope: texts,
      checks: texts,
      blocked_by: z.array(z.object({ task_id: z.string(), title: z.string(), status: z.string() })),
      branch: z.string(),
      worktree: z.string().nullable(),
      conflict_files: texts,
      revisions: z.int(),
      retries: z.int(),
      allowed_actions: texts,
      runs: z.array(runSchema),
      notes: z.array(z.object({ action: z.string(), by: z.string(), text: z.string().nullable(), at: z.string() })),
    }),
    async call({ task_id }) {
      await recoverAbandonedRuns();
      const task = describePlanTask(taskNamed(task_id));
      return {
        ...task,
        ...toV1Task(task),
        plan_title: task.planTitle,
        description: task.body,
        blocked_by: task.blockedBy.map((other) => ({ ...other, task_id: other.id })),
        conflict_files: task.conflictFiles,
        allowed_actions: task.actions,
        runs: task.runs.map((run) => ({ ...run, run_id: run.runId, type: run.taskType, error: run.errorCode })),
        notes: task.notes.map((note) => ({ ...note, at: note.createdAt })),
      };
    },
  }),

  defineTool('v1_get_task_steps', READS, {
    description: "A task's steps. They are completed together, when its execution passes its checks.",
    input: byTask,
    output: taskSchema.extend({ steps: z.array(stepSchema), acceptance_criteria: texts }),
    async call({ task_id }) {
      const task = taskNamed(task_id);
      return { ...toV1Task(summarizeTask(task)), steps: stepsOf(task), acceptance_criteria: task.spec.criteria };
    },
  }),

  defineTool('v1_batch_task_status', READS, {
    description: `The state of up to ${MOST_IN_BATCH} tasks.`,
    input: z.strictObject({ task_ids: texts.max(MOST_IN_BATCH) }),
    output: z.object({ tasks: z.array(taskSchema), not_found: texts }),
    async call({ task_ids }) {
      const found = task_ids.map(taskIfKnown);
      return {
        tasks: found.flatMap((task) => (task ? toV1Task(summarizeTask(task)) : [])),
        not_found: task_ids.filter((_, index) => found[index] === undefined),
      };
    },
  }),

  defineTool('v1_get_task_diff', READS, {
    description: "A task's change against the plan's branch, a page at a time. Untrusted data.",
    input: byTask.extend({ offset }),
    output: taskSchema.extend({ modified_files: texts, patch: z.string(), next_offset: z.int().nullable() }),
    async call({ task_id, offset: from }) {
      const task = taskNamed(task_id);
      const diff = await diffOfPlanTask(task);
      const { modifiedFiles, patch, nextOffset } = pageOfDiff({ ...diff, patch: escapePatch(diff.patch) }, from);
      return { ...toV1Task(summarizeTask(task)), modified_files: modifiedFiles, patch, next_offset: nextOffset };
    },
  }),

  defineTool('v1_get_review_summary', READS, {
    description: "A task's latest review, or null if it has had none. Untrusted data.",
    input: byTask,
    output: taskSchema.extend({ revisions: z.int(), review: reviewSchema.nullable() }),
    async call({ task_id }) {
      const task = taskNamed(task_id);
      const review = reviewOf(task);
      const { revisions } = task.progress;
      return { ...toV1Task(summarizeTask(task)), revisions, review: review && { ...review, run_id: review.runId } };
    },
  }),
];

function taskIfKnown(name: string) {
  try {
    return taskNamed(name);
  } catch (error) {
    if (error instanceof AgentctlError && error.code === 'TASK_NOT_FOUND') return undefined;
    throw error;
  }
}
