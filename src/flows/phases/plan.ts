import { flawOfId } from '../../contract/names.ts';
import { exitCodeOf } from '../../evidence/status.ts';
import type { Lock } from '../../ledger/locks.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { AgentctlError, EXIT, refusal, usageError } from '../../system/errors.ts';
import { removeTree } from '../../system/files.ts';
import { refuseHomeInside } from '../../system/home.ts';
import { renderTemplate } from '../../system/package.ts';
import { isFolder } from '../../system/paths.ts';
import { fenced, oneLine, shellWord } from '../../system/text.ts';
import { NO_WORKER } from '../../workers/worker.ts';
import type { FlowObserver } from '../runtime/driver.ts';
import { lockFlow } from '../runtime/lock.ts';
import {
  type ArchitectRequest,
  architectBrief,
  askArchitect,
  type PlanSource,
  parseArchitectReport,
} from './architect.ts';
import { type DraftedStep, draftFolder, phaseDirName, planningPath, saveDraft, writeSteps } from './drafts.ts';
import { describeLintFinding, errorsIn, type LintFinding, lintDraft } from './lint.ts';
import { findPlan, INDEX_FILE, phaseFolder, readPlanIn } from './plan-files.ts';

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

/** The steps from one run of the architect. There are no steps if its report could not be read. */
interface ArchitectAnswer {
  result: SealedResult;
  steps: DraftedStep[];
  findings: LintFinding[];
  flaws: string[];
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
  const brief = await architectBrief(root, name, options, findPlan(root, name));

  const lock = lockPlanning(root, name);
  try {
    const answers = await askForSteps({ root, name, brief, worker: options.worker }, observer);
    const chosen = answers.findLast(({ steps }) => steps.length > 0);
    if (chosen === undefined) throw noDraftError(answers.at(-1) ?? answers[0]);

    const { steps, findings, result } = chosen;
    return {
      name,
      folder: draftFolder(root, name),
      steps: steps.map(({ step, name }) => ({ step, name })),
      findings,
      summary: result.summary,
      limitations: result.limitations,
      earlierDraft: saveDraft(root, name, steps),
      runs: answers.map((answer) => answer.result.runId),
      next: `agentctl phase ${errorsIn(findings).length > 0 ? 'lint' : 'approve'} ${shellWord(name)}`,
    };
  } finally {
    lock.release();
  }
}

/** Asks the architect, and once more if its steps cannot be used. */
async function askForSteps(
  request: ArchitectRequest,
  observer: FlowObserver,
): Promise<[ArchitectAnswer, ...ArchitectAnswer[]]> {
  const first = readAnswer(await askArchitect(request, observer), request);
  if (first.flaws.length === 0 || hasFailed(first.result)) return [first];

  observer.onMessage?.(`The steps cannot be used as they are. Asking once more.\n  ${first.flaws.join('\n  ')}`);
  const addition = renderTemplate('phases/plan-again.md', {
    flaws: fenced(first.flaws.join('\n')),
    report: fenced(first.result.report ?? ''),
  });
  return [first, readAnswer(await askArchitect(request, observer, addition), request)];
}

function readAnswer(result: SealedResult, { root, name }: ArchitectRequest): ArchitectAnswer {
  const unusable = (flaw: string) => ({ result, steps: [], findings: [], flaws: [flaw] });
  if (hasFailed(result)) return unusable('The run failed.');
  if (result.outputTruncated) return unusable('The answer was too long, and was cut. Write fewer or shorter steps.');

  const read = parseArchitectReport(result.report ?? '');
  if ('flaw' in read) return unusable(read.flaw);

  const trial = planningPath(root, name, 'trial');
  try {
    removeTree(trial);
    writeSteps(trial, root, name, read.steps);
    const findings = lintDraft(readPlanIn(root, name, trial), findPlan(root, name));
    return { result, steps: read.steps, findings, flaws: errorsIn(findings).map(describeLintFinding) };
  } finally {
    removeTree(trial);
  }
}

/** A malformed answer may still hold the steps, and is worth a second run if it does not. */
function hasFailed({ workerError }: SealedResult): boolean {
  return workerError !== null && workerError.code !== 'SCHEMA_MISMATCH';
}

function noDraftError({ result, flaws }: ArchitectAnswer): AgentctlError {
  const { workerError, runId, summary } = result;
  const see = `See \`agentctl await ${runId}\`.`;

  if (workerError === null || !hasFailed(result)) {
    const message = `No draft was written, since the architect's report could not be read. ${flaws.join(' ')}`;
    const hint = `${see} Try a narrower goal or another --worker.`;
    return new AgentctlError(EXIT.failed, 'PLAN_UNREADABLE', message, hint);
  }

  const [message, hint] =
    workerError.code === 'NEEDS_INPUT'
      ? [`The architect asks: ${oneLine(summary, 1500)}`, 'Repeat the command with the answer in the goal.']
      : [oneLine(workerError.message, 1500), `${see} Then repeat the command.`];
  return new AgentctlError(exitCodeOf(result), workerError.code, `No draft was written. ${message}`, hint);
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
  if (worker?.toLowerCase() === NO_WORKER) {
    throw usageError('USAGE', 'The worker none cannot plan.', 'Name an agent, or leave the flag out.');
  }
}

function lockPlanning(root: string, name: string): Lock {
  return lockFlow('plan', planningPath(root, name), () =>
    refusal('TASK_BUSY', `Another command is planning ${oneLine(name)}.`, 'Follow it with: agentctl status'),
  );
}
