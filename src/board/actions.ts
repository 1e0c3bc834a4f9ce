import { isDeepStrictEqual } from 'node:util';
import { fullTaskName, loadHistory } from '../attempts/history.ts';
import { checksFor, placeOf } from '../flows/goal/setup.ts';
import { dismissBlockers, dismissNotifications } from '../flows/longrun/dismiss.ts';
import { allSessions } from '../flows/longrun/record.ts';
import { detachLongrun } from '../flows/longrun/run.ts';
import { type AvailableAction, actionsOnLongrun, actionsOnPhase, actionsOnTask } from '../flows/overview/actions.ts';
import { presentProjects } from '../flows/overview/sources.ts';
import { retryPhase } from '../flows/phases/retry.ts';
import { listPhases } from '../flows/phases/status.ts';
import { actOnPlanTask } from '../flows/pipeline/actions/intervene.ts';
import { continueInBackground } from '../flows/solve/continue.ts';
import { usersWorkspace } from '../job/plan.ts';
import { loadPlan } from '../runs/stored-run.ts';
import { refusal, usageError } from '../system/errors.ts';
import { currentUser } from '../system/home.ts';
import { shellWord } from '../system/text.ts';
import { carryOutChoice } from '../tasks/carry-out-choice.ts';
import type { CommitOptions } from '../tasks/commit-target.ts';
import { notFound, planTaskWithId, runWithId, taskWithRef } from './find.ts';
import type { CommitInput } from './input.ts';

export interface ActionReply {
  message: string;
}

type OfferOn<Kind> = Extract<AvailableAction, { on: Kind }>;

const inProgress = new Set<string>();

/** Does what a button of the page offers. If two tabs send the same action at once, the second is refused. */
export async function performAction(
  offer: AvailableAction,
  note: string | null,
  commit: CommitInput,
): Promise<ActionReply> {
  return { message: await onlyOnce(offer, () => performOn(offer, note, commit)) };
}

/** Refuses a request while an equal one is being carried out. */
export async function onlyOnce<Value>(request: object, work: () => Promise<Value>): Promise<Value> {
  const key = JSON.stringify(request);
  if (inProgress.has(key)) throw refusal('ACTION_UNDER_WAY', 'This is already being done.', 'Wait for it to end.');

  inProgress.add(key);
  try {
    return await work();
  } finally {
    inProgress.delete(key);
  }
}

function performOn(offer: AvailableAction, note: string | null, commit: CommitInput): Promise<string> {
  switch (offer.on) {
    case 'run':
      return onRun(offer, note, commit);
    case 'goal':
      return onGoal(offer, note);
    case 'plan-task':
      return onPlanTask(offer, note);
    case 'phase':
      return onPhase(offer, note);
    case 'longrun':
      return onLongrun(offer, note);
    case 'notification':
      return onNotification(offer);
  }
}

async function onRun({ action, runId }: OfferOn<'run'>, note: string | null, commit: CommitInput): Promise<string> {
  const run = runWithId(runId);
  const projectChecks = () => {
    const workspace = usersWorkspace(loadPlan(run.id));
    return checksFor({ ...placeOf(workspace), workspace, folder: '.' }).checks;
  };
  return carryOutChoice(run, action, { by: currentUser(), note, commit: commitOptionsFor(commit), projectChecks });
}

function commitOptionsFor(input: CommitInput): CommitOptions {
  if (input?.to === 'new-branch') return { branch: input.branch };
  return { commit: input?.to === 'current-branch', pr: input?.to === 'pull-request' };
}

async function onGoal(offer: OfferOn<'goal'>, note: string | null): Promise<string> {
  const task = taskWithRef(String(offer.ref));
  refuseUnlessOffered(actionsOnTask(loadHistory(task.ref), null), offer, 'The task has moved on meanwhile.');

  const root = (await rootOfProject(task.projectKey)) ?? notFound('project', task.projectKey);
  const { runId } = await continueInBackground(root, fullTaskName(task), note ?? '');
  return `Run ${runId} of “${task.title}” has started, with your note.`;
}

async function rootOfProject(projectKey: string): Promise<string | undefined> {
  return (await presentProjects()).find(({ key }) => key === projectKey)?.root;
}

async function onPlanTask({ action, id, version }: OfferOn<'plan-task'>, note: string | null): Promise<string> {
  const seen = { ...planTaskWithId(id), version };
  const actor = { by: currentUser(), via: 'board', reason: note ?? undefined } as const;
  const { title, status } = await actOnPlanTask(seen, { action }, actor);
  return `“${title}” is now ${status}.`;
}

async function onPhase(offer: OfferOn<'phase'>, note: string | null): Promise<string> {
  const { projectKey, dir } = offer;
  const root = (await rootOfProject(projectKey)) ?? notFound('phase', dir);
  const phase = (await listPhases(root)).find((listed) => listed.dir === dir) ?? notFound('phase', dir);
  refuseUnlessOffered(actionsOnPhase(projectKey, phase), offer, 'The phase no longer stands at that stop.');

  const { step } = await retryPhase(root, dir, { note: note ?? undefined });
  const next = `Go on with: agentctl phase run ${shellWord(dir)}`;
  return step === null ? `No step of ${dir} has stopped.` : `Step ${step.step} is pending again. ${next}`;
}

async function onLongrun(offer: OfferOn<'longrun'>, note: string | null): Promise<string> {
  const { projectKey, task } = offer;
  const sessions = allSessions().filter((other) => other.task.projectKey === projectKey);
  const session = sessions.find((other) => fullTaskName(other.task) === task) ?? notFound('longrun', task);
  refuseUnlessOffered(actionsOnLongrun(session), offer, 'The long run no longer waits for an answer to that question.');
  if (offer.action === 'dismiss') {
    await dismissBlockers(session.root, { note: note ?? undefined });
    return 'The blocker is dismissed. The long run stays stopped.';
  }
  if (note === null) throw usageError('USAGE', 'answer needs words for the worker.', 'Say what is to be done.');

  const outcome = await detachLongrun(session.root, { note }, {});
  return 'objective' in outcome ? `The long run is ${outcome.status}.` : 'The long run goes on with your answer.';
}

async function onNotification({ projectKey }: OfferOn<'notification'>): Promise<string> {
  dismissNotifications((await rootOfProject(projectKey)) ?? notFound('project', projectKey));
  return 'The failed notifications are dismissed.';
}

function refuseUnlessOffered(current: AvailableAction[], offer: AvailableAction, message: string): void {
  if (!current.some((other) => isDeepStrictEqual(other, offer)))
    throw refusal('WRONG_STATE', message, 'Look at it again.');
}
