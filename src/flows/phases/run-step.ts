import type { Config } from '../../config/schema.ts';
import { exitCodeOf, TESTS_WEAKENED } from '../../evidence/status.ts';
import { isLive, type RunRecord } from '../../ledger/runs.ts';
import { readObservations } from '../../runs/execution/observations.ts';
import { loadPlan, type Overrides, runPath } from '../../runs/plan.ts';
import { withTreeAlone } from '../../runs/queue.ts';
import { readSealedResult, type SealedResult } from '../../runs/sealed.ts';
import { AgentctlError, refusal } from '../../system/errors.ts';
import { listSome } from '../../system/text.ts';
import { concernsAbout } from '../../tasks/accept.ts';
import { accountOf } from '../../tasks/follow-up.ts';
import { recheck } from '../../tasks/recheck.ts';
import { checkResult } from '../../tasks/rules/acceptance.ts';
import { isSpent, standingOf, type TaskHistory } from '../../tasks/rules/standing.ts';
import { foldBack } from '../../workspace/branch.ts';
import { findSnapshot } from '../../workspace/snapshot/manifests.ts';
import type { Driver, FlowObserver } from '../driver.ts';
import { markCompleted, markSetback, markStarted, writing } from './bookkeeping.ts';
import { commitStep, stepCommit } from './commit-step.ts';
import { gitOptions } from './phase.ts';
import type { PhasePlan, Step } from './plan-files.ts';
import { checksOf, isSameCheck, type StepAtHand, termsOf, writeStepContract } from './step-contract.ts';
import { readStepFile } from './step-file.ts';
import { decideOnStep, EXECUTOR, stepHistory, stepOwnership } from './step-task.ts';

export interface Execution {
  config: Config;
  overrides: Overrides;
  driver: Driver;
  observer: FlowObserver;
}

interface Setback {
  status: 'error' | 'blocked';
  reason: string;
  /** Work that passed its checks stays open, to be accepted or committed. Otherwise the step's task is closed. */
  hasPassed?: true;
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
    await foldBackWorkers(plan, history);

    if (!run?.deliverable) {
      const setback = setbackOf(history, justEnded);
      if (setback !== undefined) return setback;

      justEnded = await attempt(hand, history, execution);
      [rechecks, skipHooks] = [0, false];
      continue;
    }

    const result = readSealedResult(run);
    const isAccepted = standingOf(history).state === 'accepted';
    const newChecks = checksOf(hand).filter(
      (check) => !loadPlan(run.id).contract.checks.some((ran) => isSameCheck(check, ran)),
    );

    if (newChecks.length === 0) {
      const concern = isAccepted ? undefined : concernOf(run, result, history);
      if (concern !== undefined) return concern;

      const committing = await commitStep(
        { plan, step, history, run },
        { ...gitOptions(plan.root, config, observer.signal), skipHooks },
      );
      if (committing.outcome === 'committed') return result;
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
    justEnded = await driver.follow(
      (await recheck(run.id, { checks: [...loadPlan(run.id).contract.checks, ...newChecks] })).runId,
    );
    rechecks += 1;
  }
  throw refusal(
    'COMMIT_FAILED',
    "The step's files keep changing after they have been checked.",
    'Find the commit hook or the editor that rewrites them, and repeat the command.',
  );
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

/** Whether a failure ends the step. An outside cause counts only if this command saw it: it may have been mended since. */
function setbackOf(history: TaskHistory, justEnded: SealedResult | undefined): Setback | undefined {
  const error = justEnded?.workerError;
  if (justEnded?.status === 'ERROR' && error && error.code !== 'WORKER_CRASHED') {
    throw new AgentctlError(
      exitCodeOf(justEnded),
      error.code,
      error.message,
      'The step is still pending. Repeat the command to go on.',
    );
  }

  const standing = standingOf(history);
  const last = standing.runs.at(-1);
  if (last?.errorCode === 'NEEDS_INPUT') return { status: 'blocked', reason: readSealedResult(last).summary };
  if (last === undefined || !isSpent(standing, 'implementation')) return undefined;

  const { workerError, status } = readSealedResult(last);
  return {
    status: 'error',
    reason: `After ${standing.used.implementation} attempts: ${workerError?.code ?? status}: ${workerError?.message ?? 'its answer was cut.'}`,
  };
}

/** What `accept` would not let through unasked. A step with nothing to check has already been warned of. */
function concernOf(run: RunRecord, result: SealedResult, history: TaskHistory): Setback | undefined {
  if (run.checkCount > 0) checkResult(run, result, history);

  const concerns = concernsAbout(run, result, history).map(({ code, message }) => `${code}: ${message}`);
  if (concerns.length === 0) return undefined;
  return {
    status: 'blocked',
    hasPassed: true,
    reason: `${concerns.join(' ')} If that is right, say why before you retry: agentctl accept ${run.id} --note "<why>"`,
  };
}

function mixedWork(paths: string[], run: RunRecord): Setback {
  const ways = `Commit them yourself, or take the step back with \`agentctl undo ${run.id}\` and set your edits aside.`;
  return {
    status: 'blocked',
    hasPassed: true,
    reason: `The step changed ${listSome(paths)}, which held your uncommitted edits, so nothing was committed. ${ways}`,
  };
}

/** Newest first, since one run that is repeated for an outside cause may begin on another's commit. */
function foldBackWorkers(plan: PhasePlan, history: TaskHistory): Promise<void> {
  return withTreeAlone(plan.root, async () => {
    for (const { id } of standingOf(history).runs.toReversed()) {
      const { before = '', last = '' } = readObservations(runPath(id)).snapshots;
      const [first, second] = [findSnapshot(before), findSnapshot(last)];
      if (first !== undefined && second !== undefined) await foldBack(first, second);
    }
  });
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
