import { loadHistory } from '../attempts/history.ts';
import { isPersonsCheck, isWorkspaceRun } from '../attempts/task-state.ts';
import { chooseWorker } from '../config/choose-worker.ts';
import type { Check } from '../contract/contract.ts';
import { pathMatcher } from '../contract/scope.ts';
import { normalizeWorkspacePath } from '../contract/workspace-path.ts';
import type { Allowance } from '../evidence/result.ts';
import { type BeforeAccepting, type FlowSettings, type RunPlan, usersWorkspace } from '../job/plan.ts';
import { getRun, type RunRecord } from '../ledger/runs.ts';
import { type Dispatched, dispatchFrozen } from '../runs/dispatch.ts';
import { earlierWorkOf } from '../runs/earlier-work.ts';
import { findRun, requireWorkspace } from '../runs/find.ts';
import { runWithTheWork } from '../runs/run-of-task.ts';
import { assertEnded } from '../runs/sealed.ts';
import { acceptSettingsAmong } from '../runs/settings/accept.ts';
import { frozenContractOf, loadPlan, observationsOf, repeatCommand } from '../runs/stored-run.ts';
import { pathsOf } from '../snapshot/snapshot.ts';
import { unique } from '../system/collections.ts';
import { refusal, usageError, warningsFrom } from '../system/errors.ts';
import { currentUser } from '../system/home.ts';
import { newId } from '../system/id.ts';
import { listSome } from '../system/text.ts';
import { NO_WORKER } from '../workers/worker.ts';

export interface RecheckOptions {
  /** Violations to allow: files, folders or globs from the workspace root. */
  allow?: string[] | undefined;
  reason?: string | undefined;
  by?: string | undefined;
  /** For a flow whose checks have grown since the run: all of them, and its current settings. */
  grown?: { checks: Check[]; flow: FlowSettings } | undefined;
  beforeAccepting?: BeforeAccepting;
  /** For a person's takeover: who has mended the code, and the checks that they add. */
  byHand?: { by: string; checks: Check[] };
  /** For a combined check: its own worktree, and the contract as it applies there. */
  elsewhere?: Pick<RunPlan, 'workspace' | 'tree' | 'contract'>;
}

/** Judges the workspace again by a run's frozen contract. It is a run of its own, with no worker and no attempt used. */
export async function recheck(name: string, options: RecheckOptions = {}): Promise<Dispatched> {
  const named = await findRun(name, runWithTheWork);
  assertEnded(named);
  const { byHand, beforeAccepting } = options;
  const run = runThatMadeWork(named);
  const original = loadPlan(run.id);

  if (!isWorkspaceRun(run)) {
    const hint = repeatCommand(original);
    throw refusal('RECHECK_NOT_POSSIBLE', `A ${run.taskType} is a worker's reading, which no check can renew.`, hint);
  }

  // A worktree that is gone is made again, with the task's work.
  requireWorkspace({ ...run, workspace: usersWorkspace(original) });
  const { workerFailure, answer } = observationsOf(run.id);
  const isUnfinished = byHand === undefined && run.worker !== NO_WORKER && (workerFailure !== null || answer === null);
  if (isUnfinished && run.checkCount === 0) {
    const message = `The worker of run ${run.id} never finished, and its contract has no checks to judge by.`;
    throw refusal('RECHECK_NOT_POSSIBLE', message, `agentctl retry ${run.id} --dispatch`);
  }

  const allowances = allowancesFor(run, options);
  const unfinished = `The worker never finished (${run.errorCode}). Only the checks speak for this work.`;
  const checks = [...(options.grown?.checks ?? original.contract.checks), ...(byHand?.checks ?? [])];
  const warnings = original.contract.warnings.filter(({ code }) => code !== 'NO_CHECKS' || checks.length === 0);
  const plan: RunPlan = {
    ...original,
    runId: newId(),
    contract: { ...original.contract, checks, warnings },
    flow: options.grown?.flow ?? original.flow,
    ...options.elsewhere,
    worker: chooseWorker(original.config, { worker: NO_WORKER, model: null }),
    sessionId: null,
    purpose: 'recheck',
    recheck: { runId: run.id, allowances, beforeAccepting, editedBy: byHand?.by },
    warnings: [...warningsFrom({ WORKER_UNFINISHED: isUnfinished && unfinished }), ...warnings],
  };
  await acceptSettingsAmong(run.workspace, pathsOf(allowances));
  return dispatchFrozen({ plan, contractBytes: frozenContractOf(original) });
}

/** The worker's run behind a recheck, or the check of a person who has taken over from that worker. */
function runThatMadeWork(run: RunRecord): RunRecord {
  const { recheck } = loadPlan(run.id);
  return recheck === null || isPersonsCheck(run) ? run : runThatMadeWork(getRun(recheck.runId));
}

function allowancesFor(run: RunRecord, { allow = [], reason = '', by }: RecheckOptions): Allowance[] {
  if (allow.length === 0) return [];
  if (reason.trim() === '') {
    const hint = 'Add --reason "<why this change may stay>".';
    throw usageError('USAGE', 'An allowance needs a reason for the record.', hint);
  }

  const open = pathsOf(earlierWorkOf(loadHistory(run.taskRef), run.workspace).violations);
  const paths = allow.flatMap((entry) => {
    const matches = open.filter((file) => file === entry || pathMatcher([normalizeWorkspacePath(entry)])(file));
    if (matches.length > 0) return matches;

    const hint =
      open.length === 0 ? 'The task has none: leave out --allow.' : `Those that stand are: ${listSome(open)}.`;
    throw usageError('USAGE', `No violation stands against "${entry}".`, hint);
  });
  return unique(paths).map((path) => ({ path, reason: reason.trim(), by: by ?? currentUser() }));
}
