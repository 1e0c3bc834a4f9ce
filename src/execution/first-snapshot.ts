import path from 'node:path';
import { uncommittedPaths } from '../git/commit.ts';
import { locate } from '../git/locate.ts';
import { readShortStatus } from '../git/repository.ts';
import type { EarlierWork, Job } from '../job/job.ts';
import { usersWorkspace } from '../job/plan.ts';
import { RULE_FILE } from '../snapshot/ignore-rules.ts';
import { findSnapshot, loadSnapshot } from '../snapshot/manifests.ts';
import { GIT_HOOKS, ownRepository, pathsOf, type Snapshot } from '../snapshot/snapshot.ts';
import { takeSnapshot } from '../snapshot/take.ts';
import { relativePath } from '../system/paths.ts';
import type { Execution } from './execution.ts';

export function takeFirstSnapshot({ plan, earlierWork }: Job): Promise<Snapshot> {
  const pinned = [
    relativePath(usersWorkspace(plan), plan.contract.path),
    ...pathsOf(earlierWork.violations),
    ...(plan.flow?.stateFiles?.pinned ?? []),
  ];
  return takeSnapshot(plan.workspace, plan.config.ignore, pinned, filesThatStayWatched(earlierWork));
}

/** Records the snapshot with which the workspace is compared after the worker, and git's view of that moment. */
export async function recordFirstSnapshot({ job, journal }: Execution, before: Snapshot): Promise<void> {
  const { plan } = job;
  const status = locate(plan.workspace).git && (await readShortStatus(plan.workspace));
  const repository = ownRepository(before);

  journal.record({
    snapshots: { before: before.id },
    baseline: { head: repository?.head ?? null, status },
    uncommitted: plan.flow?.stateFiles && repository ? [...(await uncommittedPaths(plan.tree))] : null,
    statusOutside: await readStatusOutside(before),
  });
}

/** `git status` of the rest of the working tree. Null if the workspace is the whole tree. */
export async function readStatusOutside(snapshot: Snapshot): Promise<string | null> {
  return snapshot.prefix === '' ? null : readShortStatus(snapshot.workspace, [':(top)', ':(exclude).']);
}

/**
 * The files that were watched when a task began, and that a worker may since have hidden: by adding an ignore rule, or by
 * untracking a file that a rule matches. If no run has changed a rule, a new one is the user's, and may hide an untracked file.
 */
function filesThatStayWatched(earlierWork: EarlierWork): string[] {
  if (earlierWork.origin === null) return [];

  const origin = loadSnapshot(earlierWork.origin.snapshot);
  const { files, repositories } = origin;
  const watched = files.keys().filter((file) => !files.get(file)?.ignored && !file.startsWith(`${GIT_HOOKS}/`));
  const knowsTrackedFiles = repositories.every(({ unmatched }) => unmatched !== undefined);
  if (!knowsTrackedFiles || mayHaveChangedRules(earlierWork, origin)) return watched;

  const entries = repositories.flatMap(({ staged, unmatched = [] }) => [...staged, ...unmatched]);
  const trackedWithEdits = new Set(entries.map(([file]) => file));
  return watched.filter((file) => files.get(file)?.committed || trackedWithEdits.has(file));
}

/** A rule file that is itself ignored is in no run's changes, so any new text in one counts as a run's. */
function mayHaveChangedRules({ timeline, lastSeen }: EarlierWork, origin: Snapshot): boolean {
  const last = lastSeen && findSnapshot(lastSeen.snapshot);
  if (!last || timeline.some((change) => path.posix.basename(change.path) === RULE_FILE)) return true;

  const atFirst = new Map(origin.lens.ruleFiles);
  const isWatched = (file: string) => last.files.get(file) !== undefined && !last.files.get(file)?.ignored;
  return last.lens.ruleFiles.some(([file, text]) => !isWatched(file) && atFirst.get(file) !== text);
}
