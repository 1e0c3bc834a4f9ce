import fs from 'node:fs';
import { historyOf, loadHistory } from '../../attempts/history.ts';
import { isCapReached, isWorkspaceRun, needsDecision, taskStatusOf } from '../../attempts/task-state.ts';
import { loadConfig } from '../../config/load.ts';
import { configFoldersOf } from '../../git/locate.ts';
import { type RunPlan, usersWorkspace } from '../../job/plan.ts';
import { transaction } from '../../ledger/database.ts';
import { recordDecision } from '../../ledger/events.ts';
import { goalRecordOf, updateGoalOptions } from '../../ledger/goals.ts';
import { type NoteEvent, noteEventsOf, recordFollowUpShown, wasFollowUpShown } from '../../ledger/notes.ts';
import { isLive, lastSequence, type RunRecord } from '../../ledger/runs.ts';
import type { TaskRecord } from '../../ledger/tasks.ts';
import { findTaskNamed } from '../../runs/find-task.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { addTaskNote, cleanNote } from '../../runs/notes/notes.ts';
import { runToRetry } from '../../runs/run-of-task.ts';
import { readSealedResult } from '../../runs/sealed.ts';
import { loadPlan } from '../../runs/stored-run.ts';
import { taskWorktree } from '../../runs/worktree/choose.ts';
import { readState } from '../../runs/worktree/state.ts';
import { pick } from '../../system/collections.ts';
import { refusal, usageError } from '../../system/errors.ts';
import { currentUser, homePath } from '../../system/home.ts';
import { shellWord } from '../../system/text.ts';
import { wantsCommit } from '../../tasks/commit-target.ts';
import { type FollowUpFields, summarizeFailure } from '../../tasks/follow-up.ts';
import { draftRetry } from '../../tasks/retry.ts';
import { flowContractsFolder } from '../runtime/contracts.ts';
import { type Detached, detach } from '../runtime/detach.ts';
import type { FlowObserver } from '../runtime/driver.ts';
import { withLock } from '../runtime/lock.ts';
import { lockForSolving } from '../runtime/task-locks.ts';
import { agentNamed, requireInstalled, reviewerAndLead } from '../runtime/workers.ts';
import { runToContinue } from './continue-rules.ts';
import { type Solved, type SolveOptions, solve } from './solve.ts';

export interface ContinueOptions extends SolveOptions {
  by?: string | undefined;
}

export interface ContinuedInBackground extends Detached {
  task: string;
  runId: string;
}

/** Gives a task a person's follow-up, in the same checkout and conversation, and sees it through as `solve` does. */
export async function continueTask(
  folder: string,
  name: string,
  note: string,
  options: ContinueOptions,
  observer: FlowObserver = {},
): Promise<Solved> {
  const { task, contract, followUp } = await prepare(folder, name, note, options, { isDetached: false, observer });
  const solved = await solve(contract, withGoalOptions(task, options), observer);
  recordFollowUpShown(task, followUp);
  return solved;
}

/** Like `continueTask`, but returns once the run has started. */
export async function continueInBackground(
  folder: string,
  name: string,
  note: string,
  options: ContinueOptions = {},
): Promise<ContinuedInBackground> {
  const { task, contract, runs } = await prepare(folder, name, note, options, { isDetached: true });
  const history = loadHistory(task.ref);
  if (hasPassed(runs)) {
    const hint = `See how it went: agentctl task show ${shellWord(history.name)}`;
    throw refusal('WRONG_STATE', `Run ${runs.at(-1)?.id} has carried out this follow-up already.`, hint);
  }

  const { overrides = {}, reviewer, lead, maxCost, maxTokens, accept } = withGoalOptions(task, options);
  const { worker, model, timeoutSeconds: timeout } = overrides;
  const flags = Object.entries({
    worker,
    model,
    timeout,
    reviewer,
    lead,
    'max-cost': maxCost,
    'max-tokens': maxTokens,
  });
  const args = flags.flatMap(([flag, value]) => (value === undefined ? [] : `--${flag}=${value}`));
  if (accept === false) args.push('--no-accept');

  const since = runs.find(isLive)?.sequence ?? lastSequence() + 1;
  const started = () => loadHistory(task.ref).runs.find(({ sequence }) => sequence >= since);
  const log = homePath('goals', `${task.ref}.log`);
  const detached = await detach(['solve', contract, ...args], log, () => started() !== undefined);
  return { task: history.name, runId: started()?.id ?? '', ...detached };
}

