import { isSameHistory, loadHistory } from '../../attempts/history.ts';
import { readIssue } from '../../git/gh.ts';
import { type GoalOptions, goalRecordOf } from '../../ledger/goals.ts';
import { findTaskNamed } from '../../runs/find-task.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { pick } from '../../system/collections.ts';
import { usageError } from '../../system/errors.ts';
import { homePath } from '../../system/home.ts';
import { shellWord } from '../../system/text.ts';
import { checkCanDeliver, wantsCommit } from '../../tasks/commit-target.ts';
import { type Detached, detach } from '../runtime/detach.ts';
import type { FlowObserver } from '../runtime/driver.ts';
import { isGoalBeingSolved } from '../runtime/task-locks.ts';
import { reviewerAndLead } from '../runtime/workers.ts';
import { resumeCommand } from '../solve/goal-endings.ts';
import { prepareSolve, type Solved, type SolveOptions, solve } from '../solve/solve.ts';
import { draftGoal, type GoalDraft, type GoalRequest } from './draft.ts';
import { type Goal, goalNamed, openGoal, withOptions } from './open.ts';
import { type Raced, race } from './race.ts';
import { type GoalPlace, placeOf } from './setup.ts';

/* `agentctl run`: writes a goal's contract in the home, and solves it in a worktree. */

export interface StartedGoal {
  goal: Goal;
  draft: GoalDraft;
  /** Whether an earlier command began this very goal. */
  isResumed: boolean;
}

/** Gives a goal its task, and starts no run. Whatever would stop it later, after money was spent, is refused now. */
export async function startGoal(folder: string, request: GoalRequest): Promise<StartedGoal> {
  refuseIfNested('run a goal');
  const place = placeOf(folder);
  refuseNameAsGoal(place, request);
  const issue = request.issue === undefined ? undefined : await readIssue(place.workspace, request.issue);
  const draft = draftGoal(place, request, issue);
  const options = optionsIn(request);
  refuseMisplacedPick(options, request.race !== undefined);
  await refuseUnusable(place, options);

  return { draft, ...openGoal(place.workspace, draft, { name: request.name, options }) };
}

/** The goal with this name, or with a task of this name. `options` replace those that it has. */
export async function findGoal(folder: string, name: string, options: GoalOptions): Promise<Goal> {
  refuseIfNested('run a goal');
  const place = placeOf(folder);
  const { workspace } = place;
  const ofTask = async () => goalNamed(workspace, goalRecordOf((await findTaskNamed(folder, name)).ref)?.name ?? '');
  const goal = goalNamed(workspace, name) ?? (await ofTask());
  if (goal !== undefined) {
    refuseMisplacedPick({ ...options, pick: options.pick ?? goal.options.pick }, goal.isRace);
    await refuseUnusable(place, optionsIn(options));
    return withOptions(goal, optionsIn(options));
  }

  const hint = `Go on with it: agentctl continue ${shellWord(name)} "<note>"`;
  throw usageError('USAGE', `The task ${name} began with a contract, not with \`agentctl run\`.`, hint);
}

/** Sees a goal through, from wherever it stands. */
export async function runGoal(goal: Goal, observer: FlowObserver = {}): Promise<Solved | Raced> {
  const [only] = goal.tasks;
  const options = solveOptionsOf(goal);
  return goal.isRace || only === undefined ? race(goal, options, observer) : solve(only.contract, options, observer);
}

export interface DetachedGoal extends Detached {
  name: string;
  /** One for each worker. */
  tasks: { ref: number; name: string }[];
}

/** Like `runGoal`, in a process that outlives this one. Returns once each of the goal's tasks has begun. */
export async function detachGoal(goal: Goal, observer: FlowObserver = {}): Promise<DetachedGoal> {
  const { name, workspace, tasks } = goal;
  // The refusals of the background process would only reach its log.
  for (const { contract } of tasks) prepareSolve(contract, solveOptionsOf(goal), observer).lock().release();

  const before = tasks.map((task) => ({ task, history: loadHistory(task.ref) }));
  const hasBegun = ({ task, history }: (typeof before)[number]) =>
    !isSameHistory(history, loadHistory(task.ref)) || (history.runs.length > 0 && isGoalBeingSolved(task));

  const log = homePath('goals', `${tasks[0]?.ref}.log`);
  const detached = await detach(['-C', workspace, 'run', '--resume', name], log, () => before.every(hasBegun));
  return { ...detached, name, tasks: tasks.map(({ ref, taskId }) => ({ ref, name: taskId })) };
}

export async function startGoalInBackground(folder: string, request: GoalRequest): Promise<DetachedGoal> {
  return detachGoal((await startGoal(folder, request)).goal);
}

/** `agentctl run <task>` is an easy slip, and would pay a worker to guess what the name means. */
function refuseNameAsGoal({ workspace }: GoalPlace, { goal = '', name }: GoalRequest): void {
  if (name !== undefined || !goal.includes('-') || goalNamed(workspace, goal) === undefined) return;
  const hint = `Go on with it: ${resumeCommand(goal)}\nTo start a new task with these very words, add --name <name>.`;
  throw usageError('USAGE', `${goal} is the name of a task, and was given as a goal.`, hint);
}

async function refuseUnusable({ config, workspace }: GoalPlace, options: GoalOptions): Promise<void> {
  reviewerAndLead(config, workspace, options);
  await checkCanDeliver(workspace, options);
}

function refuseMisplacedPick(options: GoalOptions, isRace: boolean): void {
  if (!options.pick) return;
  if (!isRace) throw usageError('USAGE', '--pick chooses among the workers of a race.', 'Start one with --race a,b.');
  if (wantsCommit(options))
    throw usageError(
      'USAGE',
      'With --pick, nothing is committed until you have chosen.',
      'Give that flag to `agentctl accept`.',
    );
}

function optionsIn(request: GoalOptions): GoalOptions {
  return pick(request, 'reviewer', 'lead', 'maxCost', 'maxTokens', 'pick', 'commit', 'branch', 'pr');
}

function solveOptionsOf({ options, workspace }: Goal): SolveOptions {
  const { commit, branch, pr, pick: _, ...rest } = options;
  const accept = wantsCommit(options) ? { commit, branch, pr } : undefined;
  // The contract names the workspace too, but the project may have moved since.
  return { ...rest, accept, overrides: { workspace } };
}
