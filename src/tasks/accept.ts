import { refuseIfClosedOrHalted } from '../attempts/admission.ts';
import { isSameHistory, loadHistory } from '../attempts/history.ts';
import { goalNamesOf } from '../attempts/races.ts';
import type { TaskHistory } from '../attempts/task-state.ts';
import type { Result } from '../evidence/result.ts';
import { remedyFor } from '../evidence/status.ts';
import { locate } from '../git/locate.ts';
import { hasOwnWorktree, isCombinedCheck, usersWorkspace } from '../job/plan.ts';
import { transaction } from '../ledger/database.ts';
import { recordDecision } from '../ledger/events.ts';
import { getRun, type RunRecord } from '../ledger/runs.ts';
import { getTask } from '../ledger/tasks.ts';
import { recoverAbandonedRuns } from '../runs/abandoned.ts';
import { findRun, requireWorkspace } from '../runs/find.ts';
import { refuseIfNested } from '../runs/nesting.ts';
import { runWithTheWork } from '../runs/run-of-task.ts';
import { assertIntact, checkSealedContract, readSealedResult } from '../runs/sealed.ts';
import { acceptSettingsAmong } from '../runs/settings/accept.ts';
import { loadPlan } from '../runs/stored-run.ts';
import { pathsOf } from '../snapshot/snapshot.ts';
import { currentUser } from '../system/home.ts';
import { shellWord } from '../system/text.ts';
import { applyToWorkspace, awaitsOnlyTheRecord, lockWorkspace, refuseWhileWorkerIsThere } from './accept-worktree.ts';
import { type Acknowledgement, checkAcknowledged, checkResult, checkStillCurrent } from './acceptance-rules.ts';
import { prepareCommit } from './commit.ts';
import {
  type CommitOptions,
  type CommitTarget,
  commitFlagsOf,
  findCommitTarget,
  wantsCommit,
  wantsNewBranch,
} from './commit-target.ts';
import { concernsAbout } from './concerns.ts';
import { workLeftBy } from './current-work.ts';
import { type Delivery, deliveryOf } from './delivery.ts';
import { driftSince } from './drift.ts';
import { unreadNotesWarning } from './notes.ts';
import { closeRivals } from './race.ts';
import {
  type AcceptWaitOptions,
  checkAgainIfChanged,
  checksBeforeAccepting,
  waitForChecksUnderWay,
} from './recheck-before-accept.ts';
import { describeRelease, releaseOf } from './release-hold.ts';
import { tickAccepted } from './tick.ts';
import { endWorktree } from './worktree.ts';

export interface AcceptOptions extends CommitOptions {
  note?: string | undefined;
  /** Who reviewed the diff. By default, the user. */
  by?: string | undefined;
  /** No person has looked, so settings that the task changed are not accepted with it. */
  isUnattended?: boolean;
}

/**
 * Records that the lead has reviewed the diff, and closes the task. Refuses work that is not checked as it is now.
 * The change of a worktree is merged into the user's workspace, unless it is to go on a new branch.
 */
export async function acceptRun(
  name: string,
  options: AcceptOptions = {},
  waiting: AcceptWaitOptions = {},
): Promise<Delivery> {
  refuseIfNested('accept work');
  const run = behindCombinedCheck(await findRun(name, runWithTheWork));
  await recoverAbandonedRuns();
  if (!wantsCommit(options)) return acceptAndCommit(run, options, undefined, waiting);

  const workspace = usersWorkspace(loadPlan(run.id));
  requireWorkspace({ ...run, workspace });
  // Each commit is made on the one before it.
  const lock = await lockWorkspace('commit', run, locate(workspace).tree, waiting);
  try {
    const target = await findCommitTarget(workspace, options, waiting.signal);
    if (!wantsNewBranch(options) && !waiting.joinsQueue) refuseWhileWorkerIsThere(target.git.cwd);
    return await acceptAndCommit(run, options, target, waiting);
  } finally {
    lock.release();
  }
}

