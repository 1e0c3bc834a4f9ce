import { loadHistory } from '../attempts/history.ts';
import { explainLineEndings } from '../evidence/verification.ts';
import { type AvailableAction, actionsOnPlanTask, actionsOnTask } from '../flows/overview/available-actions.ts';
import { planTaskOf } from '../flows/overview/plans.ts';
import { type WithAlteredFlag, withAlteredFlag } from '../flows/overview/seals.ts';
import { type NamedProject, namedProjects, projectNameOf } from '../flows/overview/sources.ts';
import { runsFor } from '../flows/pipeline/job.ts';
import { describePlanTask, type PlanTaskDetail } from '../flows/pipeline/views/task.ts';
import { type Remark, remarksOf } from '../ledger/events.ts';
import type { PlanTask } from '../ledger/pipeline/task.ts';
import { getPlanTask } from '../ledger/pipeline/tasks.ts';
import type { RunFilter } from '../ledger/run-search.ts';
import { isLive, type RunRecord } from '../ledger/runs.ts';
import type { TaskRecord } from '../ledger/tasks.ts';
import { recoverAbandonedRuns, recoverIfAbandoned } from '../runs/abandoned.ts';
import { readSealedResult, type SealedResult } from '../runs/sealed.ts';
import { type ListedRun, listRun, pageOfRuns, type RunsPage } from '../runs/status.ts';
import { type AgentctlError, toAgentctlError } from '../system/errors.ts';
import { awaitedStep } from '../tasks/choices.ts';
import { type Attempt, describeAttempt, describeTask, type TaskDetail } from '../tasks/describe.ts';
import { isOwnedByFlow } from '../tasks/ownership.ts';
import { type Spending, spendingOf } from '../tasks/spending.ts';
import { type Verification, verifyHash } from '../tasks/verify.ts';

/* The JSON that each view of the page is sent. Each combines the results of several operations. */

export type ErrorJson = ReturnType<AgentctlError['toJSON']>;

export interface RunsView extends RunsPage {
  runs: WithAlteredFlag<ListedRun>[];
  projects: NamedProject[];
}

export interface RunView {
  run: WithAlteredFlag<ListedRun>;
  project: string;
  planTaskId: string | null;
  /** Null while it runs, and when the sealed files do not verify: `problem` then says why. */
  result: SealedResult | null;
  problem: ErrorJson | null;
  verification: Verification | null;
  /** Accepting this run would also accept the work of other runs, so the button is on the task's page, which shows it all. */
  isAcceptedOnTask: boolean;
  offers: AvailableAction[];
}

export interface TaskView extends TaskDetail {
  history: WithAlteredFlag<Attempt>[];
  project: string;
  planTaskId: string | null;
  isOwnedByFlow: boolean;
  next: string | null;
  remarks: Remark[];
  spending: Spending;
  offers: AvailableAction[];
}

export interface PlanTaskView extends PlanTaskDetail {
  history: WithAlteredFlag<Attempt>[];
  offers: AvailableAction[];
}

export async function runsView({ page, ...filter }: RunFilter & { page: number }): Promise<RunsView> {
  const found = await pageOfRuns(filter, page);
  return { ...found, runs: found.runs.map(withAlteredFlag), projects: namedProjects() };
}

function withLineEndingsNote(verification: Verification): Verification {
  const note = explainLineEndings(verification.files).trim();
  return note === '' ? verification : { ...verification, notes: [...verification.notes, note] };
}

export async function runView(found: RunRecord): Promise<RunView> {
  const run = await recoverIfAbandoned(found);
  const verification = isLive(run) ? null : withLineEndingsNote(await verifyHash(run.id));
  const history = loadHistory(run.taskRef);
  const offers = actionsOnTask(history).filter((offer) => offer.on === 'run' && offer.runId === run.id);
  const shown = offers.filter(({ action }) => action !== 'accept' || history.runs.length === 1);

  return {
    run: withAlteredFlag(listRun(run)),
    project: projectNameOf(run.projectKey),
    planTaskId: planTaskOf(run)?.id ?? null,
    ...resultOf(run),
    verification,
    isAcceptedOnTask: shown.length < offers.length,
    offers: shown,
  };
}

export async function taskView(task: TaskRecord): Promise<TaskView> {
  await recoverAbandonedRuns();
  const history = loadHistory(task.ref);
  const last = history.runs.at(-1);
  const isOwned = isOwnedByFlow(history);
  const detail = describeTask(task);

  return {
    ...detail,
    history: detail.history.map(withAlteredFlag),
    project: projectNameOf(task.projectKey),
    planTaskId: (last && planTaskOf(last)?.id) ?? null,
    isOwnedByFlow: isOwned,
    next: isOwned ? null : (awaitedStep(history)?.command ?? null),
    remarks: remarksOf(task.ref),
    spending: spendingOf(history.runs),
    offers: actionsOnTask(history),
  };
}

export async function planTaskView({ id }: PlanTask): Promise<PlanTaskView> {
  await recoverAbandonedRuns();
  const task = getPlanTask(id);
  const detail = describePlanTask(task);
  return {
    ...detail,
    history: runsFor(task).map(describeAttempt).map(withAlteredFlag),
    offers: actionsOnPlanTask(task, detail.actions),
  };
}

function resultOf(run: RunRecord): Pick<RunView, 'result' | 'problem'> {
  try {
    return { result: isLive(run) ? null : readSealedResult(run), problem: null };
  } catch (error) {
    return { result: null, problem: toAgentctlError(error).toJSON() };
  }
}
