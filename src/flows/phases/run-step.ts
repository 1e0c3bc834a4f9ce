import { standingOf, type TaskHistory } from '../../attempts/task-state.ts';
import type { Config } from '../../config/schema.ts';
import { TESTS_WEAKENED } from '../../evidence/status.ts';
import { requireIdleTree } from '../../git/require-idle.ts';
import type { Overrides } from '../../job/plan.ts';
import { isLive, type RunRecord } from '../../ledger/runs.ts';
import { loadPlan } from '../../runs/plan.ts';
import { readSealedResult, type SealedResult } from '../../runs/sealed.ts';
import { hasWorkspaceChanged } from '../../runs/staleness.ts';
import { refusal } from '../../system/errors.ts';
import { accountOf } from '../../tasks/follow-up.ts';
import { recheck } from '../../tasks/recheck.ts';
import type { Driver, FlowObserver } from '../runtime/driver.ts';
import { foldBackWorkers } from '../runtime/fold.ts';
import { markCompleted, markSetback, markStarted, writing } from './bookkeeping.ts';
import { commitStep, stepCommit } from './commit-step.ts';
import { gitOptions } from './phase.ts';
import type { PhasePlan, Step } from './plan-files.ts';
import { rewriteDuring } from './rewritten.ts';
import { buriedCommits, concernOf, leftOutWarning, mixedWork, type Setback, setbackOf } from './setbacks.ts';
import { checksOf, isSameCheck, type StepAtHand } from './step-checks.ts';
import { termsOf, writeStepContract } from './step-contract.ts';
import { readStepFile } from './step-file.ts';
import { decideOnStep, EXECUTOR, stepHistory, stepOwnership } from './step-task.ts';

export interface Execution {
  config: Config;
  overrides: Overrides;
  driver: Driver;
  observer: FlowObserver;
}

const MOST_RECHECKS = 4;

/**
 * Takes a pending step to completed, error or blocked, and writes that down. Each move follows from the step's runs and
 * from git, so after a kill it goes on where it was. What no attempt can cure, such as a login, is thrown.
 */
export async function runStep(plan: PhasePlan, step: Step, execution: Execution): Promise<void> {
  const file = readStepFile(plan, step);
  if (file === undefined) {
    const reason = `needs-upstream-decision: phases/${plan.dir}/step${step.step}.md is missing, and nothing else says what this step is.`;
    return writing(plan, () => markSetback(plan, step, 'blocked', reason));
  }

  const hand = { plan, step, file, config: execution.config };
  await reopenIfReset(hand);
  await writing(plan, () => markStarted(plan, step));

  const ending = await work(hand, execution);
  if ('reason' in ending) {
    await writing(plan, () => markSetback(plan, step, ending.status, ending.reason));
    if (!ending.hasPassed) decideOnStep(plan, step, { kind: 'closed', note: ending.reason });
    return;
  }

  const isAccepted = standingOf(stepHistory(plan, step)).state === 'accepted';
  if (!isAccepted) decideOnStep(plan, step, { kind: 'accepted', note: null, runId: ending.runId });
  await writing(plan, () => markCompleted(plan, step, ending.summary));
}

