import { dismissFailedNotifications } from '../../ledger/events.ts';
import { itemText, phaseStatusOf } from '../../notebook/format.ts';
import { appendEntry, readState, updateState } from '../../notebook/notebook.ts';
import { projectOf } from '../../project/identity.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { timestamp } from '../../system/clock.ts';
import { EXIT } from '../../system/errors.ts';
import { currentUser } from '../../system/home.ts';
import { oneLine } from '../../system/text.ts';
import { withLock } from '../runtime/lock.ts';
import { removeDeliveryBlockers } from './delivery.ts';
import { notebookRootIn } from './folders.ts';
import { type LongrunRecord, loadSession, saveSession } from './record.ts';
import { longrunCommand } from './root.ts';
import { refuseIfRunning } from './start-options.ts';
import { isSupervised, lockSupervisor } from './supervisor-control.ts';
import { dismissLongrunStop } from './waiting.ts';

export interface Dismissal {
  /** The long run's blockers that were dismissed. */
  blockers: string[];
  /** How many failed notifications of the project no longer wait for a person. */
  notifications: number;
  next: string | null;
}

/** Takes a stopped long run, its blockers and the project's failed notifications, off what waits for a person. Starts no worker. */
export async function dismissBlockers(root: string, { note }: { note?: string | undefined }): Promise<Dismissal> {
  refuseIfNested('dismiss a blocker');

  return withLock(lockSupervisor(root), async () => {
    await refuseIfRunning(root);
    const session = loadSession(root);
    const notes = notebookRootIn(root, session);
    const state = readState(notes);
    const ending = session?.stretch.ending;
    const isBlocked = state !== undefined && phaseStatusOf(state) === 'blocked';

    const listed = state?.blockers.map(itemText) ?? [];
    const unlisted = ending?.outcome === 'blocked' ? [ending.message] : isBlocked ? ['See blockers.md.'] : [];
    const blockers = listed.length > 0 ? listed : unlisted;
    if (state !== undefined && blockers.length > 0) {
      const list = blockers.map((blocker) => `- ${oneLine(blocker, 1000)}`).join('\n');
      appendEntry(notes, 'blockers.md', `## Dismissed by ${currentUser()}, ${timestamp()}\n\n${list}\n\n${note ?? ''}`);
      updateState(notes, { blockers: [], ...(isBlocked && { phase_status: 'implementing' }) });
    }

    const next = blockers.length > 0 ? longrunCommand('run', root) : null;
    if (session !== undefined && ending?.outcome === 'blocked') {
      const message = `Its blocker was dismissed: ${oneLine(ending.message, 1000)}`;
      const stop = { outcome: 'stopped', exitCode: EXIT.ok, code: 'BLOCKER_DISMISSED', message, next } as const;
      saveSession({ ...session, stretch: { ...session.stretch, ending: { ...ending, ...stop } } });
    }
    if (session !== undefined) dismissLongrunStop(session);
    return { blockers, notifications: dismissNotifications(root), next };
  });
}

/** Returns how many there were. The notebook of a long run that is at work is its worker's, and is left alone. */
export function dismissNotifications(root: string): number {
  const session = loadSession(root);
  if (session === undefined) removeDeliveryBlockers(root);
  else if (!isSupervised(session)) forgetDeliveries(session);
  return dismissFailedNotifications(projectOf(root).key);
}

function forgetDeliveries(session: LongrunRecord): void {
  const { root, stretch } = session;
  if (stretch.ending === null) return;

  removeDeliveryBlockers(notebookRootIn(root, session));
  saveSession({ ...session, stretch: { ...stretch, ending: { ...stretch.ending, isNotificationDismissed: true } } });
}
