import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { normalizeText } from '../../system/decode.ts';
import { copyAtomically, ifPresent, writeAtomically } from '../../system/files.ts';
import { formatUserJson, readUserJson, writeUserJson } from '../../system/user-json.ts';
import { nextNumberedPath, planningPath } from './drafts.ts';
import { INDEX_FILE, type IndexEntry, objectsIn, type PhasePlan, type Step, stepKind } from './plan-files.ts';
import { findStepFile, stepFileName } from './step-file.ts';

/** The keys that record how a step went. Only a run of the step writes them, never a draft. */
const OUTCOME_KEY = /^(status|summary|error_message|blocked_reason|(started|completed|failed|blocked)_at)$/;

export function sameStepIn(plan: PhasePlan | undefined, step: IndexEntry): Step | undefined {
  return plan?.steps.find((candidate) => isSame(candidate, step));
}

export function isCompletedIn(plan: PhasePlan | undefined, step: IndexEntry): boolean {
  const approved = sameStepIn(plan, step);
  return approved !== undefined && stepKind(approved) === 'completed';
}

function stepBytes(plan: PhasePlan | undefined, step: Step): Buffer | undefined {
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
function revisedIndex(draft: PhasePlan, plan: PhasePlan | undefined): IndexEntry {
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

/** The index goes last, so that it never names a file that is not there yet. The file of a dropped step stays. */
export function writePlan(folder: string, draft: PhasePlan, plan: PhasePlan | undefined) {
  const indexFile = path.join(folder, INDEX_FILE);
  const index = revisedIndex(draft, plan);
  const style = readUserJson(indexFile)?.style;

  const stepFiles = draft.steps
    .filter((step) => !isCompletedIn(plan, step))
    .map((step) => ({ file: path.join(folder, stepFileName(step)), bytes: stepBytes(draft, step) ?? Buffer.alloc(0) }));
  const changes = [...stepFiles, { file: indexFile, bytes: formatUserJson(index, style) }].filter(
    ({ file, bytes }) => !ifPresent(() => fs.readFileSync(file))?.equals(bytes),
  );

  const replaced = changes.filter(({ file }) => fs.existsSync(file));
  const backup = replaced.length === 0 ? null : nextNumberedPath(planningPath(draft.root, draft.dir, 'replaced'));
  if (backup !== null)
    for (const { file } of replaced) copyAtomically(file, path.join(backup, path.relative(folder, file)));

  for (const { file, bytes } of changes) {
    if (file === indexFile) writeUserJson(file, index, style);
    else writeAtomically(file, bytes);
  }
  return { written: changes.map(({ file }) => file), backup };
}
