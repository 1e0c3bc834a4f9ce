import { flawOfId } from '../../contract/names.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { refusal, usageError } from '../../system/errors.ts';
import { refuseHomeInside } from '../../system/home.ts';
import { isFolder } from '../../system/paths.ts';
import { oneLine, shellWord } from '../../system/text.ts';
import { NO_WORKER } from '../../workers/worker.ts';
import type { FlowObserver } from '../runtime/driver.ts';
import { lockFlow, withLock } from '../runtime/lock.ts';
import { architectBrief, askForSteps, type PlanSource } from './architect.ts';
import { type DraftedStep, draftFolder, phaseDirName, planningPath, saveDraft } from './drafts.ts';
import { errorsIn, type LintFinding } from './lint.ts';
import { INDEX_FILE, phaseFolder } from './plan-files.ts';

export interface PlanOptions extends PlanSource {
  worker?: string | undefined;
}

export interface PlannedPhase {
  name: string;
  folder: string;
  steps: Pick<DraftedStep, 'step' | 'name'>[];
  findings: LintFinding[];
  /** The architect's own words. */
  summary: string;
  limitations: string[];
  /** Where the draft that this one replaced is kept. */
  earlierDraft: string | null;
  runs: string[];
  next: string;
}

/** Has an architect draft a phase's steps outside `phases/`. A draft with errors is kept too, for a person to correct. */
export async function planPhase(
  root: string,
  typed: string,
  options: PlanOptions,
  observer: FlowObserver = {},
): Promise<PlannedPhase> {
  refuseIfNested('plan a phase');
  const name = phaseDirName(root, typed);
  refuseInvalidRequest(root, name, options);
  const request = { root, name, brief: await architectBrief(root, name, options), worker: options.worker };
  const busy = () =>
    refusal('TASK_BUSY', `Another command is planning ${oneLine(name)}.`, 'Follow it with: agentctl status');

  return withLock(lockFlow('plan', planningPath(root, name), busy), async () => {
    const { steps, findings, result, runs } = await askForSteps(request, observer);
    return {
      name,
      folder: draftFolder(root, name),
      steps: steps.map(({ step, name }) => ({ step, name })),
      findings,
      summary: result.summary,
      limitations: result.limitations,
      earlierDraft: saveDraft(root, name, steps),
      runs,
      next: `agentctl phase ${errorsIn(findings).length > 0 ? 'lint' : 'approve'} ${shellWord(name)}`,
    };
  });
}

function refuseInvalidRequest(root: string, name: string, { worker }: PlanOptions): void {
  refuseHomeInside(root);

  // A new name becomes a folder and a branch.
  const isUsable = flawOfId(name) === null && name.length <= 64 && name !== INDEX_FILE && !name.endsWith('.lock');
  if (!isUsable && !isFolder(phaseFolder(root, name))) {
    throw usageError(
      'PHASE_NAME_INVALID',
      `"${oneLine(name)}" cannot be the name of a phase.`,
      'Use up to 64 letters, digits and dashes, with the goal after the name: agentctl phase plan 0-login "<goal>"',
    );
  }
  if (worker?.toLowerCase() === NO_WORKER)
    throw usageError('USAGE', 'The worker none cannot plan.', 'Name an agent, or leave the flag out.');
}
