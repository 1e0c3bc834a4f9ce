import { pushBranch } from '../../git/branch.ts';
import { locate } from '../../git/locate.ts';
import { requireIdleTree } from '../../git/operation.ts';
import { requireWorkingGit } from '../../git/repository.ts';
import { stopAbandonedGit } from '../../git/supervised-git.ts';
import type { Overrides } from '../../job/plan.ts';
import { isLive } from '../../ledger/runs.ts';
import { loadProjectConfig } from '../../project/config.ts';
import { recoverAbandonedRuns } from '../../runs/abandoned.ts';
import { waitForEnd } from '../../runs/await.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { keepSandboxOfFlow } from '../../runs/sandbox.ts';
import { EXIT, usageError } from '../../system/errors.ts';
import { refuseHomeInside } from '../../system/home.ts';
import { listSome, oneLine, shellWord } from '../../system/text.ts';
import { spendingOf } from '../../tasks/usage.ts';
import { type Budget, BudgetReached, budgetWarnings, limitReached } from '../runtime/budget.ts';
import { type FlowObserver, flowInterrupted, reportWarnings } from '../runtime/driver.ts';
import type { FlowEnding, Notified } from '../runtime/ending-notification.ts';
import { runFlow } from '../runtime/run-flow.ts';
import { workerNamed } from '../runtime/workers.ts';
import { enterBranch } from './branch.ts';
import { phaseDirName } from './drafts.ts';
import { proofOfStep } from './holds.ts';
import { recordingRun } from './last-run.ts';
import { branchOf, gitOptions, lockPhases, requirePlan } from './phase.ts';
import { type PhasePlan, type Step, stepKind } from './plan-files.ts';
import { planWarnings, stepWarnings } from './preview.ts';
import { refuseMissingWork } from './rewritten-history.ts';
import { type PhaseSettings, runStep } from './run-step.ts';
import { describePhase, nextStepOf, type PhaseStatus, remainingSteps } from './status.ts';
import { requireReadableSteps } from './step-file.ts';
import { allRunsOfPlan, stepHistory } from './step-task.ts';
import { commitLastStep, completePhase } from './update-index.ts';
import { publishBranch } from './worktree/branch.ts';
import { runsInWorktree } from './worktree/choose.ts';
import { endInWorktree } from './worktree/end.ts';
import { openWorktree } from './worktree/open.ts';
import { type PhaseWorktree, phaseWorktree, usersTreeOf } from './worktree/record.ts';
import { forgetWorktree } from './worktree/remove.ts';

export interface PhaseRunOptions extends Budget {
  overrides?: Overrides | undefined;
  push?: boolean | undefined;
  /** Stop at held work, before its commit. */
  strict?: boolean | undefined;
  /** Whether it works in a worktree. By default, as it began or as the configuration says. */
  worktree?: boolean | undefined;
}

export interface PhaseRun extends PhaseStatus, FlowEnding {
  /** Only at the budget. */
  code?: string;
}

const PUSH_TIMEOUT_SECONDS = 600;

/** Runs a plan's pending steps in order, on its branch, until it is complete or a step cannot be. */
export async function runPhase(
  folder: string,
  typed: string,
  options: PhaseRunOptions,
  observer: FlowObserver = {},
): Promise<PhaseRun & Notified> {
  refuseIfNested('run a phase');
  const root = usersTreeOf(folder);
  const { git } = locate(root);
  await requireWorkingGit(root);
  if (git === null) {
    const message = `${root} is not a git repository, and every step is committed.`;
    throw usageError('NOT_A_REPOSITORY', message, 'Run `git init` first.');
  }
  refuseHomeInside(root);
  const name = phaseDirName(root, typed);
  const { config } = loadProjectConfig(root);
  const candidate = phaseWorktree(root, name);
  const worktree = (await runsInWorktree(candidate, options.worktree, config, observer)) ? candidate : null;
  const place = { root, name, worktree, workingRoot: worktree?.tree ?? root };

  const flow = {
    name: `phase ${name}`,
    workspace: root,
    config,
    statusCommand: `agentctl phase status ${shellWord(name)}`,
    runs: () => allRunsOfPlan({ root, dir: name }),
    lock: () => lockPhases(place.workingRoot),
  };
  const work = async (watching: FlowObserver, begin: () => void) => {
    if (worktree === null) reportWarnings(watching, await forgetWorktree(candidate, config));
    const settings = await prepare(place, options, watching);

    begin();
    const ending = await runSteps(place, settings).catch((error) => {
      if (error instanceof BudgetReached) return error.ending;
      throw error;
    });
    const plan = requirePlan(place.workingRoot, name);
    if (options.push && ending.exitCode === EXIT.ok)
      await pushBranch(branchOf(plan), { cwd: root, timeoutSeconds: PUSH_TIMEOUT_SECONDS, signal: observer.signal });

    const ended = { ...describePhase(plan), ...ending };
    return worktree === null ? ended : { ...ended, ...(await endInWorktree(worktree, ended, settings)) };
  };
  const { overrides, ...flags } = options;
  const started = { ...flags, worker: overrides?.worker, model: overrides?.model };
  return runFlow(flow, observer, (watching, begin) => recordingRun(place, started, () => work(watching, begin)));
}

