import { isReadOnly } from '../contract/contract.ts';
import { checkFile, explainLineEndings } from '../evidence/verification.ts';
import type { RunPlan } from '../job/plan.ts';
import { isLive, type RunRecord } from '../ledger/runs.ts';
import { refusal, usageError } from '../system/errors.ts';
import { lineEndingsNote } from '../system/line-endings.ts';

/**
 * What to do with a dispatch id that has been seen before: hand out the earlier run, start afresh, or refuse.
 * `hasWorkspaceChanged` is costly, and is called only when the decision depends on it.
 */
export async function decideRepeat(
  earlier: RunRecord,
  plan: RunPlan,
  cycle: number,
  hasWorkspaceChanged: () => Promise<boolean>,
): Promise<'same-run' | 'afresh'> {
  if (failedWithoutUsingAttempt(earlier)) return 'afresh';
  refuseOtherContent(earlier, plan);
  if (earlier.cycle < cycle) return 'afresh';

  const isSameWorkspace = earlier.workspace === plan.workspace;
  if (isSameWorkspace && (isLive(earlier) || !(await hasWorkspaceChanged()))) return 'same-run';
  if (isReadOnly(earlier.taskType)) return 'afresh';
  if (!isSameWorkspace) throw reused(earlier, `in ${earlier.workspace}`);

  throw refusal(
    'STALE_RESULT',
    `${dispatchName(earlier)} already ran as ${earlier.id} (${earlier.status}), and the workspace has changed since.${await explainChanges(earlier)}`,
    `Read that result with \`agentctl await ${earlier.id}\`, judge the workspace as it is now with ` +
      `\`agentctl recheck ${earlier.id}\`, or write the next attempt with \`agentctl retry ${earlier.id}\`.`,
  );
}

export function refuseOtherContent(earlier: RunRecord | undefined, { contract }: RunPlan): void {
  if (earlier !== undefined && !failedWithoutUsingAttempt(earlier) && earlier.contractHash !== contract.hash)
    throw reused(
      earlier,
      'with other content',
      explainLineEndings([checkFile('contract', contract.path, earlier.contractHash)]),
    );
}

async function explainChanges(earlier: RunRecord): Promise<string> {
  const { changesSinceRun } = await import('./staleness.ts');
  return lineEndingsNote((await changesSinceRun(earlier))?.lineEndingsOnly ?? []);
}

function failedWithoutUsingAttempt(run: RunRecord): boolean {
  return !isLive(run) && run.errorCode !== null && !run.attemptCounted && run.purpose !== 'recheck';
}

function reused(earlier: RunRecord, how: string, note = '') {
  return usageError(
    'DISPATCH_ID_REUSED',
    `${dispatchName(earlier)} was dispatched ${how}, as run ${earlier.id}.${note}`,
    `Give the new work a dispatch id of its own, or let agentctl write it: agentctl retry ${earlier.id}`,
  );
}

function dispatchName({ phaseId, taskId, dispatchId }: RunRecord): string {
  return `${phaseId}/${taskId}/${dispatchId}`;
}
