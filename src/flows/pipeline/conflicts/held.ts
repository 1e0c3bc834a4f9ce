import type { OutsideChanges } from '../../../ledger/pipeline/conflicts.ts';
import type { PlanTask } from '../../../ledger/pipeline/tasks.ts';

export const CHANGED_OUTSIDE_CONFLICT = 'CHANGED_OUTSIDE_CONFLICT';

/** The merger's changes outside the conflicting hunks, while they wait for a decision. */
export function heldChangesOf({ status, progress }: Pick<PlanTask, 'status' | 'progress'>): OutsideChanges | null {
  return status === 'merge_conflict' ? (progress.conflict?.outside ?? null) : null;
}
