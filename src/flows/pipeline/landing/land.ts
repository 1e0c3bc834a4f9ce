import type { Config } from '../../../config/config.ts';
import { isAncestor } from '../../../git/history.ts';
import { requireMovable } from '../../../git/operation.ts';
import { transaction } from '../../../ledger/database.ts';
import {
  branchesOf,
  getBranch,
  getPlan,
  type Plan,
  type PlanBranch,
  updateBranch,
  updatePlan,
} from '../../../ledger/pipeline/plans.ts';
import { getProject } from '../../../ledger/pipeline/projects.ts';
import { tasksOfPlan } from '../../../ledger/pipeline/tasks.ts';
import { refusal, toAgentctlError } from '../../../system/errors.ts';
import type { FlowObserver } from '../../runtime/driver.ts';
import { combinedChecks } from '../contracts.ts';
import { emit } from '../events.ts';
import { planLabelOf } from '../names.ts';
import { baseTip, fastForwardBranch, mergedTasksOf, planTip } from '../plan-branch.ts';
import { createTask } from '../plans/schedule.ts';
import { specFrom } from '../plans/spec.ts';
import { knownFailuresOf } from '../proof.ts';
import { isScheduled } from '../scheduler-lock.ts';
import { MOST_FRESHNESS_CONFLICTS } from '../states.ts';
import { checkLanding, type Landing } from './check-landing.ts';
import { commitHolding, isReadyToLand, markDeliveredIfLanded } from './delivery.ts';
import { howToLand, landingRecordOf } from './options.ts';
import { preparePullRequest } from './pull-request.ts';
import { dropRemovedCommits, removedFromBase } from './rewritten-base.ts';
import { hasChanges, squash, squashOntoBranch } from './squash.ts';
import { pastEditedLists } from './ticks.ts';

const REFRESH_SOURCE = 'refresh';
const MOST_ROUNDS = 3;
const LANDING_REFUSED = 'LANDING_REFUSED';

/**
 * Lands a plan whose tasks are all merged or left out. No base moves until every project's branch has passed its checks. `isBlocked`
 * says that it has recorded a problem on a branch.
 */
export async function land(plan: Plan, configFor: (projectId: string) => Config, observer: FlowObserver) {
  let isBlocked = false;
  if (!beginLanding(plan)) return { isBlocked };

  const forEachBranch = async (work: (landing: Landing) => Promise<boolean>) => {
    for (const branch of branchesOf(plan.id)) {
      try {
        if ((await commitHolding(branch)) !== null) continue;

        const config = configFor(branch.projectId);
        const cwd = getProject(branch.projectId).root;
        const git = { cwd, timeoutSeconds: config.pipeline.gitTimeoutSeconds, signal: observer.signal };
        if (!(await work({ plan, branch, config, git, observer }))) return false;
      } catch (error) {
        isBlocked = !observer.signal?.aborted;
        if (isBlocked) recordProblem(plan, branch, error);
        return false;
      }
    }
    return true;
  };

  if (await forEachBranch(bringUpToDate)) await forEachBranch(landBranch);
  if (await markDeliveredIfLanded(getPlan(plan.id), observer)) observer.onMessage?.(`${planLabelOf(plan)}: delivered`);

  transaction(() => {
    if (getPlan(plan.id).state === 'landing') updatePlan(plan.id, { state: 'open' });
  });
  return { isBlocked };
}

/** Clears the recorded problems, so that a running scheduler tries the landing again. A new scheduler tries anyway. */
export function retryLanding({ id, projectId }: Plan): void {
  if (!isScheduled(projectId)) return;

  transaction(() => {
    for (const branch of branchesOf(id)) updateBranch(branch, { problem: null });
  });
}

function beginLanding({ id }: Plan): boolean {
  return transaction(() => {
    const isDue = isReadyToLand(id);
    if (isDue) updatePlan(id, { state: 'landing' });
    return isDue;
  });
}

/** Takes the base into the plan's branch, once the two have passed the checks together. False after a conflict. */
async function bringUpToDate(landing: Landing): Promise<boolean> {
  const { branch, config, git } = landing;
  if (howToLand(landingRecordOf(branch), config).land === 'merge')
    await requireMovable(git.cwd, branch.base, LANDING_REFUSED);
  await requireMovable(git.cwd, branch.name, LANDING_REFUSED);

  const base = await baseTip(branch);
  await dropRemovedCommits(landing, base);
  const tip = await planTip(branch);
  if (getBranch(branch).checked === tip && (await isAncestor(git.cwd, base, tip))) return true;

  const checked = await checkLanding(landing, tip, base);
  if (checked === 'conflict') {
    addRefreshTask(landing, base);
    return false;
  }

  const { commit, failure } = checked;
  updateBranch(branch, failure === null ? { checked: commit, failed: null } : { failed: commit });
  if (failure !== null) {
    const hint = 'Add a task that mends it with `agentctl pipeline append`, or mend the base. Then run again.';
    throw refusal('LANDING_FAILED', `Together with ${branch.base}, the plan fails its checks. ${failure}`, hint);
  }

  const obstacle = await fastForwardBranch(branch.name, commit, git);
  if (obstacle !== null) throw refusal(LANDING_REFUSED, obstacle, 'Then run again.');
  return true;
}

