import { requireWorkingGit } from '../../git/repository.ts';
import { transaction } from '../../ledger/database.ts';
import { branchesOf, getPlan, type Plan, updateBranch } from '../../ledger/pipeline/plans.ts';
import { getProject, type PipelineProject } from '../../ledger/pipeline/projects.ts';
import { recoverAbandonedRuns } from '../../runs/abandoned.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { AUTOMATIC_REASONS } from '../../runs/notes/notes.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import { type Budget, BudgetReached } from '../runtime/budget.ts';
import type { Detached } from '../runtime/detach.ts';
import { type FlowObserver, flowInterrupted, reportWarnings } from '../runtime/driver.ts';
import { notifyEnding } from '../runtime/ending-notification.ts';
import { recordAction, reviewAgainIfEdited } from './actions/intervene.ts';
import { personAtTerminal } from './actions/rules.ts';
import { tasksIn, unfinishedPlans } from './advance.ts';
import { beginBudget, pipelineBudgetWarnings, runsOfPlans } from './budget.ts';
import type { LandingFlags } from './landing/options.ts';
import { chooseLanding } from './landing/pull-request.ts';
import { awaitWebhookSender } from './outbox/webhook-sender.ts';
import { withFreePrefix } from './plan-branch.ts';
import { configOf, registerProject } from './projects.ts';
import { Scheduler } from './scheduler.ts';
import { isScheduled, schedulerBusy, wakeScheduler } from './scheduler-lock.ts';
import { isUnderWay } from './states.ts';
import { type AttentionItem, attentionItemsOf, draftAttentionItems } from './views/attention.ts';
import { currentPlans, type PipelineStatus, statusOfPlans } from './views/status.ts';

export interface PipelineRun extends PipelineStatus {
  exitCode: ExitCode;
  attention: AttentionItem[];
  /** Only at the budget. */
  code?: string;
  message?: string;
}

export interface PipelineRunOptions extends Budget, LandingFlags {
  /** No person asked for this start. So no obstacle is taken as mended. */
  isWoken?: boolean | undefined;
  /** The id of the one plan to land and to report on. Other plans wait, unless that takes more than the landing. */
  planToLand?: string;
}

const SENDER_WAIT_MS = 3000;

/** Schedules until nothing can move. */
export async function runPipeline(
  folder: string,
  options: PipelineRunOptions,
  observer: FlowObserver,
): Promise<PipelineRun> {
  const projectId = await prepare(folder, options, observer);
  const { planToLand } = options;
  const reported = () => (planToLand === undefined ? currentPlans(projectId) : [getPlan(planToLand)]);
  const atStart = reported();

  let scheduler = new Scheduler(observer, planToLand);
  if (!scheduler.take(projectId)) throw schedulerBusy(projectId);
  beginBudget(projectId, options);
  const wasAtBudget = options.isWoken && scheduler.budgetReached() !== null;
  const repeatEditedReviews = async () => {
    for (const task of tasksIn(projectId)) if (task.progress.reviewed.length > 0) await reviewAgainIfEdited(task);
  };

  // A decision made just before the lock was released saw a scheduler at work and started none, so this one goes on.
  do {
    await scheduler.run(planToLand === undefined ? repeatEditedReviews : undefined);
    if (observer.signal?.aborted) throw flowInterrupted();
    if (!scheduler.isBehind) break;
    scheduler = new Scheduler(observer);
  } while (scheduler.take(projectId));
  await awaitWebhookSender(SENDER_WAIT_MS);

  const ids = new Set([...atStart, ...reported()].map(({ id }) => id));
  const plans = [...ids].map(getPlan);
  const outcome = outcomeOf(projectId, plans);

  const reached = scheduler.budgetReached();
  if (reached !== null && outcome.exitCode !== EXIT.ok && scheduler.hasWorkLeft) {
    const { ending } = new BudgetReached(reached);
    const project = getProject(projectId);
    const subject = { name: 'pipeline', workspace: project.root, config: configOf(project) };
    const details = { statusCommand: 'agentctl pipeline status', runs: () => runsOfPlans([...ids]) };
    // Every decision wakes a scheduler, which must not report the same stop again.
    if (!wasAtBudget) await notifyEnding({ ...subject, ...details }, ending, observer);
    return { ...outcome, ...ending };
  }

  // With nothing to run, whoever asked has most likely forgotten to accept a draft.
  const hadWork = planToLand !== undefined || atStart.some(isUnderWay);
  const drafts = hadWork ? [] : draftAttentionItems(projectId);
  const exitCode = drafts.length > 0 ? EXIT.decision : outcome.exitCode;
  return { ...outcome, attention: [...outcome.attention, ...drafts], exitCode };
}

export function outcomeOf(projectId: string, plans: Plan[]): PipelineRun {
  const [status, attention] = [statusOfPlans(projectId, plans), attentionItemsOf(plans)];
  return { ...status, attention, exitCode: exitCodeFor(status, attention) };
}

export async function detachPipeline(
  folder: string,
  options: PipelineRunOptions,
  observer: FlowObserver,
): Promise<Detached> {
  const projectId = await prepare(folder, options, observer);
  beginBudget(projectId, options);
  return wakeScheduler(projectId);
}

/** Returns the project's id. */
async function prepare(folder: string, { isWoken, pr, squash, ...budget }: PipelineRunOptions, observer: FlowObserver) {
  refuseIfNested('run the pipeline');
  await requireWorkingGit(folder);
  const project = registerProject(folder);
  const config = configOf(project);
  if (isScheduled(project.id)) throw schedulerBusy(project.id);
  await recoverAbandonedRuns();
  await renameImpossibleBranches(project);
  const branches = currentPlans(project.id)
    .filter(isUnderWay)
    .flatMap(({ id }) => branchesOf(id));
  if (!isWoken) await chooseLanding(branches, { pr, squash }, observer.signal);
  reportWarnings(observer, pipelineBudgetWarnings(project.id, config, budget));

  // As everywhere, repeating the command is how a person says that a login or a hook has been mended.
  const actor = personAtTerminal(AUTOMATIC_REASONS.runAgain);
  transaction(() => {
    const blocked = isWoken ? [] : tasksIn(project.id).filter(({ progress }) => progress.blocker === 'obstacle');
    for (const task of blocked) recordAction(task, { action: 'resume' }, actor);
  });
  return project.id;
}

/** For a branch `agentctl` that was made after the plan. While it is there, none of the plan's branches can exist. */
async function renameImpossibleBranches({ id, root }: PipelineProject): Promise<void> {
  const branches = unfinishedPlans(id).flatMap((plan) => branchesOf(plan.id));
  for (const branch of branches.filter(({ projectId }) => projectId === id)) {
    const name = await withFreePrefix(root, branch.name);
    if (name !== branch.name) updateBranch(branch, { name });
  }
}

function exitCodeFor({ plans }: PipelineStatus, attention: AttentionItem[]): ExitCode {
  const undelivered = plans.filter(({ deliveryStatus }) => deliveryStatus !== 'delivered');
  if (undelivered.length === 0) return EXIT.ok;

  const isOnlyFailure = attention.every(({ kind }) => kind === 'failed' || kind === 'stranded');
  const isGivenUp = undelivered.every(({ deliveryStatus }) => deliveryStatus === 'partial');
  return isOnlyFailure && isGivenUp ? EXIT.failed : EXIT.decision;
}
