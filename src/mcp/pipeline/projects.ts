import * as z from 'zod';
import { capacityOf } from '../../flows/pipeline/advance.ts';
import { agentGuide } from '../../flows/pipeline/guide.ts';
import { configOf, listProjects, projectNamed, registerProject } from '../../flows/pipeline/projects.ts';
import { listAttentionItems } from '../../flows/pipeline/views/attention.ts';
import { pipelineStatus } from '../../flows/pipeline/views/status.ts';
import type { Status } from '../../ledger/pipeline/task.ts';
import { ADDS, defineTool, READS, type Tool } from '../tool.ts';
import { texts, workspace } from '../tools/fields.ts';
import {
  attentionSchema,
  byProject,
  planSchema,
  projectSchema,
  taskSchema,
  toV1Attention,
  toV1Plan,
  toV1Project,
  toV1Task,
} from './fields.ts';

const capacity = z.object({ used: z.int(), max: z.int(), available: z.int() });
const plans = z.array(planSchema);
const tasks = z.array(taskSchema);

export const PROJECT_TOOLS: Tool[] = [
  defineTool({
    name: 'v1_get_agent_guide',
    description: 'The playbook for supervising the pipeline. Read it first: whole, or from quick-start on.',
    input: z.strictObject({
      section: z
        .string()
        .optional()
        .describe('quick-start, state-machine, decisions, events, recovery, dos-donts, cross-project or pipeline'),
    }),
    output: z.object({ section: z.string().nullable(), sections: texts, guide: z.string() }),
    annotations: READS,
    call: async ({ section }) => agentGuide(section),
    toText: ({ guide }) => guide,
  }),

  defineTool({
    name: 'v1_register_project',
    description: 'Makes a git repository known, and returns its project_id. Can be repeated.',
    input: z.strictObject({ working_directory: workspace, name: z.string().optional() }),
    output: projectSchema,
    annotations: ADDS,
    call: async ({ working_directory, name }) => toV1Project(registerProject(working_directory, name)),
  }),

  defineTool({
    name: 'v1_list_projects',
    description: 'The registered projects.',
    input: z.strictObject({}),
    output: z.object({ projects: z.array(projectSchema) }),
    annotations: READS,
    call: async () => ({ projects: listProjects().map(toV1Project) }),
  }),

  defineTool({
    name: 'v1_get_project_status',
    description: "A project's plans, its tasks counted by state, its capacity, and who may decide what.",
    input: byProject,
    output: projectSchema.extend({
      delivery_status: z.string(),
      scheduler_running: z.boolean(),
      approval: z.string(),
      escalations: z.string(),
      capacity,
      task_counts: z.record(z.string(), z.int()),
      plans,
    }),
    annotations: READS,
    async call({ project_id }) {
      const project = projectNamed(project_id);
      const [status, config] = [await pipelineStatus(project), configOf(project)];
      const counts: Record<string, number> = {};
      for (const task of status.tasks) counts[task.status] = (counts[task.status] ?? 0) + 1;

      return {
        ...toV1Project(project),
        ...config.pipeline,
        delivery_status: status.deliveryStatus,
        scheduler_running: status.schedulerPid !== null,
        capacity: capacityOf(project.id, config),
        task_counts: counts,
        plans: status.plans.map(toV1Plan),
      };
    },
  }),

  defineTool({
    name: 'v1_get_pipeline_overview',
    description: 'Every task of the plans under way, with its state.',
    input: byProject,
    output: z.object({ delivery_status: z.string(), plans, tasks }),
    annotations: READS,
    async call({ project_id }) {
      const status = await pipelineStatus(projectNamed(project_id));
      return {
        delivery_status: status.deliveryStatus,
        plans: status.plans.map(toV1Plan),
        tasks: status.tasks.map(toV1Task),
      };
    },
  }),

  defineTool({
    name: 'v1_get_attention_items',
    description: 'What waits for a decision, in one project or in all. Start here.',
    input: byProject.partial(),
    output: attentionSchema,
    annotations: READS,
    call: async ({ project_id }) => toV1Attention(await listAttentionItems(project_id && projectNamed(project_id).id)),
  }),

  defineTool({
    name: 'v1_get_execution_capacity',
    description: 'How many tasks are active, and how many may be. With none available, wait.',
    input: byProject,
    output: capacity,
    annotations: READS,
    async call({ project_id }) {
      const project = projectNamed(project_id);
      return capacityOf(project.id, configOf(project));
    },
  }),

  defineTool({
    name: 'v1_get_merge_pipeline',
    description: "The queue onto the plans' branches, and the merges that are stuck.",
    input: byProject,
    output: z.object({ merging: tasks, queued: tasks, stuck: tasks, merged: tasks, plans }),
    annotations: READS,
    async call({ project_id }) {
      const now = await pipelineStatus(projectNamed(project_id));
      const inState = (...states: Status[]) => now.tasks.filter(({ status }) => states.includes(status)).map(toV1Task);
      return {
        merging: inState('merging'),
        queued: inState('approved', 'pending_merge'),
        stuck: inState('merge_conflict', 'merge_incomplete'),
        merged: inState('merged'),
        plans: now.plans.map(toV1Plan),
      };
    },
  }),
];
