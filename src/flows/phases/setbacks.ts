import { isSpent, standingOf, type TaskHistory } from '../../attempts/task-state.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import { readSealedResult, type SealedResult } from '../../runs/sealed.ts';
import { type Notice, noticesFrom } from '../../system/errors.ts';
import { listSome } from '../../system/text.ts';
import { concernsAbout } from '../../tasks/accept.ts';
import { checkResult } from '../../tasks/acceptance-rules.ts';
import { hasOutsideCause, throwErrorOf } from '../runtime/outside-cause.ts';

/* The reasons for which a step stops short of completed. */

export interface Setback {
  status: 'error' | 'blocked';
  reason: string;
  /** Work that passed its checks stays open, to be accepted or committed. Otherwise the step's task is closed. */
  hasPassed?: true;
}

/** Whether a failure ends the step. An outside cause counts only if this command saw it: it may have been mended since. */
export function setbackOf(history: TaskHistory, justEnded: SealedResult | undefined): Setback | undefined {
  if (justEnded !== undefined && hasOutsideCause(justEnded))
    throwErrorOf(justEnded, 'The step is still pending. Repeat the command to go on.');

  const standing = standingOf(history);
  const last = standing.runs.at(-1);
  if (last?.errorCode === 'NEEDS_INPUT') return { status: 'blocked', reason: readSealedResult(last).summary };
  if (last === undefined || !isSpent(standing, 'implementation')) return undefined;

  const { workerError, status } = readSealedResult(last);
  const wayOut = last.errorCode === 'NO_CHANGE' ? ' If the step needs no change, set its status to skipped.' : '';
  return {
    status: 'error',
    reason: `After ${standing.used.implementation} attempts: ${workerError?.code ?? status}: ${workerError?.message ?? 'its answer was cut.'}${wayOut}`,
  };
}

/** What `accept` would not let through unasked. A step with nothing to check has already been warned of. */
export function concernOf(run: RunRecord, result: SealedResult, history: TaskHistory): Setback | undefined {
  if (run.checkCount > 0) checkResult(run, result, history);

  const concerns = concernsAbout(run, result, history).map(({ code, message }) => `${code}: ${message}`);
  if (concerns.length === 0) return undefined;
  return {
    status: 'blocked',
    hasPassed: true,
    reason: `${concerns.join(' ')} If that is right, say why before you retry: agentctl accept ${run.id} --note "<why>"`,
  };
}

export function mixedWork(paths: string[], run: RunRecord): Setback {
  const ways = `\`agentctl undo ${run.id}\` brings your edits back, to be set aside. Or commit those files yourself.`;
  return {
    status: 'blocked',
    hasPassed: true,
    reason: `The step changed ${listSome(paths)}, which held your uncommitted edits, so nothing was committed. ${ways}`,
  };
}

export function buriedCommits(runId: string): Setback {
  const reason = `Run ${runId} made commits that nobody has checked, and they now lie under another. Look at what they hold, and drop or keep them.`;
  return { status: 'blocked', reason };
}

export function leftOutWarning(paths: string[] = []): Notice[] {
  return noticesFrom({
    LEFT_UNCOMMITTED:
      paths.length > 0 &&
      `No worker wrote ${listSome(paths)}, so the step's commit lacks them. If it needs them, commit them yourself.`,
  });
}
