import { discoverChecks, type ProjectChecks } from '../../checks/discover.ts';
import { itemText, type NotebookState, phaseStatusOf } from '../../notebook/format.ts';
import { requireState } from '../../notebook/notebook.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { unlessAgentctlError } from '../../system/errors.ts';
import { checksOf, hasMissedNote } from './contracts.ts';
import { droppedCriteria } from './criteria.ts';
import { type LongrunSession, restorePages, stateBefore } from './session.ts';

/** What a worker wrote in the notebook, with the facts against which it is judged. */
export interface Claims {
  /** The state before the worker ran. */
  before: NotebookState;
  /** The state as the worker left it, with the `dropped` criteria put back. */
  state: NotebookState;
  dropped: unknown[];
  /** What was wrong with the pages that have been put back. */
  flaws: string[];
  saysDone: boolean;
  saysPhaseCompleted: boolean;
  /** Why the run's checks are no evidence for the work. Null if they are. */
  whyUnverified: string | null;
  /** In a project that began with no checks, those that have been found since. They apply from now on. */
  gainedChecks: ProjectChecks | null;
  /** The user's note came after this worker had started. */
  hasMissedNote: boolean;
}

/** With any other error code, passing checks are no evidence for the work. */
const HARMLESS_CODES = [undefined, 'SCHEMA_MISMATCH', 'NO_CHANGE'];

/** Puts back the pages that cannot be read, and reads the rest. */
export function readClaims(result: SealedResult, session: LongrunSession): Claims {
  const { root } = session;
  const flaws = restorePages(session);
  const before = stateBefore(root);
  const written = requireState(root);

  const dropped = droppedCriteria(before, written);
  const earlierPhases = new Set(before.completed_phases.map(itemText));
  const hasPassed = flaws.length === 0 && passedChecks(result, session);

  return {
    before,
    state: { ...written, done_criteria: [...written.done_criteria, ...dropped] },
    dropped,
    flaws,
    saysDone: phaseStatusOf(written) === 'done' || (result.taskType === 'validation' && session.hasPendingClaim),
    saysPhaseCompleted: written.completed_phases.some((phase) => !earlierPhases.has(itemText(phase))),
    whyUnverified: hasPassed ? null : `its checks did not pass (${result.workerError?.code ?? 'STATE_INVALID'})`,
    gainedChecks: session.checks.length === 0 ? checksFoundIn(root) : null,
    hasMissedNote: hasMissedNote(result, session),
  };
}

export function isPhaseRefuted({ saysPhaseCompleted, whyUnverified }: Claims): boolean {
  return saysPhaseCompleted && whyUnverified !== null;
}

function passedChecks({ workerError, commands }: SealedResult, session: LongrunSession): boolean {
  const hasRun = ({ command }: { command: string }) => commands.some((ran) => ran.command === command);
  return HARMLESS_CODES.includes(workerError?.code) && checksOf(session).every(hasRun);
}

function checksFoundIn(root: string): ProjectChecks | null {
  const found = unlessAgentctlError(() => discoverChecks(root));
  return found?.checks.length ? found : null;
}
