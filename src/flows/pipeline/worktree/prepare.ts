import fs from 'node:fs';
import { createRef, deleteBranch, tipOf } from '../../../git/branch.ts';
import { mergeBase } from '../../../git/history.ts';
import { readHead, resolveCommit } from '../../../git/repository.ts';
import { requireIdleBranch } from '../../../git/require-idle.ts';
import { stopAbandonedGit } from '../../../git/supervised-git.ts';
import { addWorktree, isWorktree, removeWorktree } from '../../../git/worktrees.ts';
import { getBranch, type PlanBranch } from '../../../ledger/pipeline/plans.ts';
import { machineError } from '../../../system/errors.ts';
import { sha256 } from '../../../system/hash.ts';
import { accountOf } from '../../../tasks/follow-up.ts';
import { decideOn } from '../../runtime/cycles.ts';
import { runChecksAlone } from '../attempts.ts';
import { writeSetup } from '../contracts.ts';
import type { Job } from '../job.ts';
import { runTaskOf, SCHEDULER } from '../names.ts';
import { baseTip, followBase, planTip } from './branches.ts';
import { copyInto } from './copy.ts';
import { repositoriesWithOwnWork } from './edits.ts';
import { setAside } from './set-aside.ts';
import { shelveLeftovers } from './unmerged.ts';

/** Makes the task's worktree, unless it is there and whole. */
export async function ensureWorktree(job: Job): Promise<void> {
  const { worktree, branch, project, config } = job;
  const inProject = { ...job.git, cwd: project.root };
  await stopAbandonedGit(worktree);

  if (job.progress.startsAfresh) await startAfresh(job);
  if (job.progress.copied !== null && isWorktree(worktree)) return;

  await clearAway(job);
  job.remember({ copied: null });
  const plan = getBranch(job.task);
  if ((await tipOf(project.root, plan.name)) === null) await requireIdleBranch(project.root, plan.base);

  const base = await baseTip(plan);
  job.remember({ baseTips: [...new Set([...job.progress.baseTips, base])] });
  await followBase(plan, base, inProject);
  await createRef(project.root, `refs/heads/${branch}`, await startOf(job, plan));
  await addWorktree(worktree, { branch }, inProject);

  const { copied, warnings } = await copyInto(worktree, project.root, config.pipeline.copy);
  job.warn(...warnings);
  job.remember({ copied, setUpFor: null });
}

/** Runs `pipeline.setup` at first, and again when the slot has changed or other work has been merged in. */
export async function setUp(job: Job): Promise<void> {
  const { setup } = job.config.pipeline;
  if (setup.length === 0) return;

  const mergedIn = await mergeBase(job.worktree, 'HEAD', await planTip(getBranch(job.task)));
  const circumstances = sha256(JSON.stringify([setup, job.slot, mergedIn]));
  if (job.progress.setUpFor === circumstances) return;

  job.observer.onNews?.('Running `pipeline.setup`.');
  const result = await runChecksAlone(job, writeSetup, 'setup');
  if (!result.deliverable)
    throw machineError('SETUP_FAILED', `\`pipeline.setup\` failed in run ${result.runId}. ${accountOf(result)}`, '');
  job.remember({ setUpFor: circumstances });
}

/** A branch that somebody has deleted comes back with its work. After a failed landing, a new one begins on that tree. */
async function startOf({ progress, project }: Job, plan: PlanBranch): Promise<string> {
  for (const known of [progress.reviewed.at(-1), progress.checked.at(-1), progress.startPoint, plan.failed]) {
    const commit = known && (await resolveCommit(project.root, known));
    if (commit) return commit;
  }
  return planTip(plan);
}

async function startAfresh(job: Job): Promise<void> {
  const { worktree, project, branch } = job;
  const tip = (await tipOf(project.root, branch)) ?? (isWorktree(worktree) ? await readHead(worktree) : null);
  const kept = tip && (await setAside(job, tip));
  if (kept) job.observer.onNews?.(`The earlier work is kept as ${kept}.`);

  if (isWorktree(worktree)) {
    const repositories = await repositoriesWithOwnWork(job.task);
    if (repositories.length > 0) moveAside(job, 'Its worktree holds work in another repository.');
    else job.warn(...(await shelveLeftovers(job.task)));
    await removeWorktree(project.root, worktree);
  }
  await clearAway(job);
  await deleteBranch(project.root, branch);

  const note = 'The task is tried again from the start.';
  decideOn(runTaskOf(job.task), { kind: 'reopened', by: SCHEDULER, note, startsAfresh: true });
  job.remember({ startsAfresh: false, copied: null, committedUpTo: job.progress.roundFrom });
}

/** A half-made worktree holds no work. One that has lost its link to git may, and is only moved. */
async function clearAway(job: Job): Promise<void> {
  const { worktree, project, progress } = job;
  if (progress.copied !== null && fs.existsSync(worktree)) moveAside(job, "Its worktree was no longer one of git's.");
  await removeWorktree(project.root, worktree);
}

function moveAside({ worktree, observer }: Job, why: string): void {
  const aside = `${worktree}-kept-${Date.now()}`;
  fs.renameSync(worktree, aside);
  observer.onNews?.(`${why} The files are now in ${aside}.`);
}
