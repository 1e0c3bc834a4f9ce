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

/** What a worker wrote in the notebook, beside what there is to judge it by. */
export interface Claims {
  before: State;
  /** With its `dropped` criteria back. */
  state: State;
  dropped: unknown[];
  /** What was wrong with the pages that have been put back. */
  flaws: string[];
  saysDone: boolean;
  saysPhaseCompleted: boolean;
  /** Why the checks do not speak for the work. Null if they do. */
  setback: string | null;
  /** A project that began with no checks is held to the first that it gains. */
  gainedChecks: ProjectChecks | null;
  /** The user's note came after this worker had started. */
  hasMissedNote: boolean;
}

/** With any other code, passing checks do not speak for the work. */
const HARMLESS = [undefined, 'SCHEMA_MISMATCH', 'NO_CHANGE'];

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
  return HARMLESS.includes(workerError?.code) && checksOf(session).every(hasRun);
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
