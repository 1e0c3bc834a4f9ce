import { fullTaskName } from '../../attempts/history.ts';
import { dismissBlockers } from '../../flows/longrun/dismiss.ts';
import { allSessions, type LongrunRecord } from '../../flows/longrun/record.ts';
import { detachLongrun } from '../../flows/longrun/run.ts';
import { actionsOnLongrun } from '../../flows/overview/longrun-items.ts';
import { acceptRun } from '../../tasks/accept.ts';
import { notFound } from '../find.ts';
import { inProject, type OfferOn, refuseUnlessOffered, requireWords } from './offers.ts';

export async function onLongrun(offer: OfferOn<'longrun'>, note: string | null): Promise<string> {
  const { projectKey, task } = offer;
  const sessions = allSessions().filter((other) => other.task.projectKey === projectKey);
  const session = sessions.find((other) => fullTaskName(other.task) === task) ?? notFound('longrun', task);
  refuseUnlessOffered(actionsOnLongrun(session), offer, 'The long run no longer stands at that stop.');

  return inProject(session.root, () => carryOut(offer, session, note));
}

async function carryOut(offer: OfferOn<'longrun'>, session: LongrunRecord, words: string | null): Promise<string> {
  const { action } = offer;
  const { root, stretch, iterations } = session;
  const note = action === 'answer' ? requireWords(offer, words) : (words ?? undefined);
  if (action === 'dismiss') {
    await dismissBlockers(root, { note });
    return 'The long run no longer waits for you, and stays stopped.';
  }
  if (action === 'accept') await acceptRun(iterations.at(-1)?.runId ?? '', { note });

  const isForWorker = action === 'answer' || action === 'run';
  const options = { ...stretch.guards, note: isForWorker ? note : undefined, alreadyDone: action === 'count-as-done' };
  const outcome = await detachLongrun(root, options, {});
  return 'objective' in outcome ? `The long run is ${outcome.status}.` : 'The long run goes on.';
}
