import { fullTaskName, loadHistory } from '../attempts/history.ts';
import { checksFor, placeOf } from '../flows/goal/setup.ts';
import { dismissNotifications } from '../flows/longrun/dismiss.ts';
import { actionsOnTask } from '../flows/overview/actions.ts';
import { presentProjects } from '../flows/overview/sources.ts';
import { continueInBackground } from '../flows/solve/continue.ts';
import { usersWorkspace } from '../job/plan.ts';
import { loadPlan } from '../runs/stored-run.ts';
import { refusal } from '../system/errors.ts';
import { currentUser } from '../system/home.ts';
import { carryOutChoice } from '../tasks/carry-out-choice.ts';
import type { CommitOptions } from '../tasks/commit-target.ts';
import { notFound, runWithId, taskWithRef } from './find.ts';
import { onLongrun } from './flow-actions/longrun.ts';
import { inProject, type OfferOn, refuseUnlessOffered } from './flow-actions/offers.ts';
import { onPhase } from './flow-actions/phase.ts';
import { onPlan, onPlanTask } from './flow-actions/plan.ts';
import type { ActionRequest, CommitInput } from './input.ts';

export interface ActionReply {
  message: string;
}

const inProgress = new Set<string>();

/** Does what a button of the page offers. If two tabs send the same action at once, the second is refused. */
export async function performAction(request: ActionRequest): Promise<ActionReply> {
  return { message: await onlyOnce(request.offer, () => performOn(request)) };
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

function performOn({ offer, commit, runPhase, ...request }: ActionRequest): Promise<string> {
  const note = request.note.trim() || null;
  switch (offer.on) {
    case 'run':
      return onRun(offer, note, commit);
    case 'goal':
      return onGoal(offer, note);
    case 'plan-task':
      return onPlanTask(offer, note);
    case 'plan':
      return onPlan(offer, note);
    case 'phase':
      return onPhase(offer, note, runPhase);
    case 'longrun':
      return onLongrun(offer, note);
    case 'notification':
      return onNotification(offer);
  }
}

async function onRun({ action, runId }: OfferOn<'run'>, note: string | null, commit: CommitInput): Promise<string> {
  const run = runWithId(runId);
  const workspace = usersWorkspace(loadPlan(run.id));
  const projectChecks = () => checksFor({ ...placeOf(workspace), workspace, folder: '.' }).checks;
  const options = { by: currentUser(), note, commit: commitOptionsFor(commit), projectChecks };
  return inProject(workspace, () => carryOutChoice(run, action, options));
}

function commitOptionsFor(input: CommitInput): CommitOptions {
  if (input?.to === 'new-branch') return { branch: input.branch };
  return { commit: input?.to === 'current-branch', pr: input?.to === 'pull-request' };
}

async function onGoal(offer: OfferOn<'goal'>, note: string | null): Promise<string> {
  const task = taskWithRef(String(offer.ref));
  refuseUnlessOffered(actionsOnTask(loadHistory(task.ref), null), offer, 'The task has moved on meanwhile.');

  const root = (await rootOfProject(task.projectKey)) ?? notFound('project', task.projectKey);
  const { runId } = await inProject(root, () => continueInBackground(root, fullTaskName(task), note ?? ''));
  return `Run ${runId} of “${task.title}” has started, with your note.`;
}

async function rootOfProject(projectKey: string): Promise<string | undefined> {
  return (await presentProjects()).find(({ key }) => key === projectKey)?.root;
}

async function onNotification({ projectKey }: OfferOn<'notification'>): Promise<string> {
  dismissNotifications((await rootOfProject(projectKey)) ?? notFound('project', projectKey));
  return 'The failed notifications are dismissed.';
}