/** Moves the base to the commit that was checked or prepares a pull request. False after a conflict. */
async function landBranch(landing: Landing): Promise<boolean> {
  const { branch, config, git } = landing;
  const how = howToLand(landingRecordOf(branch), config);

  for (let round = 1; ; round++) {
    const [checked, base] = [getBranch(branch).checked ?? '', await baseTip(branch)];
    // A base that was reset during the checks would still fast-forward, over the very commits that were removed.
    const isRewritten = (await removedFromBase(branch, checked, base)).removed.length > 0;
    const squashes = how.squash && !isRewritten && (await hasChanges(landing, base, checked));
    // The checked files on a base that has moved since would take back its new commits.
    const isCurrent = await isAncestor(git.cwd, base, checked);
    if (!isRewritten && how.land !== 'merge' && (isCurrent || !squashes)) {
      const head = squashes ? await squashOntoBranch(landing, checked, base) : branch.name;
      await preparePullRequest(landing, head, { opens: how.land === 'pr' });
      return true;
    }

    const moveBase = async () => {
      if (squashes && !isCurrent) return `${branch.base} keeps moving.`;
      const commit = squashes ? await squash(landing, checked, [base]) : checked;
      return fastForwardBranch(branch.base, commit, git, {
        from: base,
        code: LANDING_REFUSED,
        around: (tree, step) => pastEditedLists(branch, { base, checked }, { ...git, cwd: tree }, step),
      });
    };
    const obstacle = isRewritten ? `${branch.base} keeps being rewritten.` : await moveBase();
    if (obstacle === null) return true;

    const hasBaseMoved = isRewritten || (await baseTip(branch)) !== base || !isCurrent;
    if (!hasBaseMoved || round === MOST_ROUNDS)
      throw refusal(LANDING_REFUSED, obstacle, 'Commit or stash what is in the way, and run again.');
    if (!(await bringUpToDate(landing))) return false;
  }
}

function recordProblem(plan: Plan, branch: PlanBranch, cause: unknown): void {
  const { code, message, hint } = toAgentctlError(cause);
  const reason = `${code}: ${message}\n${hint}`;

  transaction(() => {
    if (getBranch(branch).problem !== reason)
      emit('plan:landing_blocked', { plan, projectId: branch.projectId }, { reason });
    updateBranch(branch, { problem: reason, pullRequest: null });
  });
}

/** Adds a task that merges the base's commits, so that the conflict is resolved and reviewed like any other. */
function addRefreshTask({ plan, branch, config }: Landing, base: string): void {
  const merged = mergedTasksOf(branch);
  const count = tasksOfPlan(plan.id).filter(({ spec }) => spec.source === REFRESH_SOURCE).length;
  if (count >= MOST_FRESHNESS_CONFLICTS) {
    const hint = `Merge ${branch.base} into ${branch.name} yourself, and run again.`;
    throw refusal(LANDING_REFUSED, `The plan conflicts with ${branch.base} yet again.`, hint);
  }

  const title = `Bring the plan up to date with ${branch.base}`;
  const description = `This branch holds what has been committed to ${branch.base} since the plan began.`;
  const outline = { title, description, steps: [], criteria: [], scope: ['**'], checks: [] };
  const [checks, worker] = [combinedChecks(merged, [], config), merged[0]?.spec.worker ?? null];
  const task = { projectId: branch.projectId, taskId: `refresh-${plan.id.slice(0, 6)}-${count + 1}`, title };

  transaction(() => {
    updatePlan(plan.id, { state: 'open' });
    updateBranch(branch, { problem: null, pullRequest: null, failed: null });
    const progress = { startPoint: base, checked: [base], reviewed: [base] };
    const spec = {
      ...specFrom(plan, outline),
      knownFailures: knownFailuresOf(merged),
      checks,
      worker,
      source: REFRESH_SOURCE,
    };
    createTask(plan, { ...task, dependsOn: [], spec }, 'pending_merge', progress);
  });
}
