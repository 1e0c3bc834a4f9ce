import type { Config } from '../../config/schema.ts';
import type { Check } from '../../contract/contract.ts';
import { loadPlan } from '../../runs/plan.ts';
import type { PhasePlan, Step } from './plan-files.ts';
import { projectChecks } from './project.ts';
import type { StepFile } from './step-file.ts';
import { runsOfPlan } from './step-task.ts';

export interface StepAtHand {
  plan: PhasePlan;
  step: Step;
  file: StepFile;
  config: Config;
}

/** The step's own commands, then the whole project's. */
export function checksOf(hand: StepAtHand): Check[] {
  return distinct([...hand.file.checks, ...projectChecksOf(hand)]);
}

/**
 * Discovery reads files that workers edit. So a step may add to the project's checks, but those that the phase has
 * run before stay, unless the user has configured them.
 */
export function projectChecksOf({ plan, config }: StepAtHand): Check[] {
  const last = config.phases.validate === null ? runsOfPlan(plan).at(-1) : undefined;
  const earlier = (last && loadPlan(last.id).flow?.projectChecks) ?? [];

  try {
    return distinct([...earlier, ...projectChecks(plan.root, config).checks]);
  } catch (error) {
    // A worker has broken the file, and those checks will tell its successor so.
    if (earlier.length > 0) return earlier;
    throw error;
  }
}

function distinct(checks: Check[]): Check[] {
  return checks.filter((check, index) => checks.findIndex((other) => isSameCheck(check, other)) === index);
}

export function isSameCheck(one: Check, other: Check): boolean {
  return one.command.trim() === other.command.trim() && one.cwd === other.cwd;
}
