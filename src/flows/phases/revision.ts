import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { normalizeText } from '../../system/decode.ts';
import { isJsonObject } from '../../system/user-json.ts';
import { type PhasePlan, type Step, stepKind } from './plan-files.ts';
import { findStepFile } from './step-file.ts';

type Entry = Record<string, unknown>;

/** How a step went is for its worker and the executor to write, never for a draft. */
const OUTCOME_KEY = /^(status|summary|error_message|blocked_reason|(started|completed|failed|blocked)_at)$/;

export function sameStepIn(plan: PhasePlan | undefined, { step }: Entry): Step | undefined {
  return plan?.steps.find((candidate) => String(candidate.step) === String(step));
}

export function isCompletedIn(plan: PhasePlan | undefined, step: Entry): boolean {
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
export function revisedIndex(draft: PhasePlan, plan: PhasePlan | undefined): Entry {
  const before = entriesOf(plan);
  const steps = entriesOf(draft).map((drafted) => {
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

function entriesOf(plan: PhasePlan | undefined): Entry[] {
  return Array.isArray(plan?.index.steps) ? plan.index.steps.filter(isJsonObject) : [];
}

function isSame(first: Entry, second: Entry): boolean {
  return String(first.step) === String(second.step);
}

function withoutOutcome(entry: Entry): Entry {
  return Object.fromEntries(Object.entries(entry).filter(([key]) => !OUTCOME_KEY.test(key)));
}
