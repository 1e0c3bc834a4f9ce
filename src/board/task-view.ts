import { loadHistory } from '../attempts/history.ts';
import { isWorkspaceRun, type TaskHistory } from '../attempts/task-state.ts';
import { goalOf } from '../contract/goal.ts';
import { actionsOnTask } from '../flows/overview/actions.ts';
import { actionsOnHeldTask } from '../flows/overview/inbox.ts';
import { planTaskOf } from '../flows/overview/plans.ts';
import { withEveryFileChecked } from '../flows/overview/seals.ts';
import { projectNameOf, withCommandsOf } from '../flows/overview/sources.ts';
import { isBeingSolved } from '../flows/runtime/task-locks.ts';
import { isCombinedCheck } from '../job/plan.ts';
import { remarksOf } from '../ledger/events.ts';
import { goalRecordOf, rivalsOf } from '../ledger/goals.ts';
import { isLive, type RunRecord } from '../ledger/runs.ts';
import type { TaskRecord } from '../ledger/tasks.ts';
import { getTask } from '../ledger/tasks.ts';
import { recoverAbandonedRuns } from '../runs/abandoned.ts';
import { loadPlan } from '../runs/stored-run.ts';
import { awaitedStep, isOwnedByFlow } from '../tasks/choices.ts';
import { concernsAbout } from '../tasks/concerns.ts';
import { commitFactsOf } from '../tasks/delivery.ts';
import { describeTask } from '../tasks/describe.ts';
import { obstacleOf } from '../tasks/obstacles.ts';
import { questionOf } from '../tasks/question.ts';
import { compareRace } from '../tasks/race.ts';
import { spendingOf } from '../tasks/usage.ts';
import { judgementIn, resultOf } from './views.ts';

/* The JSON of a task's page, and of the page that compares the tasks of a race. */

export type TaskView = Awaited<ReturnType<typeof taskView>>;
export type RaceView = Awaited<ReturnType<typeof raceView>>;

export async function taskView(task: TaskRecord) {
  await recoverAbandonedRuns();
  const history = loadHistory(task.ref);
  const [first] = history.runs;
  const last = history.runs.at(-1);
  const isOwned = isOwnedByFlow(history);
  const detail = describeTask(task);
  const obstacle = await obstacleOf(history);
  const offers = isOwned ? await actionsOnHeldTask(task) : actionsOnTask(history, obstacle);
  const judged = judgedRunOf(history);
  const { result = null, problem = null } = judged ? resultOf(judged) : {};
  const mayAccept = offers.some(({ action }) => action === 'accept');

  const view = {
    ...detail,
    taskRef: task.ref,
    history: detail.history.map(withEveryFileChecked),
    project: projectNameOf(task.projectKey),
    planTaskId: (last && planTaskOf(last)?.id) ?? null,
    isOwnedByFlow: isOwned,
    next: isOwned ? null : (obstacle?.next ?? awaitedStep(history)?.command ?? null),
    obstacle,
    question: offers.some(({ action }) => action === 'answer') ? questionOf(last) : null,
    /** The run that stands for the task's work. If its sealed files do not verify, `judged` is null and `problem` says why. */
    judgedRunId: judged?.id ?? null,
    judged: result && judgementIn(result),
    problem,
    /** What a note must answer before the work is accepted. */
    concerns: judged && result && mayAccept ? concernsAbout(judged, result, history) : [],
    goal: goalRecordOf(task.ref) && first ? goalAndChecksOf(first) : null,
    isBeingSolved: isBeingSolved(task),
    isInRace: rivalsOf(task).length > 0,
    /** The commit, if its work was accepted as one. */
    committed: judged && detail.state === 'accepted' ? commitFactsOf(judged) : null,
    remarks: remarksOf(task.ref),
    spending: spendingOf(history.runs),
    offers,
  };
  return withCommandsOf(task.projectKey, view, last?.workspace);
}

export async function raceView({ ref, title, projectKey }: TaskRecord) {
  const racers = [];
  for (const racer of await compareRace(ref)) racers.push({ ...racer, view: await taskView(getTask(racer.ref)) });
  return { title, project: projectNameOf(projectKey), racers };
}

/** The accepted run, else the last that ended in the task's own workspace. */
function judgedRunOf({ runs, decisions }: TaskHistory): RunRecord | undefined {
  const decision = decisions.at(-1);
  const ended = runs.filter((run) => isWorkspaceRun(run) && !isLive(run) && run.startedAt !== null);
  return (
    ended.find(({ id }) => decision?.kind === 'accepted' && id === decision.runId) ??
    ended.findLast(({ id, purpose }) => purpose !== 'recheck' || !isCombinedCheck(loadPlan(id)))
  );
}

function goalAndChecksOf({ id }: RunRecord) {
  const { contract } = loadPlan(id);
  return { text: goalOf(contract), checks: contract.checks.map(({ command }) => command) };
}
