import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { normalizeText } from '../../system/decode.ts';
import { type IndexEntry, objectsIn, type PhasePlan, type Step, stepKind } from './plan-files.ts';
import { findStepFile } from './step-file.ts';

/** The keys that record how a step went. Only a run of the step writes them, never a draft. */
const OUTCOME_KEY = /^(status|summary|error_message|blocked_reason|(started|completed|failed|blocked)_at)$/;

export function sameStepIn(plan: PhasePlan | undefined, step: IndexEntry): Step | undefined {
  return plan?.steps.find((candidate) => isSame(candidate, step));
}

export function isCompletedIn(plan: PhasePlan | undefined, step: IndexEntry): boolean {
  const approved = sameStepIn(plan, step);
  return approved !== undefined && stepKind(approved) === 'completed';
}

export function stepBytes(plan: PhasePlan | undefined, step: Step): Buffer | undefined {
  const approved = sameStepIn(plan, step);
  const file = plan && approved && findStepFile(plan, approved);
  return file === undefined ? undefined : fs.readFileSync(file);
}

/** Whether the draft's step says anything else than the plan's. Line endings and final blank lines do not count. */
export function isRevised(draft: PhasePlan, plan: PhasePlan | undefined, step: Step): boolean {
  const [drafted, approved] = [draft, plan].map((from) => normalizeText(String(stepBytes(from, step) ?? '')).trim());
  return drafted !== approved || step.name !== sameStepIn(plan, step)?.name;
}

export function revisedCompletedSteps(draft: PhasePlan, plan: PhasePlan | undefined): Step[] {
  return draft.steps.filter((step) => isCompletedIn(plan, step) && isRevised(draft, plan, step));
}

/** The plan's index once the draft is approved. Completed steps stay, whether or not the draft has them. */
export function revisedIndex(draft: PhasePlan, plan: PhasePlan | undefined): IndexEntry {
  const before = objectsIn(plan?.index.steps);
  const steps = objectsIn(draft.index.steps).map((drafted) => {
    const approved = before.find((entry) => isSame(entry, drafted));
    if (approved !== undefined && isCompletedIn(plan, approved)) return approved;

    const { file: _, ...described } = withoutOutcome(drafted);
    const isPassedOver = stepKind({ status: String(drafted.status) }) === 'passed-over';
    return { ...approved, ...described, status: isPassedOver ? drafted.status : (approved?.status ?? 'pending') };
  });

  let position = 0;
  for (const entry of before) {
    const found = steps.findIndex((other) => isSame(other, entry));
    if (found !== -1) position = found + 1;
    else if (isCompletedIn(plan, entry)) steps.splice(position++, 0, entry);
  }

  if (plan === undefined) return { ...withoutOutcome(draft.index), steps };

  // The plan's own keys stay as they are: its `phase` names a branch that may exist.
  const isReopened = !isDeepStrictEqual(steps, before) && steps.some(({ status }) => status === 'pending');
  return { ...plan.index, steps, ...(isReopened && { completed_at: undefined }) };
}

function isSame(first: IndexEntry, second: IndexEntry): boolean {
  return String(first.step) === String(second.step);
}

function withoutOutcome(entry: IndexEntry): IndexEntry {
  return Object.fromEntries(Object.entries(entry).filter(([key]) => !OUTCOME_KEY.test(key)));
}
