import fs from 'node:fs';
import path from 'node:path';
import { keepLeftovers, keepOwnRefs, keepUnderRef } from '../../../checkout/keep-work.ts';
import { keepWholeFolder } from '../../../checkout/kept-files.ts';
import { unmatchedCopyWarnings } from '../../../checkout/provision.ts';
import { spareBytesOf } from '../../../checkout/spares.ts';
import { repositoriesWithOwnWork } from '../../../checkout/uncommitted.ts';
import { setupOf } from '../../../checkout/worktree-setup.ts';
import { listDocumentsIn } from '../../../contract/list-entry.ts';
import { createRef, deleteBranch, tipOf } from '../../../git/branch.ts';
import { hasLostItsCommit } from '../../../git/clone.ts';
import { mergeBase } from '../../../git/history.ts';
import { requireIdleBranch } from '../../../git/operation.ts';
import { readHead, resolveCommit } from '../../../git/repository.ts';
import { stopAbandonedGit } from '../../../git/supervised-git.ts';
import { isWorktree } from '../../../git/worktrees.ts';
import { getBranch, type PlanBranch } from '../../../ledger/pipeline/plans.ts';
import { isLive } from '../../../ledger/runs.ts';
import { withExclusiveTree } from '../../../runs/queue.ts';
import { unique } from '../../../system/collections.ts';
import { machineError } from '../../../system/errors.ts';
import { sha256 } from '../../../system/hash.ts';
import { summarizeFailure } from '../../../tasks/follow-up.ts';
import { recordFlowDecision } from '../../runtime/cycles.ts';
import { runChecksAlone } from '../attempts.ts';
import { writeSetup } from '../contracts.ts';
import { runTaskOf, SCHEDULER } from '../names.ts';
import { baseTip, followBase, planTip } from '../plan-branch.ts';
import { runsFor, type StageWork } from '../stage-work.ts';
import { describeWorktree } from './files.ts';
import { failedInstallWarning, provisionsOf } from './provisions.ts';

/** Makes the task's worktree or, if it is there and whole, brings it what the user has changed since. */
export async function ensureWorktree(job: StageWork): Promise<void> {
  const { branch, checkout, project, config } = job;
  await stopAbandonedGit(job.worktree);

  if (isWorktree(job.worktree) && (await hasLostItsCommit(job.worktree)))
    keepFolder(job, 'Git no longer has the commit that its worktree was on.');
  if (job.progress.startsAfresh) await startAfresh(job);
  if (isWhole(job)) return updateWorktree(job);

  await removeBroken(job);
  job.saveProgress({ copied: null });
  const plan = getBranch(job.task);
  if ((await tipOf(project.root, plan.name)) === null) await requireIdleBranch(project.root, plan.base);

  const base = await baseTip(plan);
  job.saveProgress({ baseTips: unique([...job.progress.baseTips, base]) });
  await followBase(plan, base, job.projectGit);
  await createRef(project.root, `refs/heads/${branch}`, await startOf(job, plan));

  const provisions = { ...provisionsOf(config), copy: toCopy(job) };
  const { copied, unmatched } = await checkout.createFromBranch(branch, job.projectGit, provisions);
  job.warn(...unmatchedCopyWarnings(project.root, unmatched));
  job.saveProgress({ copied, setUpFor: null });
}

function toCopy({ config, project, task: { spec } }: StageWork): string[] {
  return [...config.pipeline.copy, ...listDocumentsIn(project.root, spec.folder, spec.taskList)];
}

const isWhole = ({ progress, worktree }: StageWork) =>
  progress.copied !== null && !progress.startsAfresh && isWorktree(worktree);

async function updateWorktree(job: StageWork): Promise<void> {
  const { checkout, config, worktree, branch } = job;
  await checkout.restoreSettings();
  await withExclusiveTree(worktree, () => checkout.syncBranch(branch));

  // New copies are recorded before they are made, so that no kill can leave one to be committed.
  const known = job.progress.copied ?? [];
  const missing = await checkout.copies.findUncopied(toCopy(job), known);
  const copied = unique([...known, ...missing]);
  if (copied.length > known.length) job.saveProgress({ copied });
  checkout.copies.copyUsersChanges(copied);

  if (runsFor(job.task).at(-1)?.errorCode === 'CHECK_SETUP') {
    job.saveProgress({ setUpFor: null });
    await checkout.copies.copyNewPackages(provisionsOf(config));
  }
}

