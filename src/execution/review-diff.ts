import { compileScope } from '../contract/scope.ts';
import type { Redactor } from '../evidence/redact.ts';
import { resolveCommit } from '../git/repository.ts';
import { readablePatch } from '../snapshot/patch.ts';
import { escapePatch } from '../snapshot/patch-escapes.ts';
import { type Change, isIgnored, ownRepository, type Snapshot } from '../snapshot/snapshot.ts';
import { diffAgainstCommit } from '../snapshot/uncommitted.ts';
import { usageError } from '../system/errors.ts';
import type { Job } from './job.ts';
import { type Context, pathKinds } from './sort-changes.ts';
import { taskChanges } from './task-changes.ts';

/** Leaves room for a contract within the smallest prompt limit of any agent. */
const LARGEST_DIFF_BYTES = 120_000;

export async function diffUnderReview(job: Job, now: Snapshot, redactor: Redactor): Promise<string> {
  return escapePatch(redactor.text(await changesUnderReview(job, now)), LARGEST_DIFF_BYTES);
}

/**
 * What a review is to look at, since its mirror has no git: the changes since `diff_base` if the contract names one,
 * else the task's own work, else whatever is uncommitted within the scope.
 */
async function changesUnderReview(job: Job, now: Snapshot): Promise<string> {
  const { contract } = job.plan;
  const { isProtected, isPaperwork } = pathKinds(job, [now]);
  const isShown = (path: string) => !isProtected(path) && !isPaperwork(path);

  const own = contract.diffBase === null ? taskChanges(job.background, [], now, job) : [];
  if (own.length > 0) return shownDiff(own, now, job, LARGEST_DIFF_BYTES);

  const repository = ownRepository(now);
  if (repository === undefined) return '';

  const scope = compileScope(contract);
  const base = contract.diffBase === null ? repository.head : await resolveDiffBase(now.workspace, contract.diffBase);
  return diffAgainstCommit(now, base, (path) => scope.allows(path) && isShown(path), LARGEST_DIFF_BYTES);
}

/** Changes as text for a prompt or a brief, without the content of ignored and protected files. */
export function shownDiff(changes: Change[], now: Snapshot, context: Context, limit: number): Promise<string> {
  const { isProtected, isPaperwork } = pathKinds(context, [now]);
  const isShown = (change: Change) => !isIgnored(change) && !isProtected(change.path) && !isPaperwork(change.path);
  return readablePatch(changes.filter(isShown), now, limit);
}

export async function resolveDiffBase(workspace: string, revision: string): Promise<string> {
  const commit = await resolveCommit(workspace, revision);
  if (commit !== null) return commit;

  throw usageError(
    'DIFF_BASE_UNKNOWN',
    `\`diff_base: ${revision}\` names no commit in ${workspace}.`,
    'Correct it and dispatch again.',
  );
}
