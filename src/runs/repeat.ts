import { isReadOnly } from '../contract/contract.ts';
import { isLive, type RunRecord } from '../ledger/runs.ts';
import { refusal, usageError } from '../system/errors.ts';
import { displayPath } from '../system/paths.ts';
import type { RunPlan } from './plan.ts';

/**
 * What to do with a dispatch id that has been seen before: hand out the earlier run, start afresh, or refuse.
 * `hasWorkspaceChanged` is costly, and is asked only when the answer hangs on it.
 */
export async function decideRepeat(
  earlier: RunRecord,
  { contract, workspace }: RunPlan,
  hasWorkspaceChanged: () => Promise<boolean>,
): Promise<'same-run' | 'afresh'> {
  const failedForFree = !isLive(earlier) && earlier.errorCode !== null && !earlier.attemptCounted;
  if (failedForFree) return 'afresh';

  const anotherId = `Give the new work a dispatch id of its own, or let agentctl write it: agentctl retry ${earlier.id}`;
  const name = `${contract.phaseId}/${contract.taskId}/${contract.dispatchId}`;
  if (earlier.contractHash !== contract.hash) {
    throw usageError(
      'DISPATCH_ID_REUSED',
      `${name} was dispatched with other content, as run ${earlier.id}.`,
      anotherId,
    );
  }

  const isSameWorkspace = earlier.workspace === workspace;
  if (isSameWorkspace && (isLive(earlier) || !(await hasWorkspaceChanged()))) return 'same-run';
  if (isReadOnly(contract.taskType)) return 'afresh';

  if (!isSameWorkspace) {
    throw usageError(
      'DISPATCH_ID_REUSED',
      `${name} was dispatched in ${earlier.workspace}, as run ${earlier.id}.`,
      anotherId,
    );
  }
  throw refusal(
    'STALE_RESULT',
    `${displayPath(contract.path)} already ran as ${earlier.id} (${earlier.status}), and the workspace has changed since.`,
    `Read that result with \`agentctl await ${earlier.id}\`, or check the workspace as it is now with \`agentctl recheck ${earlier.id}\`. ${anotherId}`,
  );
}
