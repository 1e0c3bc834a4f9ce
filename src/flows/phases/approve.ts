import { refuseIfNested } from '../../runs/nesting.ts';
import { AgentctlError, refusal, usageError, type Warning } from '../../system/errors.ts';
import { displayPath, relativePath } from '../../system/paths.ts';
import { listSome, plural, shellWord } from '../../system/text.ts';
import { digestOfDraft, draftState, findPhaseDraft, phaseDirName, recordApproval } from './drafts.ts';
import { describeLintFinding, errorsIn, lintDraft, noSuchPhase } from './lint.ts';
import { lockPhases } from './phase.ts';
import { addToListing, findPlan, type PhasePlan, phaseFolder, staysInside, stepKind } from './plan-files.ts';
import { isRevised, revisedCompletedSteps, sameStepIn, writePlan } from './revision.ts';
import { stepFileName } from './step-file.ts';
import { workingRootOf } from './worktree/record.ts';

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
  if (plan !== undefined && draftState(root, name) !== 'unapproved')
    return { name, outcome: 'already-approved', written: [], backup: null, warnings: [], next };

  const digest = digestOfDraft(root, name);
  const draft = findPhaseDraft(root, name);
  if (draft === undefined) throw noSuchPhase(root, name);
  refuseInvalidDraft(draft, plan);
  // Only its worktree knows which steps a phase has completed there.
  const working = workingRootOf(root, name);
  if (working !== root) refuseInvalidDraft(draft, findPlan(working, name));

  const { written, backup } = writePlan(phaseFolder(root, draft.dir), draft, plan);
  const warnings = notPendingWarnings(draft, plan);
  try {
    written.push(...addToListing(root, name));
  } catch (error) {
    if (!(error instanceof AgentctlError)) throw error;
    warnings.push({ code: 'LISTING_UNCHANGED', message: `${error.message} The phase runs without an entry there.` });
  }

  recordApproval(root, name, digest);
  const fromRoot = (file: string) => relativePath(root, file);
  return { name, outcome: 'approved', written: written.map(fromRoot), backup, warnings, next };
}

function refuseInvalidDraft(draft: PhasePlan, plan: PhasePlan | undefined): void {
  const completed = revisedCompletedSteps(draft, plan).map(({ step }) => `step ${step}`);
  if (completed.length > 0) {
    const message = `The draft changes what is completed: ${listSome(completed)}. Nothing was written.`;
    const hint = `Leave that out of ${displayPath(draft.indexFile)}, and put the change in a step with a new number.`;
    throw refusal('STEP_COMPLETED', message, hint);
  }

  const errors = errorsIn(lintDraft(draft, plan)).map(describeLintFinding);
  for (const step of draft.steps) {
    const file = stepFileName(step);
    if (!staysInside(phaseFolder(draft.root, draft.dir), file)) errors.push(`${file} leads outside the plan's folder.`);
  }
  if (errors.length > 0) {
    const message = `The draft has ${plural(errors.length, 'error')}, and nothing was written:\n${errors.join('\n')}`;
    const hint = `Correct the files in ${displayPath(draft.folder)}, and repeat the command.`;
    throw usageError('DRAFT_INVALID', message, hint);
  }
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
