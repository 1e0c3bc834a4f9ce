import { allPlans, branchesOf, type Plan } from '../../ledger/pipeline/plans.ts';
import { allProjects, getProject } from '../../ledger/pipeline/projects.ts';
import type { PlanTask } from '../../ledger/pipeline/task.ts';
import { tasksNamed, tasksOfPlan } from '../../ledger/pipeline/tasks.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { isWithin } from '../../system/paths.ts';
import { type Report, reportOf } from '../longrun/report.ts';
import { allSessions } from '../longrun/session.ts';
import { type ListedPhase, listPhases } from '../phases/status.ts';
import { isHeld } from '../pipeline/actions/rules.ts';
import { worktreeOf } from '../pipeline/names.ts';
import { isPresent } from '../pipeline/projects.ts';
import { isScheduled } from '../pipeline/scheduler-lock.ts';
import {
  type PlanSummary,
  settlePlans,
  summarizePlan,
  summarizeTask,
  type TaskSummary,
} from '../pipeline/views/status.ts';
import { type Offer, offersOnLongrun, offersOnPhase } from './offers.ts';
import { presentProjects, projectNameOf } from './projects.ts';

export interface PipelinePlan extends PlanSummary {
  project: string;
  hasScheduler: boolean;
  /** `isHeld`: blocked by something other than the tasks before it. */
  tasks: (TaskSummary & { isHeld: boolean })[];
}

export interface Plans {
  pipeline: PipelinePlan[];
  phases: { project: string; projectKey: string; phase: ListedPhase; offers: Offer[] }[];
  longruns: { project: string; report: Report; offers: Offer[] }[];
}

const MOST_ENDED_PLANS = 5;

/** What the flows are working through, in every project. */
export async function plansOfEveryProject(): Promise<Plans> {
  const scheduled = () =>
    allPlans().filter(({ id, projectId }) => branchesOf(id).length > 0 && isPresent(getProject(projectId)));
  await settlePlans(scheduled());

  const newestFirst = scheduled().reverse();
  const hasEnded = ({ state }: Plan) => state === 'delivered' || state === 'closed';
  const shown = [
    ...newestFirst.filter((plan) => !hasEnded(plan)),
    ...newestFirst.filter(hasEnded).slice(0, MOST_ENDED_PLANS),
  ];

  const phases: Plans['phases'] = [];
  for (const { key, root, name } of presentProjects()) {
    for (const phase of await listPhases(root)) {
      phases.push({ project: name, projectKey: key, phase, offers: 'steps' in phase ? offersOnPhase(key, phase) : [] });
    }
  }

  const longruns = allSessions().map((session) => ({
    project: projectNameOf(session.task.projectKey),
    report: reportOf(session),
    offers: offersOnLongrun(session),
  }));
  return { pipeline: shown.map(describePlan), phases, longruns };
}

/** The task of the pipeline that a run was made for, be it for its work or for a chore such as `<task_id>.merge`. */
export function planTaskOf({ projectKey, taskId, workspace }: RunRecord): PlanTask | undefined {
  const project = allProjects().find(({ key }) => key === projectKey);
  if (project === undefined) return undefined;

  return [taskId, taskId.replace(/\.[^.]+$/, '')]
    .flatMap((name) => tasksNamed(project.id, name))
    .find((task) => isWithin(worktreeOf(task), workspace));
}

function describePlan(plan: Plan): PipelinePlan {
  return {
    ...summarizePlan(plan),
    project: getProject(plan.projectId).name,
    hasScheduler: branchesOf(plan.id).some(({ projectId }) => isScheduled(projectId)),
    tasks: tasksOfPlan(plan.id).map((task) => ({ ...summarizeTask(task), isHeld: isHeld(task) })),
  };
}
