import { refuseIfNested } from '../../runs/nesting.ts';
import { dismissStop } from '../runtime/waiting.ts';
import { type ClosedPhase, closePhase } from './close.ts';
import { phaseDirName } from './drafts.ts';
import { listPhases } from './status.ts';
import { phaseWaiting, subjectOf, waitingDrafts } from './waiting.ts';
import { isOpen, phaseWorktree, usersTreeOf } from './worktree/record.ts';

/** Takes a phase or a draft off what waits for a person. A phase in a worktree is closed too. No other file changes. */
export async function giveUpPhase(
  folder: string,
  name: string,
  decision: Parameters<typeof closePhase>[2],
): Promise<ClosedPhase & { hadWorktree: boolean }> {
  refuseIfNested('close a phase');
  const root = usersTreeOf(folder);
  const dir = phaseDirName(root, name);
  const stopsNow = async () => [
    ...(await listPhases(root)).flatMap((phase) => (phase.dir === dir && phaseWaiting(root, phase)) || []),
    ...waitingDrafts(root).flatMap((draft) => (draft.dir === dir ? draft.waiting : [])),
  ];

  const hadWorktree = isOpen(phaseWorktree(root, dir)) || (await stopsNow()).every(({ isDismissed }) => isDismissed);
  const closed = hadWorktree ? await closePhase(root, dir, decision) : { dir, branch: null, warnings: [] };
  for (const stop of await stopsNow()) dismissStop(subjectOf(root, dir, stop.state), stop);
  return { ...closed, hadWorktree };
}
