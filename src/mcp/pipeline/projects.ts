import * as z from 'zod';
import { capacityOf } from '../../flows/pipeline/advance.ts';
import { agentGuide } from '../../flows/pipeline/guide.ts';
import { configOf, listProjects, projectNamed, registerProject } from '../../flows/pipeline/projects.ts';
import { type AttentionItem, type AttentionKind, listAttentionItems } from '../../flows/pipeline/views/attention.ts';
import { pipelineStatus } from '../../flows/pipeline/views/status.ts';
import type { PipelineProject } from '../../ledger/pipeline/projects.ts';
import type { Status } from '../../ledger/pipeline/tasks.ts';
import { ADDS, defineTool, READS, type Tool } from '../tool.ts';
import { optionalText, texts, workspace } from '../tools/fields.ts';
import { byProject, planSchema, taskSchema, toV1Plan, toV1Task } from './fields.ts';

const capacity = z.object({ used: z.int(), max: z.int(), available: z.int() });
const plans = z.array(planSchema);
const tasks = z.array(taskSchema);

const projectSchema = z.object({ project_id: z.string(), name: z.string(), working_directory: z.string() });

function toV1Project({ id, name, root }: PipelineProject): z.input<typeof projectSchema> {
  return { project_id: id, name, working_directory: root };
}

const itemSchema = taskSchema.partial().extend({
  kind: z.string(),
  title: z.string(),
  reason: z.string(),
  plan_title: z.string(),
  project_title: z.string(),
  conflict_files: texts,
  allowed_actions: texts,
});
const items = z.array(itemSchema);

const attentionSchema = z.object({
  escalated_reviews: items,
  failed_tasks: items,
  merge_conflicts: items,
  pending_approvals: items,
  blocked_tasks: items,
  plans: items.describe('Drafts that wait, plans that stand still, blocked landings and pull requests'),
});

function toV1Attention(all: AttentionItem[]): z.input<typeof attentionSchema> {
  const ofKind = (...kinds: AttentionKind[]) =>
    all
      .filter(({ kind }) => kinds.includes(kind))
      .map(({ kind, task, plan, project, reason, conflictFiles, actions }) => ({
        ...(task === null ? { title: plan.title, session_id: plan.id, project_id: project.id } : toV1Task(task)),
        kind,
        reason,
        plan_title: plan.title,
        project_title: project.name,
        conflict_files: conflictFiles,
        allowed_actions: actions,
      }));

  return {
    escalated_reviews: ofKind('escalation'),
    failed_tasks: ofKind('failed', 'qa'),
    merge_conflicts: ofKind('conflict'),
    pending_approvals: ofKind('approval'),
    blocked_tasks: ofKind('question', 'obstacle', 'stranded', 'paused'),
    plans: ofKind('draft', 'landing', 'pull-request', 'partial', 'scheduler', 'budget', 'capacity'),
  };
}

export const PROJECT_TOOLS: Tool[] = [
  defineTool('v1_get_agent_guide', READS, {
    description: 'The playbook for supervising the pipeline. Read it first: whole, or from quick-start on.',
    input: z.strictObject({
      section: optionalText(
        'quick-start, state-machine, decisions, events, recovery, dos-donts, cross-project or pipeline',
      ),
    }),
    output: z.object({ section: z.string().nullable(), sections: texts, guide: z.string() }),
    call: async ({ section }) => agentGuide(section),
    toText: ({ guide }) => guide,
  }),

  defineTool('v1_register_project', ADDS, {
    description: 'Makes a git repository known, and returns its project_id. Can be repeated.',
    input: z.strictObject({ working_directory: workspace, name: z.string().optional() }),
    output: projectSchema,
    call: async ({ working_directory, name }) => toV1Project(registerProject(working_directory, name)),
  }),

  defineTool('v1_list_projects', READS, {
    description: 'The registered projects.',
    input: z.strictObject({}),
    output: z.object({ projects: z.array(projectSchema) }),
    call: async () => ({ projects: listProjects().map(toV1Project) }),
  }),

  defineTool('v1_get_project_status', READS, {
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

  defineTool('v1_get_pipeline_overview', READS, {
    description: 'Every task of the plans under way, with its state.',
    input: byProject,
    output: z.object({ delivery_status: z.string(), plans, tasks }),
    async call({ project_id }) {
      const now = await pipelineStatus(projectNamed(project_id));
      return { delivery_status: now.deliveryStatus, plans: now.plans.map(toV1Plan), tasks: now.tasks.map(toV1Task) };
    },
  }),

  defineTool('v1_get_attention_items', READS, {
    description: 'What waits for a decision, in one project or in all. Start here.',
    input: byProject.partial(),
    output: attentionSchema,
    call: async ({ project_id }) => toV1Attention(await listAttentionItems(project_id && projectNamed(project_id).id)),
  }),

  defineTool('v1_get_execution_capacity', READS, {
    description: 'How many tasks are active, and how many may be. With none available, wait.',
    input: byProject,
    output: capacity,
    async call({ project_id }) {
      const project = projectNamed(project_id);
      return capacityOf(project.id, configOf(project));
    },
  }),

  defineTool('v1_get_merge_pipeline', READS, {
    description: "The queue onto the plans' branches, and the merges that are stuck.",
    input: byProject,
    output: z.object({ merging: tasks, queued: tasks, stuck: tasks, merged: tasks, plans }),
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
