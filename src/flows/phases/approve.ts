import fs from 'node:fs';
import path from 'node:path';
import { refuseIfNested } from '../../runs/nesting.ts';
import { AgentctlError, refusal, usageError, type Warning } from '../../system/errors.ts';
import { copyAtomically, ifPresent, isJsonObject, writeAtomically } from '../../system/files.ts';
import { displayPath, relativePath } from '../../system/paths.ts';
import { listSome, plural, shellWord } from '../../system/text.ts';
import { formatUserJson, readUserJson, writeUserJson } from '../../system/user-json.ts';
import {
  digestOfDraft,
  draftState,
  findPhaseDraft,
  nextNumberedPath,
  phaseDirName,
  planningPath,
  recordApproval,
} from './drafts.ts';
import { describeLintFinding, errorsIn, lintDraft, noSuchPhase } from './lint.ts';
import { lockPhases } from './phase.ts';
import {
  findPlan,
  INDEX_FILE,
  isEntryOf,
  listingFile,
  type PhasePlan,
  phaseFolder,
  staysInside,
  stepKind,
} from './plan-files.ts';
import { isCompletedIn, isRevised, revisedCompletedSteps, revisedIndex, sameStepIn, stepBytes } from './revision.ts';
import { stepFileName } from './step-file.ts';

export interface ApprovedPhase {
  name: string;
  outcome: 'approved' | 'already-approved';
  /** The files that changed, from the project's root. */
  written: string[];
  /** Where the earlier versions of the replaced files are. */
  backup: string | null;
  warnings: Warning[];
  next: string;
}

/** Turns a draft into a plan under `phases/`. It starts nothing and commits nothing. */
export function approvePhase(root: string, typed: string): ApprovedPhase {
  refuseIfNested('approve a plan');
  const lock = lockPhases(root);
  try {
    return approve(root, phaseDirName(root, typed));
  } finally {
    lock.release();
  }
}

function approve(root: string, name: string): ApprovedPhase {
  const next = `agentctl phase run ${shellWord(name)}`;

  const plan = findPlan(root, name);
  if (plan !== undefined && draftState(root, name) !== 'unapproved') {
    return { name, outcome: 'already-approved', written: [], backup: null, warnings: [], next };
  }

  const digest = digestOfDraft(root, name);
  const draft = findPhaseDraft(root, name);
  if (draft === undefined) throw noSuchPhase(root, name);
  refuseInvalidDraft(draft, plan);

  const { written, backup } = writePlan(draft, plan);
  const warnings = notPendingWarnings(draft, plan);
  try {
    if (addToListing(root, name)) written.push(listingFile(root));
  } catch (error) {
    if (!(error instanceof AgentctlError)) throw error;
    warnings.push({ code: 'LISTING_UNCHANGED', message: `${error.message} The phase runs without an entry there.` });
  }

  recordApproval(root, name, digest);
  return {
    name,
    outcome: 'approved',
    written: written.map((file) => relativePath(root, file)),
    backup,
    warnings,
    next,
  };
}

function refuseInvalidDraft(draft: PhasePlan, plan: PhasePlan | undefined): void {
  const place = displayPath(draft.folder);
  const completed = revisedCompletedSteps(draft, plan).map(({ step }) => `step ${step}`);
  if (completed.length > 0) {
    throw refusal(
      'STEP_COMPLETED',
      `The draft changes what is completed: ${listSome(completed)}. Nothing was written.`,
      `Leave that out of ${path.join(place, INDEX_FILE)}, and put the change in a step with a new number.`,
    );
  }

  const errors = errorsIn(lintDraft(draft, plan)).map(describeLintFinding);
  for (const step of draft.steps) {
    const file = stepFileName(step);
    if (!staysInside(phaseFolder(draft.root, draft.dir), file)) errors.push(`${file} leads outside the plan's folder.`);
  }
  if (errors.length > 0) {
    throw usageError(
      'DRAFT_INVALID',
      `The draft has ${plural(errors.length, 'error')}, and nothing was written:\n${errors.join('\n')}`,
      `Correct the files in ${place}, and repeat the command.`,
    );
  }
}

/** The index goes last, so that it never names a file that is not there yet. The file of a dropped step stays. */
function writePlan(draft: PhasePlan, plan: PhasePlan | undefined): { written: string[]; backup: string | null } {
  const folder = phaseFolder(draft.root, draft.dir);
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

/** Adds the phase to `phases/index.json`, or makes it `pending` there again. Returns whether that changed the file. */
function addToListing(root: string, dir: string): boolean {
  const file = listingFile(root);
  const { value = { phases: [] }, style } = readUserJson(file) ?? {};
  if (!isJsonObject(value) || !Array.isArray(value.phases)) {
    throw usageError('LISTING_INVALID', `${displayPath(file)} has no list of "phases".`, 'Add one.');
  }

  const entry = value.phases.filter(isJsonObject).find((candidate) => isEntryOf(dir, candidate));
  const hasWork = findPlan(root, dir)?.steps.some((step) => stepKind(step) === 'pending');

  if (entry === undefined) value.phases.push({ dir, status: 'pending' });
  else if (!hasWork || stepKind({ status: String(entry.status) }) !== 'completed') return false;
  else Object.assign(entry, { status: 'pending', completed_at: undefined });

  writeUserJson(file, value, style);
  return true;
}

/** Approving a revised step does not reopen it. That takes `phase retry`, which records who decided it. */
function notPendingWarnings(draft: PhasePlan, plan: PhasePlan | undefined): Warning[] {
  return draft.steps.flatMap((step) => {
    const approved = sameStepIn(plan, step);
    if (approved === undefined || stepKind(approved) === 'pending' || !isRevised(draft, plan, step)) return [];

    const remedy = ['error', 'blocked'].includes(stepKind(approved))
      ? `Reopen it with: agentctl phase retry ${shellWord(draft.dir)}`
      : 'Set it to "pending" to have it run.';
    return { code: 'STEP_NOT_PENDING', message: `Step ${step.step} keeps its status "${approved.status}". ${remedy}` };
  });
}
