import { taskStatusOf } from '../../attempts/task-state.ts';
import { isLive } from '../../ledger/runs.ts';
import { projectOf } from '../../project/identity.ts';
import { recoverAbandonedRuns } from '../../runs/abandoned.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { addTaskNote } from '../../runs/notes/notes.ts';
import { observationsOf } from '../../runs/stored-run.ts';
import { refusal } from '../../system/errors.ts';
import { currentUser } from '../../system/home.ts';
import { listSome } from '../../system/text.ts';
import { taskBusy } from '../../tasks/acceptance-rules.ts';
import { withLock } from '../runtime/lock.ts';
import { phaseDirName } from './drafts.ts';
import { stepOwnership } from './ownership.ts';
import { lockPhases, taskOf } from './phase.ts';
import { type PhasePlan, type Step, stepKind } from './plan-files.ts';
import { nextStepOf } from './status.ts';
import { decideOnStep, stepHistory } from './step-task.ts';
import { markPending, markSkipped, writeBetweenRuns } from './update-index.ts';
import { currentPlan } from './worktree/find-plan.ts';
import { usersTreeOf, workingRootOf } from './worktree/record.ts';

export interface ReopenedStep {
  dir: string;
  /** Null when no step had failed or was blocked. */
  step: Pick<Step, 'step' | 'name'> | null;
}

interface StepDecision {
  note?: string | undefined;
  by?: string | undefined;
}

/** Sets the step that stopped a phase back to pending, with fresh attempts. The note is kept even if the next step has not stopped. */
export async function retryPhase(folder: string, name: string, { note, by }: StepDecision): Promise<ReopenedStep> {
  refuseIfNested('reopen a step');

  const reopen = async (plan: PhasePlan, step: Step) => {
    // Work that the user has accepted meanwhile only needs committing.
    if (taskStatusOf(stepHistory(plan, step)).state !== 'accepted')
      decideOnStep(plan, step, { kind: 'reopened', note: note?.trim() || null, by: by ?? currentUser() });
    await writeBetweenRuns(plan, () => markPending(plan, step));
  };
  const keepNote = (plan: PhasePlan, step: Step | undefined) => {
    if (!note?.trim()) return;
    if (step === undefined)
      throw refusal(
        'WRONG_STATE',
        'The phase has no step left, so no worker would read this note.',
        'Add a step for it.',
      );
    addTaskNote(taskOf(plan, step), { kind: 'note', text: note, by: by ?? currentUser() }, projectOf(plan.root).root);
  };
  return withStoppedStep(folder, name, reopen, keepNote);
}

/** Passes over the step that stopped a phase, such as one whose work was done already. */
export async function skipStep(folder: string, name: string, { note, by }: StepDecision): Promise<ReopenedStep> {
  refuseIfNested('skip a step');

  return withStoppedStep(folder, name, async (plan, step) => {
    // Later steps would pass their checks with edits that no commit holds.
    const { own } = await stepOwnership(plan, step);
    if (own.length > 0) {
      const runs = stepHistory(plan, step).runs.filter(({ id }) => observationsOf(id).changes.length > 0);
      const undo = runs.toReversed().map(({ id }) => `agentctl undo ${id}`);
      const hint = `Commit them yourself, or take them back: ${undo.join(' && ')}`;
      throw refusal('STEP_HAS_WORK', `Step ${step.step} has left edits in ${listSome(own)}.`, hint);
    }

    decideOnStep(plan, step, { kind: 'closed', note: note?.trim() || 'Skipped.', by: by ?? currentUser() });
    await writeBetweenRuns(plan, () => markSkipped(plan, step));
  });
}

function withStoppedStep(
  folder: string,
  name: string,
  decide: (plan: PhasePlan, step: Step) => Promise<void>,
  onNextStep?: (plan: PhasePlan, step: Step | undefined) => void,
) {
  const root = usersTreeOf(folder);

  return withLock(lockPhases(workingRootOf(root, phaseDirName(root, name))), async (): Promise<ReopenedStep> => {
    await recoverAbandonedRuns();
    const plan = await currentPlan(root, name);
    const step = nextStepOf(plan);
    onNextStep?.(plan, step);
    if (step === undefined || stepKind(step) === 'pending') return { dir: plan.dir, step: null };

    const history = stepHistory(plan, step);
    const live = history.runs.find(isLive);
    if (live !== undefined) throw taskBusy(history, live);

    await decide(plan, step);
    return { dir: plan.dir, step: { step: step.step, name: step.name } };
  });
}
