import fs from 'node:fs';
import { createMirror, type Mirror } from '../checkout/mirror.ts';
import { isMirrored } from '../contract/contract.ts';
import { loadSnapshot } from '../snapshot/manifests.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { machineError, messageOf, noticesFrom } from '../system/errors.ts';
import { removeTree } from '../system/files.ts';
import { isFolder } from '../system/paths.ts';
import { listSome } from '../system/text.ts';
import { RunConsole } from './console.ts';
import { recordBaseline, recordChanges, recordCheckChanges } from './inspect.ts';
import type { Job } from './job.ts';
import { type Journal, mirrorPath } from './observations.ts';
import { buildPrompt } from './prompt.ts';
import { proveRed } from './red.ts';
import { diffUnderReview } from './review-diff.ts';
import { runChecks } from './run-checks.ts';
import { isEnvFile, pathKinds } from './sort-changes.ts';
import { hasAlreadyFailed, needsRedProof } from './verdict.ts';
import { work } from './work.ts';

export interface Controls {
  cancel: AbortSignal;
  onStage(stage: 'working' | 'comparing' | 'checking'): void;
}

/** Steps 4 to 8. Everything seen goes into the journal, even if this throws. */
export async function execute(job: Job, journal: Journal, controls: Controls): Promise<void> {
  try {
    await observe(job, journal, controls);
    if (!controls.cancel.aborted) journal.record({ isComplete: true });
  } finally {
    await wrapUp(job, journal);
  }
}

async function observe(job: Job, journal: Journal, { cancel, onStage }: Controls): Promise<void> {
  const { taskType, checks } = job.plan.contract;
  assertWorkspaceExists(job);
  const before = await recordBaseline(job, journal);
  const runConsole = new RunConsole(job, journal, cancel);

  try {
    const root = isMirrored(taskType) ? claimMirrorPath(job, journal) : job.plan.workspace;
    const mirror = isMirrored(taskType) ? mirrorOf(job, before, root) : undefined;
    const diff = taskType === 'review' ? await diffUnderReview(job, before, runConsole.redactor) : null;
    if (cancel.aborted) return;

    onStage('working');
    await work(job, journal, runConsole, root, buildPrompt(job, root, diff), before);

    onStage('comparing');
    const wasMirrorEdited = mirror !== undefined && noteMirrorEdits(mirror, journal);
    const after = await recordChanges(job, journal, before);
    if (checks.length === 0 || cancel.aborted || hasAlreadyFailed(journal.observations, taskType)) {
      return endWithoutChecks(journal, after);
    }

    onStage('checking');
    if (wasMirrorEdited) mirrorOf(job, before, root);
    for await (const outcome of runChecks(job, runConsole, { root, cancel })) {
      journal.record({ checks: [...journal.observations.checks, outcome] });
    }
    if (needsRedProof(journal.observations, job.plan.contract) && !cancel.aborted) {
      journal.record({ red: await proveRed(job, journal.observations, after, runConsole, cancel) });
    }
    // A mirror's checks cannot have touched the workspace, and the verdict speaks of it as it was.
    if (mirror === undefined) await recordCheckChanges(job, journal, after);
    else journal.record({ snapshots: { last: after.id } });
    // Checks can pass in a folder that is deleted under them, and leave nothing to deliver.
    if (mirror === undefined) assertWorkspaceExists(job);
  } finally {
    runConsole.close();
  }
}

function assertWorkspaceExists({ plan }: Job): void {
  if (isFolder(plan.workspace)) return;
  throw machineError(
    'WORKSPACE_GONE',
    `The workspace ${plan.workspace} is gone.`,
    'Restore it, and dispatch the contract again.',
  );
}

/** Takes whichever snapshots a run that was cut short still lacks, and removes its mirror. */
export async function wrapUp(job: Job, journal: Journal): Promise<void> {
  try {
    const { before, after, last } = journal.observations.snapshots;
    const failed = { ...job, skipsLongPaths: true };

    if (before !== undefined && after === undefined) {
      endWithoutChecks(journal, await recordChanges(failed, journal, loadSnapshot(before)));
    } else if (after !== undefined && last === undefined) {
      await recordCheckChanges(failed, journal, loadSnapshot(after));
    }
  } catch (error) {
    const message = `The workspace could not be compared, so changes may be missing from this result: ${messageOf(error)}`;
    journal.record({ warnings: [{ code: 'CHANGES_UNKNOWN', message }] });
  }

  try {
    removeTree(journal.observations.mirror ?? mirrorPath(job.plan.runId));
  } catch (error) {
    journal.record({
      warnings: [{ code: 'MIRROR_LEFT', message: `The mirror could not be removed: ${messageOf(error)}` }],
    });
  }
}

function endWithoutChecks(journal: Journal, after: Snapshot): void {
  journal.record({ snapshots: { last: after.id } });
}

/** Some agents resume a conversation only in the directory where it began, so that path is used again if it is free. */
function claimMirrorPath({ plan, sessionMirror }: Job, journal: Journal): string {
  // This gives undefined when the folder was there already.
  const isClaimed = sessionMirror !== undefined && fs.mkdirSync(sessionMirror, { recursive: true }) !== undefined;
  const mirror = isClaimed ? sessionMirror : mirrorPath(plan.runId);
  journal.record({ mirror });
  return mirror;
}

function mirrorOf(job: Job, snapshot: Snapshot, root: string): Mirror {
  const { isPaperwork } = pathKinds(job, [snapshot]);
  return createMirror(snapshot, root, (file) => !isPaperwork(file) && !isEnvFile(file));
}

/** Says whether there were any. */
function noteMirrorEdits(mirror: Mirror, journal: Journal): boolean {
  const edits = mirror.edits();
  const messages = {
    MIRROR_EDITS_DISCARDED: edits.length > 0 && `The worker's edits in the mirror were discarded: ${listSome(edits)}.`,
    MIRROR_LINKS_DROPPED:
      mirror.droppedLinks.length > 0 &&
      `Links that lead out of the mirror were left out of it: ${listSome(mirror.droppedLinks)}.`,
  };
  journal.record({ warnings: noticesFrom(messages) });
  return edits.length > 0;
}
