import { historyOf } from '../../attempts/history.ts';
import { getRun } from '../../ledger/runs.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import { oneLine } from '../../system/text.ts';
import { workLeftBy } from '../../tasks/current-work.ts';
import { fingerprintOf, signatureOf, UNTOUCHED } from './progress.ts';
import { failedOutside } from './run-stops.ts';
import type { Iteration, Session } from './session.ts';

/** What a run showed, before its claims are judged. */
export function iterationOf(result: SealedResult, session: Session, isMending: boolean): Iteration {
  const run = getRun(result.runId);
  const work = workLeftBy(run, historyOf(session.task));
  const commandsThat = (pass: boolean) =>
    result.commands.filter(({ failure }) => (failure === null) === pass).map(({ command }) => command);
  const [passed, failed] = [commandsThat(true), commandsThat(false)];
  const hasEverPassed = (command: string) =>
    session.failingAtStart?.includes(command) === false ||
    session.iterations.some(({ checks }) => checks?.passed.includes(command));

  return {
    runId: run.id,
    sequence: run.sequence,
    counts: run.taskType === 'implementation' && (run.attemptCounted || !failedOutside(result)),
    summary: oneLine(result.summary, 300),
    tree: work ? fingerprintOf(work.changes) : (session.iterations.at(-1)?.tree ?? UNTOUCHED),
    checks: result.commands.length === 0 ? null : { passed, failed, signature: signatureOf(result.commands) },
    isFix: isMending || failed.some(hasEverPassed),
    hasCrashed: run.errorCode === 'WORKER_CRASHED',
    criteria: [],
    review: null,
    stop: null,
  };
}
