import { openCheckout } from '../checkout/open.ts';
import type { Host, Job } from '../job/job.ts';
import { Journal } from '../job/observations.ts';
import { isProofOn } from '../job/plan.ts';
import { outcomeOf } from '../proof/index.ts';
import { loadSnapshot } from '../snapshot/manifests.ts';
import { isEnvFile } from '../snapshot/special-files.ts';
import { machineError, messageOf, orUndefined } from '../system/errors.ts';
import { isFolder } from '../system/paths.ts';
import { withStore } from '../system/store.ts';
import { pathRules } from '../verdict/path-rules.ts';
import { hasAlreadyFailed } from '../verdict/verdict.ts';
import { describeCommand } from '../workers/run-worker.ts';
import { recordChecks } from './checks.ts';
import { recordChanges, recordCheckChanges } from './compare.ts';
import { sandboxOf } from './confinement.ts';
import type { Execution } from './execution.ts';
import { recordFirstSnapshot, takeFirstSnapshot } from './first-snapshot.ts';
import { removeHookHome } from './hook-home.ts';
import { recordChangesOutsidePatch } from './ignored-files.ts';
import { Launcher } from './launcher.ts';
import { type Preparation, prepareWorktree } from './prepare-worktree.ts';
import { buildPrompt } from './prompt.ts';
import { recordChecksAndProof } from './proof.ts';
import { describeWorkUnderReview } from './review-prompt.ts';
import { startProof } from './start-proof.ts';
import { watchForStrayWrites } from './stray-writes.ts';
import { saveTaskList } from './task-list.ts';
import { assignmentFor, recordWorker } from './worker.ts';

/* The only module of this folder that others import. A job goes in, and observations come out. */

export type { Preparation };

/** For a job in a task's own worktree, before `execute`. False if the run ends here, for a reason that is in the journal. */
export function prepare(job: Job, host: Host, journal: Journal, preparation: Preparation): Promise<boolean> {
  return withStore(job.store, () => prepareWorktree({ job, host, journal }, preparation));
}

/**
 * Takes a snapshot, runs the baseline and the worker, compares, and runs the checks and the proof. Each observation is
 * written to the journal in the job's folder as it is made, so it is there even if this throws.
 */
export async function execute(job: Job, host: Host, journal = new Journal(job.folder)): Promise<void> {
  if (job.plan.flow?.stateFiles !== undefined && host.judgeStateFiles === undefined)
    throw new Error('The job has state files, and its host cannot judge them.');

  return withStore(job.store, async () => {
    try {
      await runSteps({ job, host, journal });
      if (!host.cancel?.aborted) journal.record({ isComplete: true });
    } finally {
      await cleanUp(job, host, journal);
    }
  });
}

