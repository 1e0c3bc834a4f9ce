import { actionsOnPlan } from '../../flows/overview/plan-items.ts';
import { fetchDelivery, raiseBudget, resetCapacity } from '../../flows/pipeline/actions/go-on.ts';
import { actOnPlanTask, closePlan } from '../../flows/pipeline/actions/intervene.ts';
import { requestLanding } from '../../flows/pipeline/actions/request-landing.ts';
import type { Actor } from '../../flows/pipeline/actions/rules.ts';
import { acceptPlan } from '../../flows/pipeline/ideation/accept.ts';
import { wakeIdeationLoop } from '../../flows/pipeline/ideation/loop.ts';
import { retryFailedAgent, sendMessage } from '../../flows/pipeline/ideation/requests.ts';
import { appendTask } from '../../flows/pipeline/plans/append.ts';
import { wakeScheduler } from '../../flows/pipeline/scheduler-lock.ts';
import { listAttentionItems } from '../../flows/pipeline/views/attention.ts';
import { allPlans, branchesOf, type Plan } from '../../ledger/pipeline/plans.ts';
import { getProject } from '../../ledger/pipeline/projects.ts';
import { currentUser } from '../../system/home.ts';
import { notFound, planTaskWithId } from '../find.ts';
import { inProject, type OfferOn, refuseUnlessOffered, requireWords } from './offers.ts';

const personWith = (note: string | null): Actor => ({ by: currentUser(), via: 'board', reason: note ?? undefined });

export async function onPlanTask({ action, id, version }: OfferOn<'plan-task'>, note: string | null): Promise<string> {
  const seen = { ...planTaskWithId(id), version };
  // A note shows that a person has looked into it, which is what a retry beyond the cap asks for.
  const request = { action, force: note !== null };
  const act = () => actOnPlanTask(seen, request, personWith(note));
  const { title, status } = await inProject(getProject(seen.projectId).root, act);
  return `“${title}” is now ${status}.`;
}

export async function onPlan(offer: OfferOn<'plan'>, note: string | null): Promise<string> {
  const plan = allPlans().find(({ id }) => id === offer.id) ?? notFound('plan', offer.id);
  const offers = (await listAttentionItems(plan.projectId)).flatMap(actionsOnPlan);
  refuseUnlessOffered(offers, offer, 'The plan no longer waits for that.');

  const outcome = await inProject(getProject(offer.projectId).root, () => carryOut(offer, plan, note));
  return `“${plan.title}” ${outcome}`;
}

async function carryOut(offer: OfferOn<'plan'>, plan: Plan, note: string | null): Promise<string> {
  const { action, projectId } = offer;
  const actor = personWith(note);

  switch (action) {
    case 'answer':
    case 'request-changes':
      await wakeIdeationLoop(sendMessage(plan.id, requireWords(offer, note), actor).plan.id);
      return 'is being revised with your words.';
    case 'resume':
      await wakeIdeationLoop(retryFailedAgent(plan.id).id);
      return 'is being planned again.';
    case 'start':
      await acceptPlan(plan.id, actor);
      await wakeScheduler(projectId);
      return 'has started.';
    case 'run':
      await wakeScheduler(projectId);
      return 'goes on.';
    case 'raise-budget':
      await raiseBudget(projectId);
      return 'goes on, with a larger budget.';
    case 'reset-capacity':
      await resetCapacity(projectId, actor);
      return 'goes on, at the usual capacity.';
    case 'land':
    case 'open-pull-request':
      await requestLanding(plan, actor, action === 'land' ? {} : { pr: true });
      return 'is being checked, and lands if it passes.';
    case 'append':
      await appendTask(plan, mendingTask(plan, projectId, requireWords(offer, note)), actor);
      return 'has a new task, and lands once that is merged.';
    case 'fetch':
      return (await fetchDelivery(plan, projectId)) ? 'is delivered.' : 'has not been merged yet.';
    case 'close': {
      const { warnings } = await closePlan(plan, actor);
      return ['is closed.', ...warnings.map(({ message }) => message)].join(' ');
    }
  }
}

/** It has no checks of its own, and so gets those of what is merged. */
function mendingTask(plan: Plan, projectId: string, words: string) {
  const problem = branchesOf(plan.id).find((branch) => branch.projectId === projectId)?.problem;
  const description = `${words}\n\nThe plan could not land.\n${problem ?? ''}`.trim();
  const [title = words] = words.split('\n');
  return { title, description, steps: [], criteria: [], scope: [], checks: [], dependsOn: [], projectId };
}
