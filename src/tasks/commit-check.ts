import { historyOf } from '../attempts/history.ts';
import { type TaskHistory, taskStatusOf } from '../attempts/task-state.ts';
import { knownFailuresOf } from '../checks/known-failures.ts';
import { renderContract } from '../contract/draft.ts';
import { isProofOn, type RunPlan } from '../job/plan.ts';
import { transaction } from '../ledger/database.ts';
import { recordDecision } from '../ledger/events.ts';
import { getRun, isLive, type RunRecord } from '../ledger/runs.ts';
import { findTask, type TaskName } from '../ledger/tasks.ts';
import { writeNextContract } from '../project/new-contract.ts';
import { waitForEnd } from '../runs/await.ts';
import { cancelRun } from '../runs/cancel.ts';
import { dispatchFrozen } from '../runs/dispatch.ts';
import { ruleContextOf } from '../runs/earlier-work.ts';
import { freezeRun } from '../runs/freeze.ts';
import { readSealedResult } from '../runs/sealed.ts';
import { loadPlan, observationsOf } from '../runs/stored-run.ts';
import { findSnapshot } from '../snapshot/manifests.ts';
import { type FileState, GIT_HOOKS, type Snapshot } from '../snapshot/snapshot.ts';
import { unique } from '../system/collections.ts';
import { machineError, refusal } from '../system/errors.ts';
import { homePath } from '../system/home.ts';
import { listSome, printable } from '../system/text.ts';
import { pathRules } from '../verdict/path-rules.ts';
import { NO_WORKER } from '../workers/worker.ts';
import { summarizeFailure } from './follow-up.ts';
import { type AcceptWaitOptions, checksBeforeAccepting } from './recheck-before-accept.ts';

/* A commit lacks the user's uncommitted edits, and has what hooks have rewritten. So it may not be what the task's checks saw. */

/** A commit that is checked out in a worktree of its own. */
export interface CheckedOutCommit {
  /** Of the folder in it that is the task's workspace. */
  snapshot: Snapshot;
  parent: string;
  /** The root of the user's work tree. */
  repository: string;
  /** The task's files that it lacks. */
  leftOut: string[];
}

/** Runs the checks on the commit, unless they have passed on just these files. Throws if they fail. */
export async function checkCommit(
  run: RunRecord,
  history: TaskHistory,
  commit: CheckedOutCommit,
  waiting: AcceptWaitOptions,
): Promise<{ checkedBy: string | null; wasCheckedAgain: boolean }> {
  if (run.checkCount === 0) return { checkedBy: null, wasCheckedAgain: false };

  const plan = loadPlan(run.id);
  const passed = [run, ...checksBeforeAccepting(run, history).filter(({ deliverable }) => deliverable)];
  const differences = passed.map(({ id }) => {
    const { after, last } = observationsOf(id).snapshots;
    return unique([...commit.leftOut, ...differingFiles(findSnapshot(after ?? last ?? ''), commit.snapshot, plan)]);
  });
  const same = passed[differences.findIndex(({ length }) => length === 0)];
  if (same !== undefined) return { checkedBy: same.id, wasCheckedAgain: same !== run };

  const why = `The commit does not have these files as they were when the work was checked: ${listSome(differences[0] ?? [])}.`;
  waiting.onMessage?.(`${why} Checking it by itself.`);
  try {
    const started = await dispatchCheck(run, plan, commit);
    const checked = await waitForEnd(started, { waitSeconds: Number.POSITIVE_INFINITY, ...waiting });
    if (isLive(checked))
      throw machineError('CANCELLED', 'The check was stopped. Nothing is committed.', 'Repeat the command.');
    if (!checked.deliverable) throw checkFailure(checked, why);
    return { checkedBy: checked.id, wasCheckedAgain: true };
  } finally {
    await endCommitCheck(run);
  }
}

function differingFiles(checked: Snapshot | undefined, now: Snapshot, plan: RunPlan): string[] {
  if (checked === undefined) return ['all of them, for its snapshot is gone'];
  if (now.prefix !== '') return [`perhaps in files outside ${now.prefix}`];

  const { isAgentctlFile } = pathRules(ruleContextOf(plan), [checked, now]);
  // Of a mode, git keeps only the type and whether the file is executable.
  const asCommitted = (state: FileState | undefined) =>
    state && !state.ignored && `${state.mode & 0o170100} ${state.hash}`;
  return unique([...checked.files.keys(), ...now.files.keys()])
    .filter((file) => (asCommitted(checked.files.get(file)) || '') !== (asCommitted(now.files.get(file)) || ''))
    .filter((file) => !file.startsWith(`${GIT_HOOKS}/`) && !isAgentctlFile(file));
}

/** An accepted task can have no further run, so the check is a task of its own. */
const checkTaskOf = ({ projectKey, id }: RunRecord): TaskName => ({ projectKey, phaseId: 'commit', taskId: id });

async function dispatchCheck(run: RunRecord, plan: RunPlan, { snapshot, parent, repository }: CheckedOutCommit) {
  const { config, contract, sandbox } = plan;
  const name = checkTaskOf(run);
  // The change has been proved. The old code is needed again only to tell which failures are known.
  const proof = isProofOn(plan) && knownFailuresOf(plan).length > 0;
  const fields = {
    ...name,
    taskType: 'validation' as const,
    title: `Check the commit: ${run.title}`,
    worker: NO_WORKER,
    workspace: snapshot.workspace,
    scope: ['**'],
    outOfScope: [],
    checks: contract.checks,
    proof,
    ...(proof && { knownFailures: contract.knownFailures ?? [], changesTests: ['**'] }),
  };
  const written = writeNextContract(homePath('contracts', 'commits'), name, (dispatchId) =>
    renderContract({ ...fields, dispatchId }, 'Run the checks on the commit.\n'),
  );

  decide(name, 'reopened');
  const frozen = freezeRun(written.path, { sandbox: false }, { config });
  const flow = {
    worktreeOf: repository,
    projectChecks: [],
    guards: config.guards,
    ...(proof && { proofBase: parent }),
  };
  const { runId } = await dispatchFrozen({ ...frozen, plan: { ...frozen.plan, flow, ...(sandbox && { sandbox }) } });
  return getRun(runId);
}

/** Also for the check that a killed `accept` has left running. */
export async function endCommitCheck(run: RunRecord): Promise<void> {
  for (const live of historyOf(checkTaskOf(run)).runs.filter(isLive)) await cancelRun(live.id);
  decide(checkTaskOf(run), 'closed');
}

function decide(name: TaskName, kind: 'reopened' | 'closed'): void {
  transaction(() => {
    const task = findTask(name);
    const isClosed = taskStatusOf(historyOf(name)).state === 'closed';
    if (task !== undefined && isClosed !== (kind === 'closed'))
      recordDecision(task, { kind, by: 'accept', note: null, runId: null, startsAfresh: true });
  });
}

function checkFailure(checked: RunRecord, why: string) {
  const result = readSealedResult(checked);
  const failure = printable(summarizeFailure({ ...result, discrepancies: [] }));
  const message = `${why} It does not pass the checks (run ${checked.id}).\n${failure}\nNothing is committed.`;
  if (result.status === 'ERROR')
    return machineError(result.workerError?.code ?? 'INTERNAL', message, 'Mend that, and repeat the command.');

  const hint =
    'If the change needs edits of yours, commit those first (for --pr, push them too), and repeat the command. Or accept it with no commit.';
  return refusal('COMMIT_CHECK_FAILED', message, hint);
}
