import { isReadOnly } from '../contract/contract.ts';
import { checkFile, explainLineEndings } from '../evidence/verification.ts';
import type { RunPlan } from '../job/plan.ts';
import { isLive, type RunRecord } from '../ledger/runs.ts';
import { refusal, usageError } from '../system/errors.ts';
import { lineEndingsNote } from '../system/line-endings.ts';

/** For a dispatch id that has been seen before: true to hand out the earlier run, false to start afresh. Or it refuses. */
export async function isSameRun(earlier: RunRecord, plan: RunPlan, cycle: number): Promise<boolean> {
  if (failedWithoutUsingAttempt(earlier)) return false;
  refuseOtherContent(earlier, plan);
  if (earlier.cycle < cycle) return false;

  const isSameWorkspace = earlier.workspace === plan.workspace;
  if (isSameWorkspace && isLive(earlier)) return true;

  // Comparing the workspace is costly, so its code is loaded only here.
  const { changesSinceRun, hasWorkspaceChanged } = await import('./staleness.ts');
  if (isSameWorkspace && !(await hasWorkspaceChanged(earlier))) return true;
  if (isReadOnly(earlier.taskType)) return false;
  if (!isSameWorkspace) throw reused(earlier, `in ${earlier.workspace}`);

  const note = lineEndingsNote((await changesSinceRun(earlier))?.lineEndingsOnly ?? []);
  throw refusal(
    'STALE_RESULT',
    `${dispatchName(earlier)} already ran as ${earlier.id} (${earlier.status}), and the workspace has changed since.${note}`,
    `Read that result with \`agentctl await ${earlier.id}\`, judge the workspace as it is now with ` +
      `\`agentctl recheck ${earlier.id}\`, or write the next attempt with \`agentctl retry ${earlier.id}\`.`,
  );
}

export function refuseOtherContent(earlier: RunRecord | undefined, { contract }: RunPlan): void {
  if (earlier === undefined || failedWithoutUsingAttempt(earlier) || earlier.contractHash === contract.hash) return;

  const note = explainLineEndings([checkFile('contract', contract.path, earlier.contractHash)]);
  throw reused(earlier, 'with other content', note);
}

function failedWithoutUsingAttempt(run: RunRecord): boolean {
  return !isLive(run) && run.errorCode !== null && !run.attemptCounted && run.purpose !== 'recheck';
}

function reused(earlier: RunRecord, how: string, note = '') {
  const message = `${dispatchName(earlier)} was dispatched ${how}, as run ${earlier.id}.${note}`;
  const hint = `Give the new work a dispatch id of its own, or let agentctl write it: agentctl retry ${earlier.id}`;
  return usageError('DISPATCH_ID_REUSED', message, hint);
}

const dispatchName = ({ phaseId, taskId, dispatchId }: RunRecord) => `${phaseId}/${taskId}/${dispatchId}`;
