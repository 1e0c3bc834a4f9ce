import { allPlans, branchesOf, type Plan } from '../../ledger/pipeline/plans.ts';
import { allProjects, getProject } from '../../ledger/pipeline/projects.ts';
import { type PlanTask, tasksNamed, tasksOfPlan } from '../../ledger/pipeline/tasks.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { forAnyFolder } from '../../system/any-folder.ts';
import { isWithin } from '../../system/paths.ts';
import type { LongrunRecord } from '../longrun/record.ts';
import { type LongrunReport, reportOf } from '../longrun/report.ts';
import { type ListedPhase, listPhases } from '../phases/status.ts';
import { phaseWaiting } from '../phases/waiting.ts';
import { isBlockedOnPerson } from '../pipeline/actions/rules.ts';
import { isPresent } from '../pipeline/projects.ts';
import { isScheduled } from '../pipeline/scheduler-lock.ts';
import { planAttentionItems } from '../pipeline/views/attention.ts';
import {
  type PlanSummary,
  type PlanTaskSummary,
  refreshPlans,
  summarizePlan,
  summarizeTask,
} from '../pipeline/views/status.ts';
import { worktreeOf } from '../pipeline/worktree/folder.ts';
import type { AvailableAction } from './actions.ts';
import { actionsOnLongrun } from './longrun-items.ts';
import { actionsOnPhase } from './phase-items.ts';
import { pipelineItem } from './plan-items.ts';
import { type NamedProject, presentProjects, projectNameOf, SourceReader, type UnreadableSource } from './sources.ts';

export interface PipelinePlan extends PlanSummary {
  project: string;
  hasScheduler: boolean;
  /** Why the plan as a whole waits, with the buttons that take it on. */
  stops: { reason: string; offers: AvailableAction[] }[];
  /** `isHeld`: blocked by something other than the tasks before it. */
  tasks: (PlanTaskSummary & { isHeld: boolean })[];
}

export interface PlansOverview {
  pipeline: PipelinePlan[];
  phases: { project: string; projectKey: string; phase: ListedPhase; stop: string | null; offers: AvailableAction[] }[];
  longruns: { project: string; report: LongrunReport; offers: AvailableAction[] }[];
  unread: UnreadableSource[];
}

const MOST_ENDED_PLANS = 5;

/** What the flows are working through, in every project. */
export async function plansOfEveryProject(): Promise<PlansOverview> {
  const reader = new SourceReader();
  const shown = await reader.read('the pipeline', plansToShow);
  return {
    pipeline: await reader.readEach(shown, ({ title }) => `the plan “${title}”`, describePlan),
    phases: await reader.readEach(await presentProjects(reader), ({ root }) => `the phases of ${root}`, describePhases),
    longruns: await reader.readLongruns(describeLongrun),
    unread: reader.unread,
  };
}

async function plansToShow(): Promise<Plan[]> {
  const scheduled = () =>
    allPlans().filter(({ id, projectId }) => branchesOf(id).length > 0 && isPresent(getProject(projectId)));
  await refreshPlans(scheduled());

  const newestFirst = scheduled().reverse();
  const hasEnded = ({ state }: Plan) => state === 'delivered' || state === 'closed';
  return [...newestFirst.filter((plan) => !hasEnded(plan)), ...newestFirst.filter(hasEnded).slice(0, MOST_ENDED_PLANS)];
}

function describePlan(plan: Plan): PipelinePlan {
  return {
    ...summarizePlan(plan),
    project: projectNameOf(getProject(plan.projectId).key),
    hasScheduler: branchesOf(plan.id).some(({ projectId }) => isScheduled(projectId)),
    stops: planAttentionItems(plan)
      .map(pipelineItem)
      .map(({ reason, offers }) => ({ reason, offers })),
    tasks: tasksOfPlan(plan.id).map((task) => ({ ...summarizeTask(task), isHeld: isBlockedOnPerson(task) })),
  };
}

async function describePhases(project: NamedProject): Promise<PlansOverview['phases']> {
  const { key, root, name } = project;

  return (await listPhases(root)).map((phase) => {
    const folders = { root, workTree: 'worktree' in phase ? phase.worktree : null };
    const waiting = phaseWaiting(root, phase);
    // A step that has stopped says why by itself.
    const stop = waiting?.step === null ? forAnyFolder(waiting, folders).reason : null;
    const offers = actionsOnPhase(project, phase);
    return { project: name, projectKey: key, phase: forAnyFolder(phase, folders), stop, offers };
  });
}

function describeLongrun(session: LongrunRecord): PlansOverview['longruns'][number] {
  const project = projectNameOf(session.task.projectKey);
  return { project, report: forAnyFolder(reportOf(session), session), offers: actionsOnLongrun(session) };
}

/** The task of the pipeline that a run was made for, whether for its work or for a helper run such as `<task_id>.merge`. */
export function planTaskOf({ projectKey, taskId, workspace }: RunRecord): PlanTask | undefined {
  const project = allProjects().find(({ key }) => key === projectKey);
  if (project === undefined) return undefined;

  return [taskId, taskId.replace(/\.[^.]+$/, '')]
    .flatMap((name) => tasksNamed(project.id, name))
    .find((task) => isWithin(worktreeOf(task), workspace));
}
