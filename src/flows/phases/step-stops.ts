import type { TaskHistory } from '../../attempts/task-state.ts';
import { isHoldCode } from '../../evidence/status.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { isJudgedByProof } from '../../runs/proof-under-review.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { type Warning, warningsFrom } from '../../system/errors.ts';
import { listSome, oneLine, shellWord } from '../../system/text.ts';
import { checkResult } from '../../tasks/acceptance-rules.ts';
import { concernsAbout } from '../../tasks/concerns.ts';
import { errorOfRun, type StopReason } from '../runtime/attempt-loop.ts';
import { ALREADY_FULFILLED, describeConcerns, describeFulfilled } from '../runtime/decisions.ts';

/* The reasons for which a step stops short of completed. */

export interface StepStop {
  status: 'error' | 'blocked';
  reason: string;
  /** Whether the step's task stays open, so that its work can still be accepted, committed or undone. */
  keepsTaskOpen?: true;
}

/** The index keeps only so much of a reason, and the way on must still fit. */
const MOST_CONCERN_CHARACTERS = 1300;

/** Why the attempt loop stopped after the run `last`. An outside cause is thrown, and leaves the step pending. */
export function stopAfterAttempt(why: StopReason, last: SealedResult, attempts: number, dir: string): StepStop {
  if (why === 'outside-cause') throw errorOfRun(last, 'The step is still pending. Repeat the command to go on.');
  if (why === 'question') return { status: 'blocked', reason: last.summary };
  if (why === 'fulfilled') {
    const reason = describeFulfilled(last.runId, {
      countAsDone: `agentctl phase skip ${shellWord(dir)}`,
      goOn: `agentctl phase retry ${shellWord(dir)} --note "<what is missing>"`,
    });
    return { status: 'blocked', reason: `${ALREADY_FULFILLED}: ${reason}` };
  }

  const { workerError, status } = last;
  const wayOut = workerError?.code === 'NO_CHANGE' ? ' If the step needs no change, set its status to skipped.' : '';
  const cause = `${workerError?.code ?? status}: ${workerError?.message ?? 'its answer was cut.'}`;
  return { status: 'error', reason: `After ${attempts} attempts: ${cause}${wayOut}` };
}

/**
 * Blocks a step whose work `accept` would want a note for. The proof's holds block it only if `isStrict`. The user has
 * already been warned of a step with no checks.
 */
export function needsNoteStop(
  run: RunRecord,
  result: SealedResult,
  history: TaskHistory,
  isStrict: boolean,
): StepStop | undefined {
  if (run.checkCount > 0) checkResult(run, result, history);

  const concerns = concernsAbout(run, result, history);
  const stopsAtHolds = isStrict || !isJudgedByProof(result);
  if (!concerns.some(({ code }) => stopsAtHolds || !isHoldCode(code))) return undefined;

  const reason = `${oneLine(describeConcerns(concerns) ?? '', MOST_CONCERN_CHARACTERS)} If that is right, say why before you retry: ${acceptCommand(run.id)}`;
  return { status: 'blocked', keepsTaskOpen: true, reason };
}

export const acceptCommand = (runId: string): string => `agentctl accept ${runId} --note "<why>"`;

export function usersEditsStop(paths: string[], runId: string): StepStop {
  const ways = `\`agentctl undo ${runId}\` brings your edits back, to be set aside. Or commit those files yourself.`;
  const reason = `The step changed ${listSome(paths)}, which held your uncommitted edits, so nothing was committed. ${ways}`;
  return { status: 'blocked', keepsTaskOpen: true, reason };
}

export function leftOutWarning(paths: string[] = []): Warning[] {
  return warningsFrom({
    LEFT_UNCOMMITTED:
      paths.length > 0 &&
      `No worker wrote ${listSome(paths)}, so the step's commit lacks them. If it needs them, commit them yourself.`,
  });
}
