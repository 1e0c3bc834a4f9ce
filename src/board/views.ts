import { type Offer, offersOnPlanTask, offersOnTask } from '../flows/overview/offers.ts';
import { planTaskOf } from '../flows/overview/plans.ts';
import { type NamedProject, namedProjects, projectNameOf } from '../flows/overview/projects.ts';
import { runsFor } from '../flows/pipeline/job.ts';
import { describePlanTask, type PlanTaskDetail } from '../flows/pipeline/views/task.ts';
import type { PlanTask } from '../ledger/pipeline/task.ts';
import { getPlanTask } from '../ledger/pipeline/tasks.ts';
import { type Remark, remarksOf } from '../ledger/remarks.ts';
import type { RunFilter } from '../ledger/run-search.ts';
import { isLive, type RunRecord } from '../ledger/runs.ts';
import type { TaskRecord } from '../ledger/tasks.ts';
import { readSealedResult, type SealedResult } from '../runs/sealed.ts';
import { type ListedRun, listRun, pageOfRuns, type RunsPage } from '../runs/search.ts';
import { settle, settleAll } from '../runs/settle.ts';
import { type Verification, verifyHash } from '../runs/verify.ts';
import { type AgentctlError, toAgentctlError } from '../system/errors.ts';
import { type Attempt, describeAttempt, describeTask, type TaskDetail } from '../tasks/describe.ts';
import { loadHistory } from '../tasks/history.ts';
import { isOwnedByFlow } from '../tasks/ownership.ts';
import { awaitedStep } from '../tasks/rules/choices.ts';
import { type Spending, spendingOf } from '../tasks/spending.ts';

/* What each view of the page is sent: the answers of several operations, side by side. */

export type Problem = ReturnType<AgentctlError['toJSON']>;

export interface RunsView extends RunsPage {
  projects: NamedProject[];
}

export interface RunView {
  run: ListedRun;
  project: string;
  planTaskId: string | null;
  /** Null while it runs, and when the sealed files do not verify: `problem` then says why. */
  result: SealedResult | null;
  problem: Problem | null;
  verification: Verification | null;
  offers: Offer[];
}

export interface TaskView extends TaskDetail {
  project: string;
  planTaskId: string | null;
  isOwnedByFlow: boolean;
  next: string | null;
  remarks: Remark[];
  spending: Spending;
  offers: Offer[];
}

export interface PlanTaskView extends PlanTaskDetail {
  history: Attempt[];
  offers: Offer[];
}

export async function runsView({ page, ...filter }: RunFilter & { page: number }): Promise<RunsView> {
  return { ...(await pageOfRuns(filter, page)), projects: namedProjects() };
}

export async function runView(found: RunRecord): Promise<RunView> {
  const run = await settle(found);
  const verification = isLive(run) ? null : await verifyHash(run.id);
  const offers = offersOnTask(loadHistory(run.taskRef)).filter((offer) => offer.on === 'run' && offer.runId === run.id);

  return {
    run: listRun(run),
    project: projectNameOf(run.projectKey),
    planTaskId: planTaskOf(run)?.id ?? null,
    ...resultOf(run),
    verification,
    offers,
  };
}

export async function taskView(task: TaskRecord): Promise<TaskView> {
  await settleAll();
  const history = loadHistory(task.ref);
  const last = history.runs.at(-1);
  const isOwned = isOwnedByFlow(history);

  return {
    ...describeTask(task),
    project: projectNameOf(task.projectKey),
    planTaskId: (last && planTaskOf(last)?.id) ?? null,
    isOwnedByFlow: isOwned,
    next: isOwned ? null : (awaitedStep(history)?.command ?? null),
    remarks: remarksOf(task.ref),
    spending: spendingOf(history.runs),
    offers: offersOnTask(history),
  };
}

export async function planTaskView({ id }: PlanTask): Promise<PlanTaskView> {
  await settleAll();
  const task = getPlanTask(id);
  const detail = describePlanTask(task);
  return { ...detail, history: runsFor(task).map(describeAttempt), offers: offersOnPlanTask(task, detail.actions) };
}

function resultOf(run: RunRecord): Pick<RunView, 'result' | 'problem'> {
  try {
    return { result: isLive(run) ? null : readSealedResult(run), problem: null };
  } catch (error) {
    return { result: null, problem: toAgentctlError(error).toJSON() };
  }
}
