import { type TaskHistory, taskStatusOf } from '../../attempts/task-state.ts';
import type { Config } from '../../config/config.ts';
import { holdsOf } from '../../evidence/status.ts';
import { requireIdleTree } from '../../git/operation.ts';
import type { Overrides } from '../../job/plan.ts';
import { getRun, type RunRecord } from '../../ledger/runs.ts';
import { readSealedResult, type SealedResult } from '../../runs/sealed.ts';
import { hasWorkspaceChanged } from '../../runs/staleness.ts';
import { loadPlan } from '../../runs/stored-run.ts';
import { refusal } from '../../system/errors.ts';
import { isInHome } from '../../system/home.ts';
import { summarizeFailure } from '../../tasks/follow-up.ts';
import { type NextRun, runAttempts } from '../runtime/attempt-loop.ts';
import { uncommitWorkers } from '../runtime/commit.ts';
import { type FlowObserver, RunDriver, reportWarnings } from '../runtime/driver.ts';
import { UsersWorkLost } from '../runtime/users-work.ts';
import { commitStep, findStepCommit } from './commit-step.ts';
import { noteOnHolds } from './holds.ts';
import { stepOwnership } from './ownership.ts';
import { gitOptions } from './phase.ts';
import type { PhasePlan, Step } from './plan-files.ts';
import { rewriteDuring } from './rewritten-history.ts';
import { checksOfStep, flowSettingsOf, isSameCheck, type StepContext, writeStepContract } from './step-contract.ts';
import { readStepFile } from './step-file.ts';
import { leftOutWarning, needsNoteStop, type StepStop, stopAfterAttempt, usersEditsStop } from './step-stops.ts';
import { decideOnStep, stepHistory } from './step-task.ts';
import {
  blockAfterCheckpoint,
  localTimestamp,
  markCompleted,
  markStarted,
  markStopped,
  writeBetweenRuns,
} from './update-index.ts';
import { isPhaseWorktree } from './worktree/record.ts';
import { makeScaffoldsPlain } from './worktree/scaffolded.ts';

export interface PhaseSettings {
  config: Config;
  overrides: Overrides;
  /** Whether held work blocks its step. Otherwise it is committed, and listed at the end. */
  isStrict: boolean;
  budgetReached(): string | null;
  observer: FlowObserver;
}

const MOST_RECHECKS = 5;

/**
 * Takes a pending step to completed, error or blocked, and writes that down. What comes next follows from the step's runs
 * and from git, so after a kill it goes on where it was. An outside cause, such as a login, is thrown.
 */
export async function runStep(plan: PhasePlan, listed: Step, settings: PhaseSettings): Promise<void> {
  const step = { started_at: localTimestamp(), ...listed };
  const file = readStepFile(plan, step);
  if (file === undefined) {
    const reason = `needs-upstream-decision: phases/${plan.dir}/step${step.step}.md is missing, and nothing else says what this step is.`;
    return writeBetweenRuns(plan, () => markStopped(plan, step, 'blocked', reason));
  }

  const context = { plan, step, file, config: settings.config };
  reopenIfMoved(context);
  await reopenIfReset(context);
  await writeBetweenRuns(plan, () => markStarted(plan, step));

  const ending = await workOnStep(context, settings);
  if ('reason' in ending) {
    await writeBetweenRuns(plan, () => markStopped(plan, step, ending.status, ending.reason));
    if (!ending.keepsTaskOpen) decideOnStep(plan, step, { kind: 'closed', note: ending.reason });
    return;
  }

  const isAccepted = taskStatusOf(stepHistory(plan, step)).state === 'accepted';
  if (!isAccepted) decideOnStep(plan, step, { kind: 'accepted', note: noteOnHolds(plan, step), runId: ending.runId });
  await writeBetweenRuns(plan, () => {
    blockAfterCheckpoint(plan, step);
    markCompleted(plan, step, ending.summary);
  });
}

type StepEnd = SealedResult | StepStop;

