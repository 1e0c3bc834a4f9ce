import fs from 'node:fs';
import { isLocked } from '../../ledger/locks.ts';
import { rememberProject } from '../../project/identity.ts';
import { timestamp } from '../../system/clock.ts';
import { toAgentctlError } from '../../system/errors.ts';
import { readOwnJson, writeAtomically } from '../../system/files.ts';
import { type Budget, budgetArguments } from '../runtime/budget.ts';
import type { FlowEnding } from '../runtime/ending-notification.ts';
import { flowLockName, lockFlow, withLock } from '../runtime/lock.ts';
import { planningPath } from './drafts.ts';
import { phaseBusy } from './phase.ts';
import { allRunsOfPlan } from './step-task.ts';

/* How the latest `phase run` of a plan was started, and how it ended. The index tells only of a step that has stopped. */

/** The flags that a phase keeps when it is started again for a person. */
export interface PhaseFlags extends Budget {
  worker?: string | undefined;
  model?: string | undefined;
  push?: boolean | undefined;
  strict?: boolean | undefined;
  worktree?: boolean | undefined;
}

export interface LastRun {
  flags: PhaseFlags;
  pid: number;
  startedAt: string;
  /** Null while it runs, and after a kill. `code` is null unless an error or the budget ended it. */
  ending: (Pick<FlowEnding, 'exitCode' | 'message'> & { code: string | null }) | null;
}

/** A wrong name or flag stops no phase, and is not kept for the next start. */
const MISTYPED = ['USAGE', 'PHASE_NOT_FOUND', 'PHASE_NOT_APPROVED', 'WORKER_UNKNOWN'];

const FLOW = 'phase-run';

const fileOf = (root: string, dir: string) => planningPath(root, dir, 'last-run.json');

export const lastRunOf = (root: string, dir: string) => readOwnJson<LastRun>(fileOf(root, dir));
export const isPhaseRunning = (root: string, dir: string): boolean => isLocked(flowLockName(FLOW, fileOf(root, dir)));

export function recordStart(root: string, dir: string, flags: PhaseFlags): LastRun {
  return save(root, dir, { flags, pid: process.pid, startedAt: timestamp(), ending: null });
}

/** Records the start of `work`, and its end, however that comes. Its lock tells a phase that runs from one that was killed. */
export function recordingRun<End extends FlowEnding & { code?: string }>(
  { root, name: dir }: { root: string; name: string },
  flags: PhaseFlags,
  work: () => Promise<End>,
): Promise<End> {
  return withLock(lockFlow(FLOW, fileOf(root, dir), phaseBusy), async () => {
    const [earlier, runsBefore] = [lastRunOf(root, dir), allRunsOfPlan({ root, dir }).length];
    const started = recordStart(root, dir, flags);

    const ended = await work().catch((error) => {
      const { exitCode, code, message, hint } = toAgentctlError(error);
      const ending = { exitCode, code, message: `${code}: ${message}\n${hint}` };
      const isMistyped = MISTYPED.includes(code) && allRunsOfPlan({ root, dir }).length === runsBefore;

      if (!isMistyped) {
        save(root, dir, { ...started, ending });
        // The board looks only at known projects, and this one may have stopped before its first run.
        rememberProject(root);
      } else if (earlier === undefined) fs.rmSync(fileOf(root, dir), { force: true });
      else save(root, dir, earlier.ending === null ? { ...started, flags: earlier.flags, ending } : earlier);
      throw error;
    });

    const { exitCode, message, code = null } = ended;
    save(root, dir, { ...started, ending: { exitCode, message, code } });
    return ended;
  });
}

function save(root: string, dir: string, run: LastRun): LastRun {
  writeAtomically(fileOf(root, dir), JSON.stringify(run));
  return run;
}

/** The words of `phase run` after `agentctl`. */
export function runArguments(dir: string, { worker, model, push, strict, worktree, ...budget }: PhaseFlags): string[] {
  return [
    ...['phase', 'run', dir],
    ...(worker === undefined ? [] : ['--worker', worker]),
    ...(model === undefined ? [] : ['--model', model]),
    ...(worktree === undefined ? [] : [worktree ? '--worktree' : '--no-worktree']),
    ...(push ? ['--push'] : []),
    ...(strict ? ['--strict'] : []),
    ...budgetArguments(budget),
  ];
}