/** `root` is the user's work tree, and `workingRoot` the one in which the steps run. */
interface PhasePlace {
  root: string;
  name: string;
  worktree: PhaseWorktree | null;
  workingRoot: string;
}

async function prepare(
  { root, name, worktree, workingRoot }: PhasePlace,
  options: PhaseRunOptions,
  observer: FlowObserver,
) {
  const { overrides = {}, strict: isStrict = false, ...budget } = options;
  const configOf = () => loadProjectConfig(root).config;
  const runs = () => allRunsOfPlan({ root, dir: name });
  const worker = workerNamed(configOf(), overrides.worker);
  await stopAbandonedGit(workingRoot);
  await recoverAbandonedRuns();

  // The plan cannot be read yet: while a run lasts, the index may hold whatever its worker has written there.
  for (const run of runs().filter(isLive)) {
    observer.onMessage?.(`Taking up run ${run.id}.`);
    if (isLive(await waitForEnd(run, { ...observer, waitSeconds: Number.POSITIVE_INFINITY })))
      throw flowInterrupted(run.id);
  }

  if (worktree !== null) await openWorktree(worktree, configOf(), observer);
  await requireIdleTree(workingRoot);
  await enterBranch(name, gitOptions(workingRoot, configOf(), observer.signal), observer);
  const plan = requirePlan(workingRoot, name);
  await refuseMissingWork(plan);
  requireReadableSteps(plan, remainingSteps(plan));
  const { config, warnings } = keepSandboxOfFlow(configOf(), runs());
  reportWarnings(observer, [...warnings, ...budgetWarnings(config, [worker], budget), ...planWarnings(plan, worker)]);

  const budgetReached = () => limitReached(spendingOf(runs()), budget);
  return { config, overrides, isStrict, budgetReached, observer };
}

async function runSteps({ name, worktree, workingRoot }: PhasePlace, settings: PhaseSettings): Promise<FlowEnding> {
  const { config, observer } = settings;
  const git = gitOptions(workingRoot, config, observer.signal);

  for (let last: Step | undefined; ; ) {
    const plan = requirePlan(workingRoot, name);
    if (plan.steps.length === 0) return { exitCode: EXIT.ok, message: 'The plan has no steps.', next: null };
    await commitLastStep(plan, git);

    const step = nextStepOf(plan);
    if (step === undefined) {
      await completePhase(plan, git);
      const unpublished = worktree && (await publishBranch(worktree, branchOf(plan)));
      if (unpublished) throw unpublished;
      return {
        exitCode: EXIT.ok,
        message: `The phase is complete on ${branchOf(plan)}.${heldSteps(plan)}`,
        next: null,
      };
    }

    // During a step, the branch may have commits of its worker that nobody has checked.
    const isBetweenSteps = () => (last ? last.step !== step.step : stepHistory(plan, step).runs.length === 0);
    const unpublished = worktree && isBetweenSteps() && (await publishBranch(worktree, branchOf(plan)));
    if (unpublished) observer.onWarning?.({ code: unpublished.code, message: unpublished.message });
    if (stepKind(step) !== 'pending') return stoppedAt(plan, step);

    observer.onMessage?.(oneLine(`Step ${step.step}: ${step.name}`));
    reportWarnings(observer, stepWarnings(plan, step, config));
    await runStep(plan, step, settings);
    last = step;
  }
}

function heldSteps(plan: PhasePlan): string {
  const held = plan.steps.filter((step) => proofOfStep(plan, step).holds.length > 0).map(({ step }) => String(step));
  if (held.length === 0) return '';
  return ` Look at the held work of ${held.length === 1 ? 'step' : 'steps'} ${listSome(held)} before you merge.`;
}

function stoppedAt({ dir }: PhasePlan, step: Step): FlowEnding {
  const subject = `Step ${step.step} (${step.name})`;
  const next = `agentctl phase retry ${shellWord(dir)} --note "<what has changed>"`;

  if (stepKind(step) === 'error')
    return { exitCode: EXIT.failed, message: `${subject} failed. ${step.error_message ?? ''}`.trim(), next };
  if (stepKind(step) === 'blocked')
    return { exitCode: EXIT.decision, message: `${subject} is blocked. ${step.blocked_reason ?? ''}`.trim(), next };

  const message = `${subject} has the status "${step.status}", which may or may not mean done. Set it to pending, completed or skipped.`;
  return { exitCode: EXIT.decision, message, next: `agentctl phase retry ${shellWord(dir)}` };
}
