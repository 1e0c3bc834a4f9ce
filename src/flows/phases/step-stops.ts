import type { TaskHistory } from '../../attempts/task-state.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { type Warning, warningsFrom } from '../../system/errors.ts';
import { listSome } from '../../system/text.ts';
import { concernsAbout } from '../../tasks/accept.ts';
import { checkResult } from '../../tasks/acceptance-rules.ts';
import { errorOfRun, type StopReason } from '../runtime/attempt-loop.ts';

/* The reasons for which a step stops short of completed. */

export interface StepStop {
  status: 'error' | 'blocked';
  reason: string;
  /** Whether the step's task stays open, so that its work can still be accepted, committed or undone. */
  keepsTaskOpen?: true;
}

/** Why the attempt loop stopped after the run `last`. An outside cause is thrown, and leaves the step pending. */
export function stopAfterAttempt(why: StopReason, last: SealedResult, attempts: number): StepStop {
  if (why === 'outside-cause') throw errorOfRun(last, 'The step is still pending. Repeat the command to go on.');
  if (why === 'question') return { status: 'blocked', reason: last.summary };

  const { workerError, status } = last;
  const wayOut = workerError?.code === 'NO_CHANGE' ? ' If the step needs no change, set its status to skipped.' : '';
  const cause = `${workerError?.code ?? status}: ${workerError?.message ?? 'its answer was cut.'}`;
  return { status: 'error', reason: `After ${attempts} attempts: ${cause}${wayOut}` };
}

/** Blocks a step whose work `accept` would want a note for. The user has already been warned of a step with no checks. */
export function needsNoteStop(run: RunRecord, result: SealedResult, history: TaskHistory): StepStop | undefined {
  if (run.checkCount > 0) checkResult(run, result, history);

  const concerns = concernsAbout(run, result, history).map(({ code, message }) => `${code}: ${message}`);
  if (concerns.length === 0) return undefined;

  const reason = `${concerns.join(' ')} If that is right, say why before you retry: agentctl accept ${run.id} --note "<why>"`;
  return { status: 'blocked', keepsTaskOpen: true, reason };
}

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
