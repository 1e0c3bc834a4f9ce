import type { Config } from '../../config/config.ts';
import { loadConfig } from '../../config/load.ts';
import { configFoldersOf } from '../../git/locate.ts';
import type { Overrides } from '../../job/plan.ts';
import { type Warning, warningsFrom } from '../../system/errors.ts';
import { listSome, shellWord } from '../../system/text.ts';
import { runsHooks } from '../../workers/command-line.ts';
import type { Worker } from '../../workers/worker.ts';
import { workerNamed } from '../runtime/workers.ts';
import { draftState } from './drafts.ts';
import { branchOf } from './phase.ts';
import { type PhasePlan, type Step, stepKind } from './plan-files.ts';
import { remainingSteps } from './status.ts';
import { checksOfStep } from './step-contract.ts';
import { notRunWarning, readStepFile, requireReadableSteps } from './step-file.ts';
import { currentPlan } from './worktree/find-plan.ts';
import { usersTreeOf } from './worktree/record.ts';

export interface PhasePreview {
  dryRun: true;
  phase: string;
  branch: string;
  workerType: string;
  /** The steps still to do. `checks` is null for one whose file is missing. */
  steps: (Pick<Step, 'step' | 'name' | 'status'> & { scope: string[]; expectRed: boolean; checks: string[] | null })[];
  warnings: Warning[];
}

/** What `phase run` would do, going by the files as they are. Starts nothing and writes nothing. */
export async function previewPhase(folder: string, name: string, { worker: wanted }: Overrides): Promise<PhasePreview> {
  const root = usersTreeOf(folder);
  const plan = await currentPlan(root, name);
  const { config } = loadConfig(configFoldersOf(plan.root));
  const worker = workerNamed(config, wanted);
  const remaining = remainingSteps(plan);
  requireReadableSteps(plan, remaining);

  const steps = remaining.map((step) => {
    const file = readStepFile(plan, step);
    const checks = file === undefined ? null : checksOfStep({ plan, step, file, config }).map(({ command }) => command);
    const { scope = [], expectRed = false } = file ?? {};
    return { step: step.step, name: step.name, status: step.status, scope, expectRed, checks };
  });

  const warnings = [...planWarnings(plan, worker), ...remaining.flatMap((step) => stepWarnings(plan, step, config))];
  return { dryRun: true, phase: plan.phase, branch: branchOf(plan), workerType: worker.name, steps, warnings };
}

export function planWarnings({ root, dir, steps }: PhasePlan, worker: Worker): Warning[] {
  const passedOver = steps
    .filter((step) => stepKind(step) === 'passed-over')
    .map(({ step, status }) => `${step} (${status})`);

  return warningsFrom({
    DRAFT_NOT_APPROVED:
      draftState(usersTreeOf(root), dir) === 'unapproved' &&
      `A revised draft is not approved, so the approved plan runs. See \`agentctl phase approve ${shellWord(dir)}\`.`,
    HOOKS_INACTIVE:
      !runsHooks(worker) &&
      `${worker.name} will not run agentctl's hooks. Nothing warns it early; every change is still judged afterwards.`,
    STEPS_PASSED_OVER: passedOver.length > 0 && `These steps are not run: ${listSome(passedOver)}.`,
  });
}

export function stepWarnings(plan: PhasePlan, step: Step, config: Config): Warning[] {
  const file = readStepFile(plan, step);
  if (file === undefined) return [];

  const unchecked = warningsFrom({
    NOTHING_TO_CHECK:
      checksOfStep({ plan, step, file, config }).length === 0 &&
      `STEP ${step.step} HAS NOTHING TO CHECK: it has no acceptance commands, and the project has no validation. ` +
        "It will be committed on the worker's word alone.",
  });
  return [...unchecked, ...notRunWarning(file, step)];
}
