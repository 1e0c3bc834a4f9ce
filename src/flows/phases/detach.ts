import { refuseIfNested } from '../../runs/nesting.ts';
import { type Detached, detach } from '../runtime/detach.ts';
import { planningPath } from './drafts.ts';
import { lastRunOf, recordStart, runArguments } from './last-run.ts';
import { lockPhases } from './phase.ts';
import type { ListedPhase } from './status.ts';
import { flagsToGoOn } from './waiting.ts';
import { workingRootOf } from './worktree/record.ts';

/** Runs a phase in the background, with the flags that it was last started with. Whatever stops it then is recorded. */
export function detachPhase(root: string, phase: ListedPhase): Promise<Detached> {
  refuseIfNested('run a phase');
  const { dir } = phase;
  const flags = flagsToGoOn(lastRunOf(root, dir), phase);

  const lock = lockPhases(workingRootOf(root, dir));
  try {
    recordStart(root, dir, flags);
  } finally {
    lock.release();
  }

  const hasStarted = (pid: number) => lastRunOf(root, dir)?.pid === pid;
  return detach(['-C', root, ...runArguments(dir, flags)], planningPath(root, dir, 'run.log'), hasStarted);
}
