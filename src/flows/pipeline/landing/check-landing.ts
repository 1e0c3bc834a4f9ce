import { historyOf } from '../../../attempts/history.ts';
import { NO_PROVISIONS } from '../../../checkout/provision.ts';
import { spareBytesOf } from '../../../checkout/spares.ts';
import type { Config } from '../../../config/config.ts';
import { THE_INDEX, treeWith } from '../../../git/commit.ts';
import { conflictedFiles } from '../../../git/entries.ts';
import { isAncestor } from '../../../git/history.ts';
import { commitTree, resetTo, startMerge } from '../../../git/merge.ts';
import type { SupervisedGit } from '../../../git/supervised-git.ts';
import type { Plan, PlanBranch } from '../../../ledger/pipeline/plans.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import { isLive } from '../../../ledger/runs.ts';
import type { TaskName } from '../../../ledger/tasks.ts';
import type { SealedResult } from '../../../runs/sealed.ts';
import { oneLine } from '../../../system/text.ts';
import { summarizeFailure } from '../../../tasks/follow-up.ts';
import { endTaskIfOpen } from '../../runtime/cycles.ts';
import { type FlowObserver, RunDriver, reportWarnings } from '../../runtime/driver.ts';
import { throwOutsideCause } from '../attempts.ts';
import { combinedChecks } from '../contracts.ts';
import { hasPassedInBatch } from '../merge-queue/earlier-results.ts';
import { LANDING_SUBJECT, planLabelOf, SCHEDULER } from '../names.ts';
import { mergedTasksOf } from '../plan-branch.ts';
import { runOptionsFor } from '../stage-work.ts';
import { checkNewWorktree } from '../worktree/check-new.ts';
import { openWorktree } from '../worktree/folder.ts';
import { provisionsOf } from '../worktree/provisions.ts';
import { commitTicks, hasTasksToTick } from './ticks.ts';

/** The landing of a plan in one of its projects. */
export interface Landing {
  plan: Plan;
  branch: PlanBranch;
  config: Config;
  /** For the project's own working tree. */
  git: SupervisedGit;
  observer: FlowObserver;
}

/** Tasks have the slots from 1 up. */
const LANDING_SLOT = 0;
const SETUP_TITLE = 'Set up the landing';

/** Merges the plan with its base and checks the result, in a new worktree, where no worker's leftovers can help it. */
export async function checkLanding({ plan, branch, config, git, observer }: Landing, tip: string, base: string) {
  const { key, root } = getProject(branch.projectId);
  const name: TaskName = { projectKey: key, phaseId: `plan-${plan.id.slice(0, 6)}`, taskId: 'plan.landing' };
  const checkout = openWorktree(`${plan.id}-${branch.projectId}`, root);
  const driver = new RunDriver(observer);

  const finish = async (commit: string, result: SealedResult | undefined) => {
    endTaskIfOpen(name, { kind: 'closed', by: SCHEDULER, note: null });
    await checkout.remove(spareBytesOf(config));
    if (result !== undefined) throwOutsideCause(result);
    return { commit, failure: result === undefined || result.deliverable ? null : summarizeFailure(result) };
  };

  // A check that a killed scheduler left running is used, if it is of these same commits.
  const live = historyOf(name).runs.find(isLive);
  const adopted = live && (await driver.follow(live.id));
  const head = adopted?.title !== SETUP_TITLE && adopted?.baseline.head;
  if (head && (await isAncestor(root, tip, head)) && (await isAncestor(root, base, head))) return finish(head, adopted);

  const merged = mergedTasksOf(branch);
  const checks = combinedChecks(merged, [], config);
  const isAsChecked = !hasTasksToTick(merged) && hasPassedInBatch(merged, tip, checks, config);
  if (isAsChecked && (await isAncestor(root, base, tip))) return finish(tip, undefined);

  // The copies come after the merge, which an untracked file could be in the way of.
  await checkout.createFromCommit(
    tip,
    git,
    checks.length === 0 ? NO_PROVISIONS : { ...provisionsOf(config), copy: [] },
  );
  const inCheckout = { ...git, cwd: checkout.root };
  const combined = await mergeWithBase(plan, tip, base, inCheckout);
  if (combined === null) {
    await checkout.remove(spareBytesOf(config));
    return 'conflict';
  }

  const commit = await commitTicks(branch, combined, inCheckout, config.commitMessage);
  if (commit !== tip) await checkout.publishCommit(commit);
  if (checks.length === 0) return finish(commit, undefined);

  observer.onMessage?.(`${planLabelOf(plan)}: Checking it together with ${branch.base}.`);
  checkout.copies.copyUsersChanges(await checkout.copies.findUncopied(config.pipeline.copy, []));
  const result = await checkNewWorktree(checkout, {
    name,
    titles: { setup: SETUP_TITLE, checks: `Land: ${plan.title}` },
    planId: plan.id,
    tasks: merged,
    checks,
    oldCode: base,
    config,
    driver,
    runOptions: (settings) => runOptionsFor(config, LANDING_SLOT, settings),
    warn: (warnings) => reportWarnings(observer, warnings),
  });
  return finish(commit, result);
}

/** Null after a conflict. The base is the first parent, so that its first-parent history continues. */
async function mergeWithBase(plan: Plan, tip: string, base: string, git: SupervisedGit): Promise<string | null> {
  const { cwd } = git;
  if (await isAncestor(cwd, base, tip)) return tip;

  await startMerge(base, git);
  if ((await conflictedFiles(cwd)).length > 0) return null;

  const tree = await treeWith(cwd, THE_INDEX, []);
  const commit = await commitTree(git, tree, [base, tip], LANDING_SUBJECT + oneLine(plan.title));
  await resetTo(cwd, null, commit);
  return commit;
}