async function runSteps(execution: Execution): Promise<void> {
  const { job, host, journal } = execution;
  const { taskType, checks } = job.plan.contract;
  requireWorkspace(job);
  const first = await takeFirstSnapshot(job);
  journal.record({ envFiles: first.files.keys().filter(isEnvFile) });
  const launcher = new Launcher(
    execution,
    first.repositories.map(({ folder }) => folder),
  );

  try {
    const checkout = openCheckout(job.checkout);
    if (!checkout.isWorkspace) journal.record({ mirror: checkout.root });
    const open = { ...execution, launcher, checkout };
    // A copy has no folder yet.
    await launcher.probeSandbox(openCheckout({ kind: 'shared', folder: job.plan.workspace }));
    // The snapshot is recorded after the baseline, so that a crash cannot blame the worker for what the checks wrote.
    const start = await startProof(open, first);
    const { before, known } = start;
    const cannotStart = [...(known?.baseline.values() ?? [])].filter(({ failure }) => failure?.code === 'CHECK_SETUP');
    if (checkout.repository !== null && job.earlierWork.origin === null && cannotStart.length > 0)
      return journal.record({ checks: cannotStart.map(outcomeOf) });
    await recordFirstSnapshot(execution, before);

    const { isAgentctlFile } = pathRules(job, [before]);
    checkout.fill(before, (file) => !isAgentctlFile(file) && !isEnvFile(file));

    const diff = taskType === 'review' ? await describeWorkUnderReview(execution, before, launcher.redactor) : null;
    if (host.cancel?.aborted) return;

    host.onStage?.('working');
    const recordStrayWrites = await watchForStrayWrites(open);
    saveTaskList(job);
    await recordWorker(open, buildPrompt(job, checkout.root, diff, known?.baseline), before);

    host.onStage?.('comparing');
    journal.record({ warnings: checkout.warnings() });
    const after = await recordChanges(execution, before, known?.baseline);
    await recordStrayWrites();
    const ignored = recordChangesOutsidePatch(job, before, after);
    if (checks.length === 0 || host.cancel?.aborted || hasAlreadyFailed(journal.observations, taskType))
      return journal.record({ snapshots: { last: after.id } });

    host.onStage?.('checking');
    checkout.discardEdits();
    if (!checkout.isWorkspace) {
      await recordChecks(open);
      // Checks in a copy cannot have touched the workspace, so the verdict is about the workspace as it was before them.
      return journal.record({ snapshots: { last: after.id } });
    }
    await recordChecksAndProof(open, start, { after, ignored });
    // Checks can pass in a folder that is deleted under them, and leave nothing to deliver.
    requireWorkspace(job);
  } catch (error) {
    // This is how a cancellation ends the proof's runs.
    if (!host.cancel?.aborted || error !== host.cancel.reason) throw error;
  } finally {
    launcher.close();
  }
}

/**
 * Takes whichever snapshots a run that was cut short still lacks, and removes its copy of the workspace. Call it
 * directly only for a job whose process has died. `workerGoneAt` is a time by which its worker is known to have been dead.
 */
export function cleanUp(job: Job, host: Host, journal: Journal, workerGoneAt?: number): Promise<void> {
  return withStore(job.store, async () => {
    try {
      const execution = { job, host, journal, afterFailure: { workerGoneAt } };
      const { before, after, last } = journal.observations.snapshots;

      if (before !== undefined && after === undefined) {
        const now = await recordChanges(execution, loadSnapshot(before));
        journal.record({ snapshots: { last: now.id } });
        recordChangesOutsidePatch(job, loadSnapshot(before), now);
      } else if (after !== undefined && last === undefined) {
        await recordCheckChanges(execution, loadSnapshot(after));
      }
    } catch (error) {
      const message = `The workspace could not be compared, so changes may be missing from this result: ${messageOf(error)}`;
      journal.record({ warnings: [{ code: 'CHANGES_UNKNOWN', message }] });
    }

    if (job.plan.sandbox) orUndefined(() => [sandboxOf({ job, host, journal }).close(), removeHookHome(job)]);
    const warnings = reopenCheckout(job, journal.observations.mirror).close();
    if (warnings.length > 0) journal.record({ warnings });
  });
}

/** The prompt and the command line that the job's worker would get. Starts nothing and writes nothing. */
export function describeJob(job: Job, host: Host): { prompt: string; command: string[] } {
  const checkout = reopenCheckout(job);
  const diff =
    job.plan.contract.taskType === 'review'
      ? '## The diff under review\n\n[The diff under review is taken when the run starts.]'
      : null;
  const prompt = buildPrompt(job, checkout.root, diff, isProofOn(job.plan) ? new Map() : undefined);
  return { prompt, command: describeCommand(assignmentFor({ job, host, checkout }, prompt)) };
}

/** Claims no folder. */
function reopenCheckout({ checkout }: Job, folder = checkout.folder) {
  const unclaimed = { ...checkout, folder, preferredFolder: undefined };
  return openCheckout(unclaimed);
}

function requireWorkspace({ plan }: Job): void {
  if (isFolder(plan.workspace)) return;
  const hint = 'Restore it, and dispatch the contract again.';
  throw machineError('WORKSPACE_GONE', `The workspace ${plan.workspace} is gone.`, hint);
}
