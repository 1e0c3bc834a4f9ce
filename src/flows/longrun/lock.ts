import { isLocked, type Lock, takeLock } from '../../ledger/locks.ts';
import { projectOf } from '../../project/identity.ts';
import { type AgentctlError, refusal } from '../../system/errors.ts';
import { flowLockName, lockFlow } from '../runtime/lock.ts';
import { commandFor } from './root.ts';
import { allSessions, type Session } from './session.ts';

/** The project's lock keeps other supervisors out. The folder's tells which of its worktrees is being supervised. */
export function lockSupervisor(root: string): Lock {
  const { key } = projectOf(root);
  const ofProject = lockFlow('longrun', key, () => supervisorBusy(key, root));

  const ofFolder = takeLock(folderLockName(key, root));
  return {
    release() {
      ofFolder.release();
      ofProject.release();
    },
  };
}

function supervisorBusy(projectKey: string, root: string): AgentctlError {
  const other = allSessions().find((session) => session.task.projectKey === projectKey && isSupervised(session));
  const pid = other?.stretch.pid ? ` (pid ${other.stretch.pid})` : '';
  return refusal(
    'SUPERVISOR_BUSY',
    `A supervisor is already at work in this project${pid}.`,
    `Follow it with \`${commandFor('status', other?.root ?? root)}\`, or end it with \`longrun stop\`.`,
  );
}

export function isSupervised({ root, task, stretch }: Session): boolean {
  return stretch.ending === null && isLocked(folderLockName(task.projectKey, root));
}

/** Held for as long as a supervisor is at work in this folder. */
function folderLockName(projectKey: string, root: string): string {
  return flowLockName('longrun', `${projectKey}\0${root}`);
}