/** For the end of a stage. Whatever is in the way is reported by the next stage, or when the worktree is removed. */
export async function publishBranch(job: StageWork): Promise<void> {
  if (isWhole(job) && !runsFor(job.task).some(isLive)) await job.checkout.syncBranch(job.branch).catch(() => {});
}

/** Runs the setup at first, and again when the slot has changed or other work has been merged in. */
export async function runSetupIfNeeded(job: StageWork): Promise<void> {
  const { task, config } = job;
  const folders = ['.', ...task.spec.checks.map(({ cwd }) => cwd)].map((cwd) => path.posix.join(task.spec.folder, cwd));
  const { commands, isRequired } = setupOf(job.checkout, config.pipeline.setup, folders);
  if (commands.length === 0) return;

  const mergedIn = await mergeBase(job.worktree, 'HEAD', await planTip(getBranch(task)));
  const setupKey = sha256(JSON.stringify([isRequired ? config.pipeline.setup : commands, job.slot, mergedIn]));
  if (job.progress.setUpFor === setupKey) return;

  job.observer.onMessage?.(isRequired ? 'Running the setup.' : 'Installing packages.');
  const result = await runChecksAlone(job, () => writeSetup(job, commands), 'setup', { setup: commands });
  if (!result.deliverable) {
    const message = `The setup failed in run ${result.runId}. ${summarizeFailure(result)}`;
    if (isRequired) throw machineError('SETUP_FAILED', message, '');
    job.warn(failedInstallWarning(result));
  }
  job.saveProgress({ setUpFor: setupKey });
}

/** Where the task's branch starts. One that was deleted gets its work back. After a failed landing, it is what failed. */
async function startOf({ progress, project }: StageWork, plan: PlanBranch): Promise<string> {
  for (const known of [progress.reviewed.at(-1), progress.checked.at(-1), progress.startPoint, plan.failed]) {
    const commit = known && (await resolveCommit(project.root, known));
    if (commit) return commit;
  }
  return planTip(plan);
}

async function startAfresh(job: StageWork): Promise<void> {
  const { project, branch } = job;
  const worktree = describeWorktree(job.task);
  const tip = (await tipOf(project.root, branch)) ?? (isWorktree(job.worktree) ? await readHead(job.worktree) : null);
  const kept = tip && (await keepUnderRef(worktree, tip));
  if (kept) job.observer.onMessage?.(`The earlier work is kept as ${kept}.`);

  if (isWorktree(job.worktree)) {
    const repositories = await repositoriesWithOwnWork(worktree);
    if (repositories.length > 0) keepFolder(job, 'Its worktree holds work in another repository.');
    else job.warn(...(await keepOwnRefs(worktree)), ...(await keepLeftovers(worktree)));
    await job.checkout.remove(spareBytesOf(job.config));
  } else await removeBroken(job);
  await deleteBranch(project.root, branch);

  const note = 'The task is tried again from the start.';
  recordFlowDecision(runTaskOf(job.task), { kind: 'reopened', by: SCHEDULER, note, startsAfresh: true });
  job.saveProgress({ startsAfresh: false, copied: null, committedUpTo: job.progress.roundFrom });
}

/** A half-made worktree holds no work. One that was whole and has lost its link to git may, so its files are kept. */
async function removeBroken(job: StageWork): Promise<void> {
  const mayHoldWork = job.progress.copied !== null && fs.existsSync(job.worktree);
  if (mayHoldWork) keepFolder(job, "Its worktree was no longer one of git's.");
  await job.checkout.remove(spareBytesOf(job.config));
}

function keepFolder({ checkout, observer }: StageWork, why: string): void {
  const folder = keepWholeFolder(checkout);
  observer.onMessage?.(`${why} The files are now in ${folder}.`);
}
