import path from 'node:path';
import { compareSnapshots } from '../snapshot/compare.ts';
import { keepCopies, reversalsOf } from '../snapshot/restore-files.ts';
import { type Change, ownRepository, pathsOf, reversed, type Snapshot } from '../snapshot/snapshot.ts';
import { retakeSnapshot, takeTreeSnapshot } from '../snapshot/take.ts';
import { relativePath } from '../system/paths.ts';
import { listSome } from '../system/text.ts';
import { pathRules } from '../verdict/path-rules.ts';
import { NO_WORKER } from '../workers/worker.ts';
import type { OpenExecution } from './launcher.ts';

const MOST_COPIES = 200;

/**
 * A worker in a worktree can still write to the user's working tree by its path. Call this before it starts, and the function
 * that it returns afterwards. The user may be at work there too, so a change is only named, and what it replaced is kept.
 */
export async function watchForStrayWrites(execution: OpenExecution): Promise<() => Promise<void>> {
  const { job, journal, checkout } = execution;
  const { workspace, tree, config } = job.plan;
  // In the sandbox, it cannot.
  if (checkout.repository === null || job.plan.sandbox || job.plan.worker.kind === NO_WORKER) return async () => {};

  const startedAt = Date.now();
  // The user's git may be busy or broken, which is no reason to fail this run.
  const first = await takeTreeSnapshot(checkout.repository, relativePath(tree, workspace), config.ignore).catch(
    () => null,
  );

  return async () => {
    const now = first && (await retakeSnapshot(first, undefined, { mayBeBroken: true }).catch(() => null));
    const changes = first && now ? unexplainedChanges(execution, first, now, startedAt) : [];
    if (now === null || changes.length === 0) return;

    const folder = path.join(job.folder, 'overwritten');
    const kept = keepCopies((await reversalsOf(changes.slice(0, MOST_COPIES), now)).map(reversed), folder);
    const message =
      `These changed in ${now.workspace} while the worker ran in its worktree: ${listSome(pathsOf(changes))}. ` +
      `If you did not change them, the worker did.${kept.length > 0 ? ` What they held before is in ${folder}` : ''}`;
    journal.record({ warnings: [{ code: 'CHANGED_OUTSIDE_WORKSPACE', message }] });
  };
}

/** Leaves out what agentctl wrote, and what came with another commit or branch. */
function unexplainedChanges({ job, host }: OpenExecution, first: Snapshot, now: Snapshot, startedAt: number): Change[] {
  const { isAgentctlFile, isProtected } = pathRules(job, [first, now]);
  const applied = host.appliedSince?.(startedAt);
  const hasHeadMoved = ownRepository(first)?.head !== ownRepository(now)?.head;

  return compareSnapshots(first, now).filter(({ path: file, before, after }) => {
    const absolute = path.join(now.workspace, file);
    const isApplied = applied?.has(absolute) && applied.get(absolute) === after?.hash;
    const isFromGit = hasHeadMoved && (after ?? before)?.committed;
    const isNoise = (before ?? after)?.ignored && !isProtected(file);
    return !isAgentctlFile(file) && !isApplied && !isFromGit && !isNoise;
  });
}
