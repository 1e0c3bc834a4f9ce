import { actionsAt, actionsOnPhase } from '../../flows/overview/phase-items.ts';
import { type NamedProject, presentProjects } from '../../flows/overview/sources.ts';
import { approvePhase } from '../../flows/phases/approve.ts';
import { detachPhase } from '../../flows/phases/detach.ts';
import { giveUpPhase } from '../../flows/phases/give-up.ts';
import { retryPhase, skipStep } from '../../flows/phases/retry.ts';
import { listPhases, phaseStatus } from '../../flows/phases/status.ts';
import { phaseWaiting, subjectOf, waitingDrafts } from '../../flows/phases/waiting.ts';
import { dismissStop } from '../../flows/runtime/waiting.ts';
import { acceptRun } from '../../tasks/accept.ts';
import { notFound } from '../find.ts';
import { inProject, type OfferOn, refuseUnlessOffered } from './offers.ts';

export async function onPhase(offer: OfferOn<'phase'>, note: string | null, runPhase: boolean): Promise<string> {
  const { projectKey, dir } = offer;
  const project = (await presentProjects()).find(({ key }) => key === projectKey) ?? notFound('phase', dir);
  const draft = waitingDrafts(project.root).find((other) => other.dir === dir)?.waiting;
  const isOnDraft = draft !== undefined && (offer.action === 'start' || offer.version === draft.version);
  if (isOnDraft) refuseUnlessOffered(actionsAt(projectKey, dir, draft), offer, 'The draft has changed meanwhile.');

  return inProject(project.root, () => (isOnDraft ? onDraft(offer, project) : onPlan(offer, project, note, runPhase)));
}

async function onDraft(offer: OfferOn<'phase'>, { root }: NamedProject): Promise<string> {
  const { action, dir } = offer;
  if (action === 'close') {
    dismissStop(subjectOf(root, dir, 'draft'), offer);
    return `The draft ${dir} no longer waits for you. Its files are kept.`;
  }

  const { warnings } = approvePhase(root, dir);
  await detachPhase(root, await phaseStatus(root, dir));
  return [`The phase ${dir} is approved, and has started.`, ...warnings.map(({ message }) => message)].join(' ');
}

async function onPlan(
  offer: OfferOn<'phase'>,
  project: NamedProject,
  words: string | null,
  runPhase: boolean,
): Promise<string> {
  const { action, dir } = offer;
  const { root } = project;
  const phase = (await listPhases(root)).find((listed) => listed.dir === dir) ?? notFound('phase', dir);
  refuseUnlessOffered(actionsOnPhase(project, phase), offer, 'The phase no longer stands at that stop.');

  const note = words ?? undefined;
  if (action === 'close') {
    const { warnings } = await giveUpPhase(root, dir, { note });
    return [`The phase ${dir} is given up.`, ...warnings.map(({ message }) => message)].join(' ');
  }

  if (action === 'accept') await acceptRun(phaseWaiting(root, phase)?.step?.runId ?? '', { note });
  if (action === 'skip') await skipStep(root, dir, { note });
  else if (action === 'accept') await retryPhase(root, dir, {});
  else if (action === 'retry') await retryPhase(root, dir, { note });

  if (action === 'retry' && !runPhase) return `The step is open again, and waits for the phase ${dir} to be run.`;
  await detachPhase(root, phase);
  return `The phase ${dir} goes on.`;
}