async function workOnStep(context: StepContext, settings: PhaseSettings): Promise<StepEnd> {
  const { plan, step } = context;
  const { observer, config, budgetReached } = settings;
  const implementations = (history: TaskHistory) =>
    taskStatusOf(history).runs.filter(({ taskType }) => taskType === 'implementation');
  // What git ignores, and what an earlier step's checks wrote, is nobody's work.
  const usersFilesAmong = async () => (await stepOwnership(plan, step)).mixed;
  let skipHooks = false;

  return runAttempts<StepEnd>(new RunDriver(observer, { budgetReached, usersFilesAmong }), {
    runs: () => implementations(stepHistory(plan, step)),
    async next({ last, rechecks }) {
      const stop = await uncommitStep(context, observer);
      if (stop !== undefined) return { end: stop };

      const history = stepHistory(plan, step);
      if (isPhaseWorktree(plan.root))
        reportWarnings(observer, await makeScaffoldsPlain(plan.root, implementations(history)));
      const run = implementations(history).at(-1);
      if (!run?.deliverable) {
        skipHooks = false;
        return nextAttempt(context, history, last, settings.overrides);
      }

      const result = readSealedResult(run);
      const isAccepted = taskStatusOf(history).state === 'accepted';
      const { checks } = loadPlan(run.id).contract;
      const newChecks = checksOfStep(context).filter((check) => !checks.some((ran) => isSameCheck(check, ran)));
      // The step may have passed before the phase was stopped, and still be waiting for its commit.
      const isResumed = last === undefined && (await findStepCommit({ plan, step, history }, 'code')) === null;
      const isOutdated = isResumed && (await hasWorkspaceChanged(run));

      if (newChecks.length === 0 && !isOutdated) {
        const concern = isAccepted ? undefined : needsNoteStop(run, result, history, settings.isStrict);
        if (concern !== undefined) return { end: concern };

        const git = { ...gitOptions(plan.root, config, observer.signal), skipHooks };
        const commit = await commitStep({ plan, step, history, run }, git);
        if (commit.outcome === 'mixed') return { end: usersEditsStop(commit.paths, run.id) };
        if (commit.outcome === 'committed') {
          reportWarnings(observer, leftOutWarning(commit.leftOut));
          return { end: result };
        }
        // A formatter changes nothing the second time. A hook that rewrites the files every time is skipped after that.
        skipHooks = commit.passedHooks && rechecks > 0;
      }

      observer.onMessage?.(
        newChecks.length > 0
          ? 'The project has checks that it did not have before. Running those too.'
          : 'The files have changed since they passed. Checking them again.',
      );
      const note = 'Its files changed before they were committed.';
      if (isAccepted) decideOnStep(plan, step, { kind: 'reopened', note, runId: run.id });
      return {
        kind: 'recheck',
        run,
        options: { grown: { checks: [...checks, ...newChecks], flow: flowSettingsOf(context) } },
        stopRules: { cap: { used: rechecks, most: MOST_RECHECKS }, onStop: refuseChangingFiles },
      };
    },
  }).catch(async (error) => {
    if (!(error instanceof UsersWorkLost)) throw error;
    const stop = (await uncommitStep(context, observer)) ?? usersEditsStop(error.paths, error.runId);
    const { workerError } = readSealedResult(getRun(error.runId));
    return workerError?.code === 'NEEDS_INPUT' ? { ...stop, reason: `${stop.reason} ${workerError.message}` } : stop;
  });
}

/** Turns what the step's workers committed back into edits, or says why that cannot be done. */
async function uncommitStep({ plan, step }: StepContext, observer: FlowObserver): Promise<StepStop | undefined> {
  const { runs } = taskStatusOf(stepHistory(plan, step));
  await requireIdleTree(plan.root);
  const rewrite = await rewriteDuring(plan, runs);
  if (rewrite !== undefined) return rewrite;

  const buried = await uncommitWorkers(plan.root, runs, observer);
  if (buried === undefined) return undefined;

  const reason = `Run ${buried} made commits that nobody has checked, and they now lie under another. Look at what they hold, and drop or keep them.`;
  return { status: 'blocked', reason };
}

function refuseChangingFiles(): never {
  const hint = 'Find the commit hook or the editor that rewrites them, and repeat the command.';
  throw refusal('COMMIT_FAILED', "The step's files keep changing after they have been checked.", hint);
}

function nextAttempt(
  context: StepContext,
  history: TaskHistory,
  last: SealedResult | undefined,
  overrides: Overrides,
): NextRun<StepEnd> {
  const { runs, used, maxAttempts } = taskStatusOf(history);
  const previous = last === undefined ? runs.at(-1) : getRun(last.runId);

  return {
    kind: 'attempt',
    stopRules: previous && {
      previous,
      cap: { used: used.implementation, most: maxAttempts },
      onStop: (why) => stopAfterAttempt(why, readSealedResult(previous), used.implementation, context.plan.dir),
    },
    async write() {
      const judged = history.runs.findLast(({ status, attemptCounted }) => attemptCounted || status === 'FAILED');
      const result = judged && readSealedResult(judged);
      const hasFailed = result !== undefined && (!result.deliverable || holdsOf(result).length > 0);

      const contract = await writeStepContract(context, hasFailed ? summarizeFailure(result) : null);
      // The user may switch to a branch with another configuration while the phase runs in its worktree.
      const frozen = isPhaseWorktree(context.plan.root) && { config: context.config };
      return { contract, overrides, options: { flow: flowSettingsOf(context), ...frozen } };
    },
  };
}

/** The runs that a step had before the phase moved in or out of a worktree say nothing about the files here. */
function reopenIfMoved({ plan, step }: StepContext): void {
  const hasMoved = ({ workspace }: RunRecord) => workspace !== plan.root && isInHome(workspace) !== isInHome(plan.root);
  if (taskStatusOf(stepHistory(plan, step)).runs.some(hasMoved))
    decideOnStep(plan, step, { kind: 'reopened', note: 'The phase goes on in another work tree.' });
}

/** People reset a step by writing `pending` over its status. Its task is then opened again, on the record. */
async function reopenIfReset({ plan, step }: StepContext): Promise<void> {
  const history = stepHistory(plan, step);
  const { state } = taskStatusOf(history);
  if (state !== 'accepted' && state !== 'closed') return;

  const isStillToCommit =
    state === 'accepted' &&
    (await findStepCommit({ plan, step, history }, 'bookkeeping')) === null &&
    ((await findStepCommit({ plan, step, history }, 'code')) !== null ||
      (await stepOwnership(plan, step)).own.length > 0);
  if (!isStillToCommit) decideOnStep(plan, step, { kind: 'reopened', note: 'The step was set back to pending.' });
}
