import { isLive } from '../../ledger/runs.ts';
import { recoverAbandonedRuns } from '../../runs/abandoned.ts';
import { toAgentctlError } from '../../system/errors.ts';
import { type Spending, spendingOf } from '../../tasks/usage.ts';
import { proofOfStep, type StepHold } from './holds.ts';
import { branchOf, taskOf } from './phase.ts';
import { listPhaseDirs, type PhasePlan, type Step, stepKind } from './plan-files.ts';
import { allRunsOfPlan } from './step-task.ts';
import { currentPlan } from './worktree/find-plan.ts';
import { dirsWithWorktree, isPhaseWorktree, usersTreeOf } from './worktree/record.ts';

export interface StepStatus extends Pick<Step, 'step' | 'name' | 'status'> {
  /** Its summary, or why it failed or is blocked. */
  detail: string | null;
  /** Over all of its cycles. */
  attempts: number;
  runId: string | null;
  isRunning: boolean;
  /** What its latest work proved, in a sentence. Null if the proof was off. */
  proofSummary: string | null;
  spending: Spending;
}

export interface PhaseStatus {
  dir: string;
  phase: string;
  branch: string;
  /** The worktree in which it runs, while it has one. */
  worktree: string | null;
  /** Worked out from the steps: the top index is often stale. */
  status: 'pending' | 'running' | 'completed' | 'error' | 'blocked';
  steps: StepStatus[];
  holds: StepHold[];
  spending: Spending;
}

export type ListedPhase = PhaseStatus | { dir: string; status: 'missing' | 'unreadable'; problem: string };

export async function phaseStatus(folder: string, name: string): Promise<PhaseStatus> {
  await recoverAbandonedRuns();
  return describePhase(await currentPlan(usersTreeOf(folder), name));
}

/** One plan that cannot be read does not hide the others. */
export async function listPhases(folder: string): Promise<ListedPhase[]> {
  await recoverAbandonedRuns();
  const tree = usersTreeOf(folder);
  const listed = listPhaseDirs(tree);
  const elsewhere = dirsWithWorktree(tree).filter((dir) => !listed.some((other) => other.dir === dir));

  const phases = [...listed, ...elsewhere.map((dir) => ({ dir, hasFolder: false }))].map(
    async ({ dir, hasFolder }): Promise<ListedPhase[]> => {
      try {
        return [describePhase(await currentPlan(tree, dir))];
      } catch (error) {
        const { code, message } = toAgentctlError(error);
        if (elsewhere.includes(dir) && code === 'PHASE_NOT_FOUND') return [];
        return [{ dir, status: hasFolder || elsewhere.includes(dir) ? 'unreadable' : 'missing', problem: message }];
      }
    },
  );
  return (await Promise.all(phases)).flat();
}

/** The first step that is neither done nor passed over. No later one may start. */
export function nextStepOf(plan: PhasePlan): Step | undefined {
  return remainingSteps(plan)[0];
}

export function remainingSteps({ steps }: PhasePlan): Step[] {
  return steps.filter((step) => stepKind(step) !== 'completed' && stepKind(step) !== 'passed-over');
}

export function describePhase(plan: PhasePlan): PhaseStatus {
  const runs = allRunsOfPlan(plan);
  const proofs = plan.steps.map((step) => proofOfStep(plan, step));

  const steps = plan.steps.map((step, index): StepStatus => {
    const { taskId } = taskOf(plan, step);
    const own = runs.filter((run) => run.taskId === taskId);
    const isRunning = own.some(isLive);
    const detail = detailOf(step);

    return {
      step: step.step,
      name: step.name,
      // A worker may already have written that it is done.
      status: isRunning ? 'pending' : step.status,
      detail: typeof detail === 'string' && !isRunning ? detail : null,
      attempts: own.filter(({ attemptCounted }) => attemptCounted).length,
      runId: own.at(-1)?.id ?? null,
      isRunning,
      proofSummary: proofs[index]?.summary ?? null,
      spending: spendingOf(own),
    };
  });

  const status = runs.some(isLive) ? 'running' : statusOf(plan);
  const holds = proofs.flatMap((proof) => proof.holds);
  const worktree = isPhaseWorktree(plan.root) ? plan.root : null;
  return {
    dir: plan.dir,
    phase: plan.phase,
    branch: branchOf(plan),
    worktree,
    status,
    steps,
    holds,
    spending: spendingOf(runs),
  };
}

function detailOf(step: Step): unknown {
  const kind = stepKind(step);
  if (kind === 'error') return step.error_message;
  return kind === 'blocked' ? step.blocked_reason : step.summary;
}

function statusOf(plan: PhasePlan): PhaseStatus['status'] {
  const step = nextStepOf(plan);
  if (step === undefined) return plan.steps.length > 0 ? 'completed' : 'pending';

  const kind = stepKind(step);
  return kind === 'error' || kind === 'blocked' ? kind : 'pending';
}
