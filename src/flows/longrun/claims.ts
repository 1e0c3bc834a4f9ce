import { discoverChecks, type ProjectChecks } from '../../checks/discover.ts';
import { type State, statusOf, textOf } from '../../notebook/format.ts';
import { restoreGoodCopy } from '../../notebook/good-copy.ts';
import { requireState } from '../../notebook/notebook.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { AgentctlError } from '../../system/errors.ts';
import { checksOf, hasMissedNote } from './contracts.ts';
import { droppedCriteria } from './criteria.ts';
import { goodCopyPath, stateBefore } from './last-good.ts';
import type { Session } from './session.ts';

/** What a worker wrote in the notebook, with the facts against which it is judged. */
export interface Claims {
  /** The state before the worker ran. */
  before: State;
  /** The state as the worker left it, with the `dropped` criteria put back. */
  state: State;
  dropped: unknown[];
  /** What was wrong with the pages that have been put back. */
  flaws: string[];
  saysDone: boolean;
  saysPhaseCompleted: boolean;
  /** Why the run's checks are no evidence for the work. Null if they are. */
  setback: string | null;
  /** In a project that began with no checks, those that have been found since. They apply from now on. */
  gainedChecks: ProjectChecks | null;
  /** The user's note came after this worker had started. */
  hasMissedNote: boolean;
}

/** With any other error code, passing checks are no evidence for the work. */
const HARMLESS_CODES = [undefined, 'SCHEMA_MISMATCH', 'NO_CHANGE'];

/** Puts back the pages that cannot be read, and reads the rest. */
export function readClaims(result: SealedResult, session: Session): Claims {
  const { root, objective } = session;
  const flaws = restoreGoodCopy(root, goodCopyPath(root), objective);
  const before = stateBefore(root);
  const written = requireState(root);

  const dropped = droppedCriteria(before, written);
  const earlierPhases = new Set(before.completed_phases.map(textOf));
  const hasPassed = flaws.length === 0 && passedChecks(result, session);

  return {
    before,
    state: { ...written, done_criteria: [...written.done_criteria, ...dropped] },
    dropped,
    flaws,
    saysDone: statusOf(written) === 'done' || (result.taskType === 'validation' && session.hasPendingClaim),
    saysPhaseCompleted: written.completed_phases.some((phase) => !earlierPhases.has(textOf(phase))),
    setback: hasPassed ? null : `its checks did not pass (${result.workerError?.code ?? 'STATE_INVALID'})`,
    gainedChecks: session.checks.length === 0 ? checksFoundIn(root) : null,
    hasMissedNote: hasMissedNote(result, session),
  };
}

export function isPhaseRefuted({ saysPhaseCompleted, setback }: Claims): boolean {
  return saysPhaseCompleted && setback !== null;
}

function passedChecks({ workerError, commands }: SealedResult, session: Session): boolean {
  const hasRun = ({ command }: { command: string }) => commands.some((ran) => ran.command === command);
  return HARMLESS_CODES.includes(workerError?.code) && checksOf(session).every(hasRun);
}

function checksFoundIn(root: string): ProjectChecks | null {
  try {
    const found = discoverChecks(root);
    return found.checks.length > 0 ? found : null;
  } catch (error) {
    if (error instanceof AgentctlError) return null;
    throw error;
  }
}
