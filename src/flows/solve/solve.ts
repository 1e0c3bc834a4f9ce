import { fullTaskName, historyOf } from '../../attempts/history.ts';
import { goalNamesOf } from '../../attempts/races.ts';
import { definingRun, isWorkspaceRun, type TaskHistory, taskStatusOf } from '../../attempts/task-state.ts';
import type { TaskType } from '../../contract/contract.ts';
import { isCombinedCheck, type Overrides, type RunPlan, usersWorkspace } from '../../job/plan.ts';
import { goalRecordOf } from '../../ledger/goals.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { findTask, getTask } from '../../ledger/tasks.ts';
import { recoverAbandonedRuns } from '../../runs/abandoned.ts';
import { refuseOtherContent } from '../../runs/dispatch.ts';
import { freezeRun } from '../../runs/freeze.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { proofSummaryOf } from '../../runs/proof-under-review.ts';
import { acceptedRun } from '../../runs/run-of-task.ts';
import { readSealedResult, type SealedResult } from '../../runs/sealed.ts';
import { loadPlan, taskNameOf } from '../../runs/stored-run.ts';
import { refusal } from '../../system/errors.ts';
import { isWithin, realPath } from '../../system/paths.ts';
import { shellWord } from '../../system/text.ts';
import type { AcceptOptions } from '../../tasks/accept.ts';
import { driftSince } from '../../tasks/drift.ts';
import { draftRetry } from '../../tasks/retry.ts';
import { briefTakeover } from '../../tasks/takeover.ts';
import { type Spending, spendingOf } from '../../tasks/usage.ts';
import { blockingFindings } from '../../workers/answer/answer.ts';
import { type NextRun, type RunRequest, runAttempts, type StopReason } from '../runtime/attempt-loop.ts';
import { type Budget, BudgetReached, budgetWarnings, limitReached } from '../runtime/budget.ts';
import { flowContractsFolder } from '../runtime/contracts.ts';
import { type FlowObserver, RunDriver, reportWarnings } from '../runtime/driver.ts';
import { runFlow } from '../runtime/run-flow.ts';
import { storeEnding } from '../runtime/stored-ending.ts';
import { lockForSolving } from '../runtime/task-locks.ts';
import { isQuestionForUser } from '../runtime/users-work.ts';
import { reviewerAndLead } from '../runtime/workers.ts';
import { describeWhatToFix, writeLeadContract, writeReview } from './contracts.ts';
import { finishTask, fulfilledEnding, questionEnding, type SolveEnding, stoppedEnding } from './endings.ts';
import { endingForGoal, type GoalOfTask, goalInterrupted, isInterruption } from './goal-endings.ts';
import { nextMove, type SolveMove } from './moves.ts';

export interface SolveOptions extends Budget {
  overrides?: Overrides | undefined;
  /** The worker that reviews each deliverable run. */
  reviewer?: string | undefined;
  /** The worker that takes over when the attempts are spent. */
  lead?: string | undefined;
  /** How deliverable work is accepted. By default it is only if a reviewer has passed it, and with `false` never. */
  accept?: AcceptOptions | false | undefined;
  /** The runs that count against the budget. By default, those of the task's cycle. */
  countedRuns?(): RunRecord[];
}

export interface Solved extends SolveEnding {
  phaseId: string;
  taskId: string;
  title: string;
  /** What to call a task that began with a goal. Null for any other. */
  name: string | null;
  /** What the latest work proved, in a sentence. Null if the proof was off. */
  proofSummary: string | null;
  /** The runs of the task's current cycle, and what they used. */
  runs: string[];
  spending: Spending;
}

/** Rechecks use no attempt, so they need a limit of their own, in case a person keeps editing. */
const MOST_RECHECKS = 3;

/** Runs a contract's whole loop unattended: dispatch, rescue, retry, review, takeover. It reverts nothing. */
export async function solve(file: string, options: SolveOptions, observer: FlowObserver = {}) {
  const solving = prepareSolve(file, options, observer);
  return runFlow(solving, observer, solving.work);
}

