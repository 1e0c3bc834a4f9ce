import { loadHistory } from '../attempts/history.ts';
import type { Check } from '../contract/contract.ts';
import { isHoldCode } from '../evidence/status.ts';
import { recordRemark } from '../ledger/events.ts';
import { getRun, isLive, type RunRecord } from '../ledger/runs.ts';
import { getTask } from '../ledger/tasks.ts';
import { recoverAbandonedRuns } from '../runs/abandoned.ts';
import { cancelRun } from '../runs/cancel.ts';
import { dispatch } from '../runs/dispatch.ts';
import { refuseIfNested } from '../runs/nesting.ts';
import { acceptedRun } from '../runs/run-of-task.ts';
import { loadPlan } from '../runs/stored-run.ts';
import { timestamp } from '../system/clock.ts';
import { refusal, usageError } from '../system/errors.ts';
import { NO_WORKER } from '../workers/worker.ts';
import { acceptRun } from './accept.ts';
import { type Choice, choicesOf, isOwnedByFlow } from './choices.ts';
import { type CommitOptions, wantsCommit } from './commit-target.ts';
import { currentWork } from './current-work.ts';
import { decideOn } from './decide.ts';
import { validationBody, writeFollowUp } from './follow-up.ts';
import { choicesDespite, obstacleOf } from './obstacles.ts';
import { recheck } from './recheck.ts';
import { draftRetry } from './retry.ts';

export interface ChoiceOptions {
  by: string;
  note: string | null;
  /** For `accept`: whether to commit the work, and where. */
  commit?: CommitOptions;
  /** For `validate`: the checks of the project. */
  projectChecks(): Check[];
}

/** Carries out one of a task's choices, if it still is one. Returns what has happened, in a sentence. */
export async function carryOutChoice(run: RunRecord, action: Choice['action'], options: ChoiceOptions) {
  const { by, note } = options;
  refuseIfNested('decide on a task');
  await recoverAbandonedRuns();
  // A push or a pull request can fail after the work has been accepted, and is then tried again.
  const isRepeat = wantsCommit(options.commit ?? {}) && acceptedRun(loadHistory(run.taskRef))?.id === run.id;
  if (action !== 'accept' || !isRepeat) await checkChoice(run, action, note);

  if (action === 'accept') return accept(run, options);
  if (action === 'close') {
    const { warnings } = await decideOn(getTask(run.taskRef), 'closed', { by, reason: note ?? undefined });
    return [`“${run.title}” is closed.`, ...warnings.map(({ message }) => message)].join(' ');
  }

  const decidedAt = timestamp();
  const outcome = action === 'cancel' ? await cancel(run) : await startRun(run, action, options);
  recordRemark(run, { action, by, note }, decidedAt);
  return outcome;
}

async function checkChoice(run: RunRecord, action: Choice['action'], note: string | null): Promise<void> {
  const history = loadHistory(run.taskRef);
  const isAmong = (choices: Choice[]) => choices.some((one) => one.action === action && one.run.id === run.id);

  if (isOwnedByFlow(history)) {
    const hint = 'Act on that plan or long run instead.';
    throw refusal('OWNED_BY_FLOW', `${history.name} belongs to a plan or a long run, which decides on its runs.`, hint);
  }
  if (action === 'cancel' && !isLive(getRun(run.id))) throw endedByItself(run);
  // An obstacle does not rule out `accept` here, since that has its own words for each.
  if (!isAmong(choicesOf(history)) && !isAmong(choicesDespite(await obstacleOf(history), history))) {
    const hint = 'Look at the task again: it may have moved on.';
    throw refusal('WRONG_STATE', `As ${history.name} now stands, ${action} is not possible for run ${run.id}.`, hint);
  }
  if (note === null && (action === 'answer' || action === 'request-changes'))
    throw usageError('USAGE', `${action} needs words for the worker.`, 'Say what is to be done.');
}

async function accept(run: RunRecord, { by, note, commit: where }: ChoiceOptions): Promise<string> {
  const delivery = await acceptRun(run.id, { by, note: note ?? undefined, ...where });
  const { checkedAgain, commit, branch, pullRequest, warnings } = delivery;

  const sentences = [
    `“${run.title}” is accepted.`,
    checkedAgain && 'The workspace had changed, so its checks were run again, and passed.',
    commit && `It is commit ${commit.slice(0, 7)}${branch ? ` on ${branch}` : ''}.`,
    pullRequest && `Its pull request is ${pullRequest.url}`,
    ...warnings.filter(({ code }) => !isHoldCode(code)).map(({ message }) => message),
  ];
  return sentences.filter(Boolean).join(' ');
}

/** The run may reach an end of its own before it sees the request. */
async function cancel(run: RunRecord): Promise<string> {
  const { finishedAt, errorCode } = await cancelRun(run.id);
  if (finishedAt === null) return `Run ${run.id} has been asked to stop, and has not stopped yet.`;
  if (errorCode !== 'CANCELLED') throw endedByItself(run);
  return `Run ${run.id} is cancelled. Its edits stay.`;
}

function endedByItself({ id }: RunRecord) {
  const { status, errorCode } = getRun(id);
  const message = `Run ${id} had already ended (${errorCode ?? status}), and is left as it is.`;
  return refusal('WRONG_STATE', message, 'Look at its result.');
}

async function startRun(run: RunRecord, action: Choice['action'], options: ChoiceOptions): Promise<string> {
  const nextContract = () =>
    action === 'validate'
      ? draftValidation(run, options)
      : draftRetry(run.id, { note: options.note ?? undefined, by: options.by });
  const { runId } = action === 'recheck' ? await recheck(run.id) : await dispatch((await nextContract()).path);
  return `Run ${runId} of “${run.title}” has started.`;
}

/** For work whose contract had no checks. It has no worker. */
async function draftValidation(run: RunRecord, { projectChecks }: ChoiceOptions) {
  const checks = projectChecks();
  if (checks.length === 0) {
    const hint = 'List its test command under "verify" in agentctl.config.json and try again, or close the task.';
    throw usageError('NO_CHECKS', 'No checks were found in the project.', hint);
  }

  const fields = { taskType: 'validation', worker: NO_WORKER, model: null, checks } as const;
  return writeFollowUp(loadPlan(run.id), fields, validationBody(await currentWork(run, loadHistory(run.taskRef))));
}
