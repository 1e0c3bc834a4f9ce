import * as z from 'zod';
import { beginBudget, pipelineBudgetWarnings } from '../../flows/pipeline/budget.ts';
import { planNamed } from '../../flows/pipeline/find.ts';
import { acceptPlan } from '../../flows/pipeline/ideation/accept.ts';
import { retryLanding } from '../../flows/pipeline/landing/land.ts';
import { addContracts } from '../../flows/pipeline/plans/add.ts';
import { appendTask } from '../../flows/pipeline/plans/append.ts';
import type { ScheduledTasks } from '../../flows/pipeline/plans/schedule.ts';
import { configOf, projectNamed } from '../../flows/pipeline/projects.ts';
import { wakeScheduler } from '../../flows/pipeline/scheduler-lock.ts';
import { isUnderWay } from '../../flows/pipeline/states.ts';
import { pipelineStatus, summarizePlan, summarizeTask } from '../../flows/pipeline/views/status.ts';
import { getProject } from '../../ledger/pipeline/projects.ts';
import { FORMAT_NAMES } from '../../task-lists/task-list.ts';
import { defineTool, READS, RUNS_COMMANDS, type Tool } from '../tool.ts';
import { optionalText, warningsSchema } from '../tools/fields.ts';
import { byProject, bySession, mcpActor, planSchema, reason, taskSchema, toV1Plan, toV1Task } from './fields.ts';

const texts = z.array(z.string().min(1));
const success = z.literal(true);
const scheduledSchema = planSchema.extend({ success, tasks: z.array(taskSchema), warnings: warningsSchema });

const budgetSchema = z.object({
  max_cost: z.number().nonnegative().optional().describe('US dollars for the work under way; 0 is no limit'),
  max_tokens: z.number().int().positive().optional().describe('Tokens for it. With neither, the budget stays as it is'),
});

async function start(
  { plan, tasks, warnings }: ScheduledTasks,
  { max_cost: maxCost, max_tokens: maxTokens }: z.output<typeof budgetSchema>,
): Promise<z.input<typeof scheduledSchema>> {
  const budget = { maxCost, maxTokens };
  const unmeasurable = pipelineBudgetWarnings(plan.projectId, configOf(getProject(plan.projectId)), budget);
  beginBudget(plan.projectId, budget);

  if (isUnderWay(plan)) await wakeScheduler(plan.projectId);
  return {
    success: true,
    ...toV1Plan(summarizePlan(plan)),
    tasks: tasks.map(summarizeTask).map(toV1Task),
    warnings: [...warnings, ...unmeasurable],
  };
}

const RUNS_COMMANDS_ONCE = { ...RUNS_COMMANDS, idempotentHint: true };

const accepting = (name: string, description: string, { retriesLanding = false } = {}) =>
  defineTool(name, RUNS_COMMANDS_ONCE, {
    description,
    input: bySession.extend({ reason, ...budgetSchema.shape }),
    output: scheduledSchema,
    async call({ session_id, reason: why, ...budget }, call) {
      const scheduled = await acceptPlan(session_id, mcpActor(call, why));
      if (retriesLanding) retryLanding(scheduled.plan);
      return start(scheduled, budget);
    },
  });

export const SCHEDULING_TOOLS: Tool[] = [
  accepting(
    'v1_accept_plan_and_schedule',
    'Turns a verified plan into tasks, and starts them. Repeating it adds nothing.',
  ),
  accepting(
    'v1_resume_scheduling',
    'Finishes an accept that failed or was cut off, and starts a scheduler if none is at work. It also tries a blocked landing again.',
    { retriesLanding: true },
  ),

  defineTool('v1_schedule_contracts', RUNS_COMMANDS, {
    description: 'Schedules contracts by their depends_on, or a task list, with no planner, and starts them.',
    input: byProject.extend({
      contracts: texts.min(1).describe("Files, folders or globs, from the project's folder"),
      title: optionalText('Starts a new plan with this title'),
      verify: texts.optional().describe("For a list: its checks; the project's by default"),
      scope: texts.optional().describe('For a list: what may change'),
      worker: optionalText('For a list'),
      optional: z.boolean().optional().describe('Takes its optional tasks too'),
      format: z.enum(FORMAT_NAMES).optional(),
      tag: optionalText("Task Master's"),
      ...budgetSchema.shape,
    }),
    output: scheduledSchema,
    call: async ({ project_id, contracts, max_cost, max_tokens, ...options }) =>
      start(await addContracts(projectNamed(project_id).root, contracts, options), { max_cost, max_tokens }),
  }),

  defineTool('v1_get_session_tasks', READS, {
    description: "A plan's tasks and its delivery_status.",
    input: bySession,
    output: planSchema.extend({ tasks: z.array(taskSchema), scheduler_running: z.boolean() }),
    async call({ session_id }) {
      const plan = planNamed(session_id);
      const { plans, tasks, schedulerPid } = await pipelineStatus(getProject(plan.projectId), { plan });
      const summary = toV1Plan(plans[0] ?? summarizePlan(plan));
      return { ...summary, tasks: tasks.map(toV1Task), scheduler_running: schedulerPid !== null };
    },
  }),

  defineTool('v1_append_task_to_plan', RUNS_COMMANDS, {
    description: 'Adds a task to an open plan, also while it awaits a pull request, and starts it.',
    input: bySession.extend({
      title: z.string(),
      steps: texts,
      acceptance_criteria: texts,
      depends_on_task_ids: texts.optional(),
      scope: texts.optional().describe('What it may change; everything by default'),
      checks: texts.optional().describe('Shell commands; by default those of what is merged'),
      project_id: optionalText("The plan's own by default"),
      reason,
    }),
    output: taskSchema.extend({ success, warnings: warningsSchema }),
    async call(input, call) {
      const { title, steps, acceptance_criteria: criteria, scope = [], checks = [] } = input;
      const dependsOn = input.depends_on_task_ids ?? [];
      const projectId = input.project_id && projectNamed(input.project_id).id;
      const addition = { title, steps, criteria, dependsOn, scope, checks, projectId };

      const { task, warnings } = await appendTask(planNamed(input.session_id), addition, mcpActor(call, input.reason));
      return { success: true as const, ...toV1Task(summarizeTask(task)), warnings };
    },
  }),
];