/** Refuses what cannot be solved. `work` must be called under `lock`, as `runFlow` does. */
export function prepareSolve(file: string, options: SolveOptions, observer: FlowObserver) {
  refuseIfNested('solve a contract');
  const { plan } = freezeRun(file, options.overrides);
  const others = reviewerAndLead(plan.config, usersWorkspace(plan), options);
  reportWarnings(observer, budgetWarnings(plan.config, [plan.worker, ...others], options));

  const { phaseId, taskId, title, dispatchId } = plan.contract;
  const task = fullTaskName(plan.contract);
  const busy = () =>
    refusal('TASK_BUSY', 'Another solve is at work on this task.', `Follow it with: agentctl task show ${task}`);

  return {
    name: `solve ${task}`,
    workspace: usersWorkspace(plan),
    config: plan.config,
    statusCommand: `agentctl task show ${shellWord(task)}`,
    runs: () => runsOfCycle(plan),
    lock: () => lockForSolving(taskNameOf(plan), busy),

    async work(watching: FlowObserver, begin: () => void): Promise<Solved> {
      await recoverAbandonedRuns();
      const earlier = historyOf(taskNameOf(plan)).runs.findLast((run) => run.dispatchId === dispatchId);
      refuseOtherContent(earlier, plan);

      begin();
      const solved = await storeEnding(taskNameOf(plan), solveTask(plan, options, watching)).catch((error) => {
        const goal = isInterruption(error) ? goalOfPlan(plan) : null;
        throw goal === null ? error : goalInterrupted(goal.name);
      });
      const goal = goalOfPlan(plan);
      const ending = goal === null ? solved : endingForGoal(solved, goal);
      const runs = runsOfCycle(plan);
      const about = { phaseId, taskId, title, proofSummary: proofSummaryOf(runs.findLast(isWorkspaceRun)) };
      const name = goal?.task ?? null;
      return { ...ending, ...about, name, runs: runs.map(({ id }) => id), spending: spendingOf(runs) };
    },
  };
}

function goalOfPlan(plan: RunPlan): GoalOfTask | null {
  const task = findTask(taskNameOf(plan));
  const names = task && goalNamesOf(task);
  return names ? { ...names, asked: goalRecordOf(task.ref)?.options ?? {} } : null;
}

function runsOfCycle(plan: RunPlan): RunRecord[] {
  return taskStatusOf(historyOf(taskNameOf(plan))).runs;
}

async function solveTask(plan: RunPlan, options: SolveOptions, observer: FlowObserver): Promise<SolveEnding> {
  const { countedRuns = () => runsOfCycle(plan), accept } = options;
  const driver = new RunDriver(observer, { budgetReached: () => limitReached(spendingOf(countedRuns()), options) });
  const hasSeenEnd = ({ id }: RunRecord) => driver.reportedRunIds.has(id);
  const folder = flowContractsFolder(plan.project.key);
  let lastResult: SealedResult | null = null;

  return runAttempts<SolveEnding>(driver, {
    runs: () => runsOfCycle(plan),
    async next({ last, rechecks }) {
      lastResult = last ?? null;
      const history = historyOf(taskNameOf(plan));
      const move = await nextMove({
        history: { ...history, runs: history.runs.filter((run) => !isStepOfAccepting(run)) },
        dispatchId: plan.contract.dispatchId,
        taskType: plan.contract.taskType,
        hasReviewer: options.reviewer !== undefined,
        hasLead: options.lead !== undefined,
        hasSeenEnd,
        isOwnReview: ({ contractPath }) => isWithin(realPath(folder), contractPath),
        hasBlockingFindings: (review) => blockingFindings(readSealedResult(review)).length > 0,
        isStale: async (run) => isWorkspaceRun(run) && (await driftSince(run, history)).changedSince.length > 0,
      });

      // A push or a pull request may have failed after the work was accepted.
      const accepted = accept ? acceptedRun(history) : undefined;
      const waiting = { ...observer, joinsQueue: true, accept };
      if (accepted) return { end: await finishTask(accepted, undefined, history, { ...waiting, hasJustEnded: false }) };

      if (move.kind === 'stop') return { end: await stoppedEnding(move.why, move.run, history, folder) };
      if (move.kind !== 'finish') return runFor(move, { plan, history, options, rechecks, hasSeenEnd });

      return {
        end: await finishTask(move.run, move.review, history, { ...waiting, hasJustEnded: hasSeenEnd(move.run) }),
      };
    },
  }).catch((error) => {
    if (error instanceof BudgetReached) return { outcome: 'limit', ...error.ending, result: lastResult };
    if (isQuestionForUser(error)) return questionEnding(error, historyOf(taskNameOf(plan)));
    throw error;
  });
}

