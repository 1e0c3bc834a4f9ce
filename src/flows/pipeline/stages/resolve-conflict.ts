import type { Conflict } from '../../../ledger/pipeline/conflicts.ts';
import { describeConcerns } from '../../runtime/decisions.ts';
import { hasOwnWorkSinceHold } from '../conflicts/keep.ts';
import { writeResolutionReview } from '../contracts.ts';
import type { StageWork } from '../stage-work.ts';
import { holdsOnResolution, mergerRunOf } from './holds.ts';
import { giveUpConflict, resolveConflict } from './merge-plan-branch.ts';
import { reviewCommit } from './review.ts';

/** Ends with the resolution on the task's branch, or with the task waiting in `merge_conflict`. */
export async function resolveAndReview(job: StageWork, conflict: Conflict): Promise<void> {
  const { isKept = false, resume } = conflict;
  if (isKept && (await hasOwnWorkSinceHold(job.task))) return job.saveProgress({ conflict: null });

  const resolved = await resolveConflict(job, conflict);
  if ('failure' in resolved) return giveUpConflict(job, conflict, resolved.failure);

  // If the conflict came before the task's review, that review will cover the resolution. Whoever has kept a resolution
  // was shown what its review found.
  const { commit } = resolved;
  const objection = resume === null && !isKept ? await objectionTo(job, conflict, commit) : null;
  const isHeld = !isKept && Boolean(job.progress.conflict?.outside);
  if (isHeld || objection !== null) return giveUpConflict(job, conflict, objection ?? '');

  if (resume === null) job.saveProgress({ conflict: null, reviewed: [...job.progress.reviewed, commit] });
  else job.move(resume, { conflict: null, checked: [commit], checkedBy: mergerRunOf(job)?.id ?? null });
}

async function objectionTo(job: StageWork, conflict: Conflict, commit: string): Promise<string | null> {
  const write = () => writeResolutionReview(job, conflict);
  const { verdict, text } = await reviewCommit(job, commit, { write, provedRun: mergerRunOf(job), sideTask: 'merge' });
  if (verdict !== 'passed') return `The resolution did not pass its review. ${text}`;

  return describeConcerns(await holdsOnResolution(job, conflict, commit));
}