async function acceptAndCommit(
  found: RunRecord,
  options: AcceptOptions,
  target: CommitTarget | undefined,
  waiting: AcceptWaitOptions,
): Promise<Delivery> {
  const note = options.note?.trim() || null;
  await waitForChecksUnderWay(found, waiting);

  // It may have been sealed since it was found.
  const run = getRun(found.id);
  const result = readSealedResult(run);
  assertIntact(run, [checkSealedContract(run)]);

  const checkAndReadHistory = async () => {
    const history = loadHistory(run.taskRef);
    if (!isAcceptedThrough(run, history) && !awaitsOnlyTheRecord(run, history))
      await checkAcceptable(run, result, history, { note, flags: target ? commitFlagsOf(options) : '' });
    return history;
  };

  let history = await checkAndReadHistory();
  const plan = loadPlan(run.id);
  const isDue = !isAcceptedThrough(run, history);
  const isToApply = hasOwnWorktree(plan) && !wantsNewBranch(options);
  if (isDue && (target !== undefined || !isToApply) && !awaitsOnlyTheRecord(run, history))
    await checkAgainIfChanged(run, waiting);

  const prepared = target && (await prepareCommit(run, options, target, waiting));
  if (isDue && isToApply) {
    const applying = { isUnattended: options.isUnattended, checkAcceptable: checkAndReadHistory };
    await applyToWorkspace(run, plan, applying, waiting);
  } else if (prepared !== undefined) {
    // Hooks and checks can take long.
    history = await checkAndReadHistory();
  }
  const placing = (await prepared?.place()) ?? [];

  // Comparing the workspace takes too long for a transaction, so this is repeated if the task changes meanwhile.
  while (!isAcceptedThrough(run, history)) {
    const seen = history;
    if (isSameHistory(seen, loadHistory(run.taskRef)) && !options.isUnattended)
      await acceptSettingsAmong(run.workspace, pathsOf(workLeftBy(run, seen)?.changes ?? []));

    const why = note ?? describeRelease(releaseOf(run, result, seen));
    transaction(() => {
      if (!isSameHistory(seen, loadHistory(run.taskRef))) return;
      recordDecision(getTask(run.taskRef), {
        kind: 'accepted',
        by: options.by ?? currentUser(),
        note: why,
        runId: run.id,
      });
    });
    await waitForChecksUnderWay(run, waiting);
    history = await checkAndReadHistory();
  }

  // The report reads old contents from the worktree's repository.
  const delivery = await reportRun(run.id);
  const warnings = [...delivery.warnings, ...(await endWorktree(run.taskRef)), ...(await closeRivals(run.taskRef))];
  warnings.push(...unreadNotesWarning(run.taskRef), ...placing, ...(await tickAccepted(run, history, waiting)));

  const published = await prepared?.publish(delivery).catch((error) => {
    // A repeat has no worktree left to tell of.
    for (const { code, message } of warnings) waiting.onMessage?.(`warning ${code}: ${message}`);
    throw error;
  });
  return { ...delivery, ...published, warnings };
}

/** A combined check stands for the run that was to be accepted. */
function behindCombinedCheck(run: RunRecord): RunRecord {
  const plan = run.purpose === 'recheck' ? loadPlan(run.id) : undefined;
  return plan?.recheck && isCombinedCheck(plan)
    ? getRun(plan.recheck.beforeAccepting?.runId ?? plan.recheck.runId)
    : run;
}

/** The delivery report of a run's task, as the run left it. Closes nothing. */
export async function reportRun(name: string): Promise<Delivery> {
  const run = await findRun(name, runWithTheWork);
  const result = readSealedResult(run);
  const history = loadHistory(run.taskRef);
  return deliveryOf(run, result, history, concernsAbout(run, result, history));
}

/** Somebody who typed a goal goes on by its name. Undefined for a task that began with a contract. */
function wayOnWithGoal(run: RunRecord, { next }: Result): string | undefined {
  const task = goalNamesOf(getTask(run.taskRef))?.task;
  if (task === undefined) return undefined;
  if (remedyFor(run.errorCode) !== undefined)
    return `Mend the cause, and then: agentctl run --resume ${shellWord(task)}`;

  const note = next.action === 'answer' ? 'your answer' : 'what to try';
  return `Have the worker go on: agentctl continue ${shellWord(task)} "<${note}>"`;
}

/** Throws the first reason why the run cannot be accepted with this note. */
async function checkAcceptable(run: RunRecord, result: Result, history: TaskHistory, given: Acknowledgement) {
  refuseIfClosedOrHalted(history);
  checkResult(run, result, history, wayOnWithGoal(run, result));
  const again = checksBeforeAccepting(run, history).at(-1);
  if (again?.deliverable) checkResult(again, readSealedResult(again), history);
  checkStillCurrent(run, history, await driftSince(run, history));
  checkAcknowledged(run, concernsAbout(run, result, history), given);
}

function isAcceptedThrough(run: RunRecord, { decisions }: TaskHistory): boolean {
  return decisions.at(-1)?.kind === 'accepted' && decisions.at(-1)?.runId === run.id;
}
