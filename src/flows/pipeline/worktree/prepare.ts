import fs from 'node:fs';
import { keepLeftovers, keepUnderRef, keepWholeFolder } from '../../../checkout/keep-work.ts';
import { repositoriesWithOwnWork } from '../../../checkout/uncommitted.ts';
import { createRef, deleteBranch, tipOf } from '../../../git/branch.ts';
import { mergeBase } from '../../../git/history.ts';
import { requireIdleBranch } from '../../../git/operation.ts';
import { readHead, resolveCommit } from '../../../git/repository.ts';
import { stopAbandonedGit } from '../../../git/supervised-git.ts';
import { isWorktree } from '../../../git/worktrees.ts';
import { getBranch, type PlanBranch } from '../../../ledger/pipeline/plans.ts';
import { unique } from '../../../system/collections.ts';
import { machineError, warningsFrom } from '../../../system/errors.ts';
import { sha256 } from '../../../system/hash.ts';
import { listSome } from '../../../system/text.ts';
import { summarizeFailure } from '../../../tasks/follow-up.ts';
import { recordFlowDecision } from '../../runtime/cycles.ts';
import { runChecksAlone } from '../attempts.ts';
import { writeSetup } from '../contracts.ts';
import { runTaskOf, SCHEDULER } from '../names.ts';
import { baseTip, followBase, planTip } from '../plan-branch.ts';
import type { StageWork } from '../stage-work.ts';
import { describeWorktree } from './files.ts';

/** Makes the task's worktree, unless it is there and whole. */
export async function ensureWorktree(job: StageWork): Promise<void> {
  const { branch, checkout, project, config } = job;
  await stopAbandonedGit(job.worktree);

  if (job.progress.startsAfresh) await startAfresh(job);
  if (job.progress.copied !== null && isWorktree(job.worktree)) return;

  await removeBroken(job);
  job.saveProgress({ copied: null });
  const plan = getBranch(job.task);
  if ((await tipOf(project.root, plan.name)) === null) await requireIdleBranch(project.root, plan.base);

  const base = await baseTip(plan);
  job.saveProgress({ baseTips: unique([...job.progress.baseTips, base]) });
  await followBase(plan, base, { ...job.git, cwd: project.root });
  await createRef(project.root, `refs/heads/${branch}`, await startOf(job, plan));
  await checkout.createOnBranch(branch, job.git);

  const { copied, unmatched } = await checkout.copyIn(config.pipeline.copy);
  const missing =
    unmatched.length > 0 && `Nothing in ${project.root} matches \`pipeline.copy\`: ${listSome(unmatched)}.`;
  job.warn(...warningsFrom({ COPY_MISSING: missing }));
  job.saveProgress({ copied, setUpFor: null });
}

/** Runs `pipeline.setup` at first, and again when the slot has changed or other work has been merged in. */
export async function runSetupIfNeeded(job: StageWork): Promise<void> {
  const { setup } = job.config.pipeline;
  if (setup.length === 0) return;

  const mergedIn = await mergeBase(job.worktree, 'HEAD', await planTip(getBranch(job.task)));
  const setupKey = sha256(JSON.stringify([setup, job.slot, mergedIn]));
  if (job.progress.setUpFor === setupKey) return;

  job.observer.onMessage?.('Running `pipeline.setup`.');
  const result = await runChecksAlone(job, writeSetup, 'setup');
  if (!result.deliverable) {
    const message = `\`pipeline.setup\` failed in run ${result.runId}. ${summarizeFailure(result)}`;
    throw machineError('SETUP_FAILED', message, '');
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
    else job.warn(...(await keepLeftovers(worktree)));
    await job.checkout.remove();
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
  await job.checkout.remove();
}

function keepFolder({ checkout, observer }: StageWork, why: string): void {
  const folder = keepWholeFolder(checkout);
  observer.onMessage?.(`${why} The files are now in ${folder}.`);
}