/** A combined check that did not fail says nothing new about the work, and its worktree is gone. */
function isStepOfAccepting({ id, purpose, status }: RunRecord): boolean {
  return purpose === 'recheck' && status !== 'FAILED' && isCombinedCheck(loadPlan(id));
}

interface SolveState {
  plan: RunPlan;
  history: TaskHistory;
  options: SolveOptions;
  rechecks: number;
  hasSeenEnd(run: RunRecord): boolean;
}

function runFor(
  move: Exclude<SolveMove, { kind: 'finish' | 'stop' }>,
  { plan, history, options, rechecks, hasSeenEnd }: SolveState,
): NextRun<SolveEnding> {
  const folder = flowContractsFolder(plan.project.key);
  const { worker, model } = plan.overrides;
  const attempt = (write: () => RunRequest | Promise<RunRequest>) => ({ kind: 'attempt', write }) as const;
  const start = attempt(() => ({ contract: plan.contract, overrides: plan.overrides }));
  const capOn = (taskType: TaskType, cause: RunRecord | undefined) => {
    const { used, maxAttempts } = taskStatusOf(history);
    return {
      cap: { used: used[taskType], most: maxAttempts },
      onStop: () => stoppedEnding('exhausted', cause, history, folder),
    };
  };
  const recheckCap = { cap: { used: rechecks, most: MOST_RECHECKS }, onStop: refuseChangingFiles };

  switch (move.kind) {
    case 'start':
      return start;
    case 'again': {
      const { run } = move;
      // Repeating the command also repeats a run that only asked a question, and changed nothing.
      const previous = run.attemptCounted || hasSeenEnd(run) ? run : undefined;
      const onStop = (why: StopReason) =>
        why === 'fulfilled' ? fulfilledEnding(run, history) : stoppedEnding('run', run, history, folder);
      const stopRules = { previous, onStop };
      if (run.errorCode === 'RATE_LIMIT') return { kind: 'follow', run, stopRules };
      return run.contractPath === plan.contract.path ? { ...start, stopRules } : { kind: 'again', run, stopRules };
    }
    case 'recheck':
      return { kind: 'recheck', run: move.run, stopRules: recheckCap };
    case 'retry': {
      const write = async () => ({
        contract: await draftRetry(move.run.id, { failure: describeWhatToFix(move.cause), folder }),
        overrides: { worker, model },
      });
      return { ...attempt(write), stopRules: capOn(plan.contract.taskType, move.cause) };
    }
    case 'review': {
      const write = () => ({ contract: writeReview(move.run, history, options.reviewer ?? '') });
      return { ...attempt(write), stopRules: capOn('review', move.failedReview) };
    }
    case 'lead':
      return attempt(async () => ({
        contract: await writeLeadContract(move.cause, history, options.lead ?? ''),
        options: { purpose: 'lead' },
      }));
    case 'dispatch-draft':
      return attempt(async () => {
        const { drafts } = await briefTakeover(getTask(history.runs[0]?.taskRef ?? 0), folder);
        const path = drafts[move.taskType === 'testing' ? 0 : 1];
        // A draft names its workspace, which may have moved since.
        if (path !== undefined)
          return { contract: { path }, overrides: { workspace: definingRun(history)?.workspace } };
        const message = 'The first contract has no checks with which to validate the takeover.';
        throw refusal('CHECK_EVIDENCE_MISSING', message, `agentctl takeover ${history.name}`);
      });
  }
}

function refuseChangingFiles(): never {
  const hint = 'Stop whatever edits them, and repeat the command.';
  throw refusal('STALE_RESULT', "The task's files keep changing after they have been checked.", hint);
}