/** Keeps the note, and then writes its contract. Each step follows from the ledger, so a repeated command adds nothing. */
async function prepare(
  folder: string,
  name: string,
  note: string,
  options: ContinueOptions,
  { isDetached, observer }: { isDetached: boolean; observer?: FlowObserver },
) {
  refuseIfNested('continue a task');
  const text = cleanNote(note);
  if (text === '') throw usageError('USAGE', 'The note is empty.', 'Say what the worker is to do next.');

  const task = await findTaskNamed(folder, name);
  const history = loadHistory(task.ref);
  const lastFollowUp = () => noteEventsOf(task).findLast(({ kind }) => kind === 'follow-up');
  const earlier = lastFollowUp();
  const isRepeat = earlier?.text === text && !isSaidAnew(task, earlier, isDetached);
  const base = runToContinue(history);
  const plan = loadPlan(base.id);
  const fields = fieldsFor(base, plan, options);

  const by = options.by ?? currentUser();
  if (!isRepeat) addTaskNote(task, { kind: 'follow-up', text, by, isForValidation: base.taskType === 'validation' });
  const followUp = lastFollowUp();
  if (followUp === undefined) throw new Error(`The follow-up for ${history.name} was not kept.`);

  const busy = () =>
    refusal(
      'TASK_BUSY',
      `The task ${history.name} is still being worked on. Your note is kept, and its next worker is told.`,
      `To make sure of one, repeat this command when it has ended: agentctl await ${shellWord(history.name)}`,
    );
  return withLock(lockForSolving(task, busy), async () => {
    const runs = runsFor(task, followUp);
    const begun = runs.findLast(
      (run) => run.purpose === 'work' && run.taskType === base.taskType && fs.existsSync(run.contractPath),
    );
    if (begun !== undefined) {
      observer?.onMessage?.(`Run ${begun.id} was given this follow-up. Going on from there.`);
      return { task, followUp, runs, contract: begun.contractPath };
    }
    if (historyOf(task).runs.some(isLive)) throw busy();

    if (openCycleIfNeeded(task, base, followUp)) observer?.onMessage?.('A new cycle begins, with fresh attempts.');
    const failed = runToRetry(history);
    const failure = failed?.deliverable === false ? summarizeFailure(readSealedResult(failed)) : undefined;
    const { path } = await draftRetry(base.id, { fields, failure, folder: flowContractsFolder(task.projectKey) });
    return { task, followUp, runs: [], contract: path };
  });
}

/** The runs of the task's current cycle that were dispatched after the follow-up. */
function runsFor(task: TaskRecord, { afterSequence }: NoteEvent): RunRecord[] {
  return taskStatusOf(historyOf(task)).runs.filter(({ sequence }) => sequence > afterSequence);
}

function hasPassed(runs: RunRecord[]): boolean {
  return !runs.some(isLive) && runs.findLast(isWorkspaceRun)?.deliverable === true;
}

/** The same words are a new follow-up once the person has seen that the first one can go no further, as with "try again". */
function isSaidAnew(task: TaskRecord, earlier: NoteEvent, isDetached: boolean): boolean {
  const runs = runsFor(task, earlier);
  const last = runs.at(-1);
  if (last === undefined || isLive(last)) return false;

  if (hasPassed(runs) && readState(taskWorktree(task)).outdated !== null) return true;

  const status = taskStatusOf(historyOf(task));
  const isSpent = !hasPassed(runs) && isCapReached(status, 'implementation');
  const hasStopped = status.state === 'accepted' || needsDecision(last) || isSpent;
  return hasStopped && (isDetached || wasFollowUpShown(task, earlier));
}

/** Work that has passed, or has spent its attempts, goes on with fresh ones. Says whether it opened a cycle. */
function openCycleIfNeeded(task: TaskRecord, { taskType }: RunRecord, { by, text }: NoteEvent): boolean {
  return transaction(() => {
    const status = taskStatusOf(historyOf(task));
    const isDue =
      status.state !== 'open' || isCapReached(status, taskType) || status.runs.some(({ deliverable }) => deliverable);
    const sameWork = status.state !== 'accepted' && { keepsFirstContract: true as const };
    if (isDue) recordDecision(task, { kind: 'reopened', by, note: text, runId: null, ...sameWork });
    return isDue;
  });
}

/** The worker is the last one unless another is named, and only that one knows the model and the conversation. */
function fieldsFor(base: RunRecord, plan: RunPlan, { overrides = {}, ...others }: SolveOptions): FollowUpFields {
  const workspace = usersWorkspace(plan);
  const { config } = loadConfig(configFoldersOf(workspace));
  const message = 'The worker none starts no agent, so it cannot read a note.';
  const agent = agentNamed(config, overrides.worker ?? base.worker, message, 'Name one with --worker.');
  requireInstalled(config, agent, workspace);
  const { reviewer, lead } = goalRecordOf(base.taskRef)?.options ?? {};
  reviewerAndLead(config, workspace, { reviewer: others.reviewer ?? reviewer, lead: others.lead ?? lead });

  const worker = agent.name;
  const { model, timeoutSeconds } = overrides;
  const ownRuns = historyOf(base).runs.filter((run) => run.purpose === 'work' && run.taskType === base.taskType);
  const lastSession = ownRuns.findLast(({ sessionId }) => sessionId !== null);
  const resumes = lastSession?.worker === worker && base.taskType !== 'validation';
  return {
    worker,
    ...((model !== undefined || worker !== base.worker) && { model: model ?? null }),
    ...(timeoutSeconds !== undefined && { timeoutSeconds }),
    sessionId: resumes ? lastSession.sessionId : null,
    sessionReason: resumes ? 'A person follows up on the task.' : null,
  };
}

/**
 * A task from `agentctl run` keeps its reviewer, lead and budget, and remembers new ones for `run --resume`. That
 * reviewer does not accept the work if a commit or a choice among rivals is still to follow.
 */
function withGoalOptions(task: TaskRecord, options: SolveOptions): SolveOptions {
  const goal = goalRecordOf(task.ref);
  if (goal === undefined) return options;

  const kept = ['reviewer', 'lead', 'maxCost', 'maxTokens'] as const;
  const goalOptions = updateGoalOptions(task, pick(options, ...kept));
  const isLeftToPerson = options.reviewer === undefined && (goal.isRace || wantsCommit(goalOptions));
  return { ...options, ...pick(goalOptions, ...kept), ...(isLeftToPerson && { accept: false }) };
}
