import path from 'node:path';
import { isMirrored, isReadOnly } from '../../contract/contract.ts';
import { type Notice, noticesFrom } from '../../system/errors.ts';
import { listSome } from '../../system/text.ts';
import { readShortStatus } from '../../workspace/repository.ts';
import { type Change, isIgnored, ownRepository, type Snapshot } from '../../workspace/snapshot/snapshot.ts';
import { retakeSnapshot, takeSnapshot } from '../../workspace/snapshot/take.ts';
import type { Job, StandingViolation } from './job.ts';
import { type Journal, PATCH_FILE } from './observations.ts';
import { redactorFor } from './redactor.ts';
import { writeRunPatch } from './run-patch.ts';
import { isEnvFile, pathKinds, sortChanges } from './sort-changes.ts';
import { taskChanges } from './task-changes.ts';
import { findViolations, ruleFinder } from './violations.ts';

/** Step 4. */
export async function recordBaseline({ plan }: Job, journal: Journal): Promise<Snapshot> {
  const before = await takeSnapshot(plan.workspace, plan.config.ignore);
  const repository = ownRepository(before);

  journal.record({
    snapshots: { before: before.id },
    baseline: { head: repository?.head ?? null, status: repository ? await readShortStatus(plan.workspace) : null },
    statusOutside: await readStatusOutside(before),
    envFiles: [...before.files.keys()].filter(isEnvFile),
  });
  return before;
}

/** Step 7. */
export async function recordChanges(job: Job, journal: Journal, before: Snapshot): Promise<Snapshot> {
  const { plan, background } = job;
  const { taskType } = plan.contract;
  const ruleAtStart = ruleFinder(plan, pathKinds(job, [before]).isProtected);
  const after = await retakeSnapshot(before, (ruleFile) => ruleAtStart(ruleFile) === null);

  const { isProtected } = pathKinds(job, [before, after]);
  const { judged, ignored } = sortChanges(before, after, job);
  // A mirrored worker was not in the workspace, so what changed there is not held against its task.
  const blamed = isMirrored(taskType) ? [] : judged;
  const violations = findViolations(background.violations, blamed, { before, after }, ruleFinder(plan, isProtected));
  const wholeTask = isReadOnly(taskType) ? [] : taskChanges(background, judged, after, job);

  const envFiles = [
    ...new Set([...journal.observations.envFiles, ...judged.map((change) => change.path).filter(isEnvFile)]),
  ];
  const patch = await writeRunPatch(judged, before, path.join(job.folder, PATCH_FILE), {
    isWithheld: (change) => isIgnored(change) || isProtected(change.path),
    secrets: redactorFor(plan, envFiles).secrets,
  });
  const hasOutsideChanged = journal.observations.statusOutside !== (await readStatusOutside(before).catch(() => null));

  journal.record({
    snapshots: { after: after.id },
    envFiles,
    changes: judged,
    hasPatch: patch.isWritten,
    claimable: [...ignored, ...wholeTask].map((change) => change.path),
    violations: [...violations, ...lostRepository(before, after)],
    hasTaskChanged: wholeTask.length > 0,
    warnings: [...sideEffects(before, after, ignored, hasOutsideChanged), ...patch.warnings],
  });
  return after;
}

/** The last part of step 8. */
export async function recordCheckChanges(job: Job, journal: Journal, after: Snapshot): Promise<void> {
  const last = await retakeSnapshot(after);
  const { judged } = sortChanges(after, last, job);

  const rewritten = judged.filter((change) => change.before !== null).map((change) => change.path);
  const message = `The checks changed files that were already there: ${listSome(rewritten)}. The patch does not show this.`;
  journal.record({
    snapshots: { last: last.id },
    checkChanges: judged,
    warnings: rewritten.length > 0 ? [{ code: 'CHECK_CHANGED_FILES', message }] : [],
  });
}

async function readStatusOutside(snapshot: Snapshot): Promise<string | null> {
  return snapshot.prefix === '' ? null : readShortStatus(snapshot.workspace, [':(top)', ':(exclude).']);
}

function lostRepository(before: Snapshot, after: Snapshot): StandingViolation[] {
  return ownRepository(before) && !ownRepository(after) ? [{ path: '.git', rule: 'protected', original: null }] : [];
}

/** What changed beside the files that are judged. */
function sideEffects(before: Snapshot, after: Snapshot, ignored: Change[], hasOutsideChanged: boolean): Notice[] {
  const [was, is] = [ownRepository(before), ownRepository(after)];
  const remaining = new Set(after.lens.skippedFolders);
  const vanished = before.lens.skippedFolders.filter((folder) => !remaining.has(folder));
  const short = (head: string | null) => head?.slice(0, 12) ?? 'no commit';

  const messages = {
    HEAD_MOVED: was && is && was.head !== is.head && `HEAD moved from ${short(was.head)} to ${short(is.head)}.`,
    GIT_CONFIG_CHANGED:
      was && is && was.configurationHash !== is.configurationHash && "The repository's git configuration changed.",
    IGNORED_FILE_CHANGED:
      ignored.length > 0 && `Git-ignored files changed: ${listSome(ignored.map((change) => change.path))}.`,
    IGNORED_FOLDER_REMOVED:
      vanished.length > 0 && `Ignored folders are gone, and agentctl has no copy: ${listSome(vanished)}.`,
    CHANGED_OUTSIDE_WORKSPACE:
      hasOutsideChanged && 'The repository changed outside the workspace, where nothing is judged. See `git status`.',
  };
  return noticesFrom(messages);
}