async function work(hand: StepAtHand, execution: Execution): Promise<SealedResult | Setback> {
  const { plan, step } = hand;
  const { driver, observer, config } = execution;
  let justEnded: SealedResult | undefined;
  let skipHooks = false;

  for (let rechecks = 0; rechecks <= MOST_RECHECKS; ) {
    const history = stepHistory(plan, step);
    const run = standingOf(history).runs.findLast(({ taskType }) => taskType === 'implementation');
    if (run !== undefined && isLive(run)) {
      justEnded = await driver.follow(run.id);
      continue;
    }

    await requireIdleTree(plan.root);
    const rewrite = await rewriteDuring(plan, standingOf(history).runs);
    if (rewrite !== undefined) return rewrite;

    const buried = await foldBackWorkers(plan.root, standingOf(history).runs, observer);
    if (buried !== undefined) return buriedCommits(buried);

    if (!run?.deliverable) {
      const setback = setbackOf(history, justEnded);
      if (setback !== undefined) return setback;

      justEnded = await attempt(hand, history, execution);
      rechecks = 0;
      skipHooks = false;
      continue;
    }

    const result = readSealedResult(run);
    const isAccepted = standingOf(history).state === 'accepted';
    const newChecks = checksOf(hand).filter(
      (check) => !loadPlan(run.id).contract.checks.some((ran) => isSameCheck(check, ran)),
    );

    const isOutdated = justEnded === undefined && (await isCheckedOnOtherFiles(hand, history, run));

    if (newChecks.length === 0 && !isOutdated) {
      const concern = isAccepted ? undefined : concernOf(run, result, history);
      if (concern !== undefined) return concern;

      const committing = await commitStep(
        { plan, step, history, run },
        { ...gitOptions(plan.root, config, observer.signal), skipHooks },
      );
      if (committing.outcome === 'committed') {
        for (const warning of leftOutWarning(committing.leftOut)) observer.onWarning?.(warning);
        return result;
      }
      if (committing.outcome === 'mixed') return mixedWork(committing.paths, run);
      // A formatter is content the second time. A hook that rewrites every time has had its say.
      skipHooks = committing.passedHooks && rechecks > 0;
    }

    observer.onNews?.(
      newChecks.length > 0
        ? 'The project has checks that it did not have before. Running those too.'
        : 'The files have changed since they passed. Checking them again.',
    );
    if (isAccepted)
      decideOnStep(plan, step, {
        kind: 'reopened',
        note: 'Its files changed before they were committed.',
        runId: run.id,
      });
    const grown = { checks: [...loadPlan(run.id).contract.checks, ...newChecks], flow: termsOf(hand) };
    justEnded = await driver.follow((await recheck(run.id, { grown })).runId);
    rechecks += 1;
  }
  throw refusal(
    'COMMIT_FAILED',
    "The step's files keep changing after they have been checked.",
    'Find the commit hook or the editor that rewrites them, and repeat the command.',
  );
}

/** For a step that passed before the phase was stopped, and is still to be committed. */
async function isCheckedOnOtherFiles(
  { plan, step }: StepAtHand,
  history: TaskHistory,
  run: RunRecord,
): Promise<boolean> {
  return (await stepCommit({ plan, step, history }, 'code')) === null && hasWorkspaceChanged(run);
}

async function attempt(
  hand: StepAtHand,
  history: TaskHistory,
  { driver, overrides }: Execution,
): Promise<SealedResult> {
  const reopening = history.decisions.findLast(({ kind }) => kind === 'reopened');
  const last = history.runs.findLast(({ status, attemptCounted }) => attemptCounted || status === 'FAILED');
  const result = last && readSealedResult(last);
  const isTelling = result !== undefined && (!result.deliverable || result.warnings[0]?.code === TESTS_WEAKENED);

  const contract = await writeStepContract(hand, {
    lastFailure: isTelling ? accountOf(result) : null,
    note: reopening?.by === EXECUTOR ? null : (reopening?.note ?? null),
  });
  return driver.run(contract, overrides, { flow: termsOf(hand) });
}

/** People reset a step by writing `pending` over its status. Its task is then opened again, on the record. */
async function reopenIfReset({ plan, step }: StepAtHand): Promise<void> {
  const history = stepHistory(plan, step);
  const { state } = standingOf(history);
  if (state !== 'accepted' && state !== 'closed') return;

  const isStillToCommit =
    state === 'accepted' &&
    (await stepCommit({ plan, step, history }, 'bookkeeping')) === null &&
    ((await stepCommit({ plan, step, history }, 'code')) !== null || (await stepOwnership(plan, step)).own.length > 0);
  if (!isStillToCommit) decideOnStep(plan, step, { kind: 'reopened', note: 'The step was set back to pending.' });
}
