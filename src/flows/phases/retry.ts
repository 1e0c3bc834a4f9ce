import { taskStatusOf } from '../../attempts/task-state.ts';
import { locate } from '../../git/locate.ts';
import { isLive } from '../../ledger/runs.ts';
import { recoverAbandonedRuns } from '../../runs/abandoned.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { currentUser } from '../../system/home.ts';
import { taskBusy } from '../../tasks/acceptance-rules.ts';
import { withLock } from '../runtime/lock.ts';
import { lockPhases, requirePlan } from './phase.ts';
import { type Step, stepKind } from './plan-files.ts';
import { nextStepOf } from './status.ts';
import { decideOnStep, stepHistory } from './step-task.ts';
import { markPending, writeBetweenRuns } from './update-index.ts';

export interface ReopenedStep {
  dir: string;
  /** Null when no step had failed or was blocked. */
  step: Pick<Step, 'step' | 'name'> | null;
}

/** Sets the step that stopped a phase back to pending, with fresh attempts. The note goes on the record, and to the worker. */
export async function retryPhase(
  folder: string,
  name: string,
  { note, by }: { note?: string | undefined; by?: string | undefined },
): Promise<ReopenedStep> {
  refuseIfNested('reopen a step');
  const { tree } = locate(folder);

  return withLock(lockPhases(tree), async () => {
    await recoverAbandonedRuns();
    const plan = requirePlan(tree, name);
    const step = nextStepOf(plan);
    if (step === undefined || (stepKind(step) !== 'error' && stepKind(step) !== 'blocked'))
      return { dir: plan.dir, step: null };

    const history = stepHistory(plan, step);
    const live = history.runs.find(isLive);
    if (live !== undefined) throw taskBusy(history, live);

    // Work that the user has accepted meanwhile only needs committing.
    if (taskStatusOf(history).state !== 'accepted')
      decideOnStep(plan, step, { kind: 'reopened', note: note?.trim() || null, by: by ?? currentUser() });
    await writeBetweenRuns(plan, () => markPending(plan, step));
    return { dir: plan.dir, step: { step: step.step, name: step.name } };
  });
}
