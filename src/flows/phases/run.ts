import { pushBranch } from '../../git/branch.ts';
import { locate } from '../../git/locate.ts';
import { requireWorkingGit } from '../../git/repository.ts';
import { requireIdleTree } from '../../git/require-idle.ts';
import { stopAbandonedGit } from '../../git/supervised-git.ts';
import type { Overrides } from '../../job/plan.ts';
import { isLive } from '../../ledger/runs.ts';
import { loadProjectConfig } from '../../project/config.ts';
import { settleAll } from '../../runs/abandoned.ts';
import { waitForEnd } from '../../runs/await.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import { EXIT, type ExitCode, usageError } from '../../system/errors.ts';
import { refuseHomeInside } from '../../system/home.ts';
import { oneLine, shellWord } from '../../system/text.ts';
import { type Announced, announcingEnding } from '../runtime/announce-ending.ts';
import { Driver, type FlowObserver, flowInterrupted } from '../runtime/driver.ts';
import { workerNamed } from '../runtime/workers.ts';
import { commitLastStep, completePhase } from './bookkeeping.ts';
import { dirOf } from './drafts.ts';
import { enterBranch } from './enter-branch.ts';
import { lockPhases } from './lock.ts';
import { branchOf, gitOptions, requirePlan } from './phase.ts';
import { type PhasePlan, type Step, stepKind } from './plan-files.ts';
import { planWarnings, stepWarnings } from './preview.ts';
import { refuseMissingWork } from './rewritten.ts';
import { type Execution, runStep } from './run-step.ts';
import { describePhase, nextStepOf, type PhaseStatus } from './status.ts';
import { runsOfPlan } from './step-task.ts';

export interface PhaseRunOptions {
  overrides?: Overrides | undefined;
  push?: boolean | undefined;
}

export interface PhaseRun extends PhaseStatus {
  exitCode: ExitCode;
  message: string;
  next: string | null;
}

const PUSH_TIMEOUT_SECONDS = 600;

/** Runs a plan's pending steps in order, on its branch, until it is complete or a step cannot be. */
export async function runPhase(
  folder: string,
  typed: string,
  options: PhaseRunOptions,
  observer: FlowObserver = {},
): Promise<PhaseRun & Announced> {
  refuseIfNested('run a phase');
  const { tree: root, git } = locate(folder);
  await requireWorkingGit(root);
  if (git === null)
    throw usageError(
      'NOT_A_REPOSITORY',
      `${root} is not a git repository, and every step is committed.`,
      'Run `git init` first.',
    );
  refuseHomeInside(root);
  const name = dirOf(root, typed);

  const subject = {
    name: `phase ${name}`,
    workspace: root,
    config: loadProjectConfig(root).config,
    lookWith: `agentctl phase status ${shellWord(name)}`,
    runs: () => runsOfPlan({ root, dir: name }),
  };
  return announcingEnding(subject, observer, (watching, begin) => runAlone({ root, name }, options, watching, begin));
}

async function runAlone(
  { root, name }: { root: string; name: string },
  options: PhaseRunOptions,
  observer: FlowObserver,
  begin: () => void,
): Promise<PhaseRun> {
  const lock = lockPhases(root);
  try {
    const execution = await prepare(root, name, options, observer);

    begin();
    const ending = await runSteps(root, name, execution);

    const plan = requirePlan(root, name);
    if (options.push && ending.exitCode === EXIT.ok)
      await pushBranch(branchOf(plan), { cwd: root, timeoutSeconds: PUSH_TIMEOUT_SECONDS, signal: observer.signal });
    return { ...describePhase(plan), ...ending };
  } finally {
    lock.release();
  }
}

async function prepare(
  root: string,
  name: string,
  { overrides = {} }: PhaseRunOptions,
  observer: FlowObserver,
): Promise<Execution> {
  const configOf = () => loadProjectConfig(root).config;
  const worker = workerNamed(configOf(), overrides.worker);
  await stopAbandonedGit(root);
  await settleAll();

  // While a run lasts, the index may hold whatever its worker has written there.
  for (const run of runsOfPlan({ root, dir: name }).filter(isLive)) {
    observer.onNews?.(`Taking up run ${run.id}.`);
    if (isLive(await waitForEnd(run, { ...observer, waitSeconds: Number.POSITIVE_INFINITY })))
      throw flowInterrupted(run.id);
  }

  await requireIdleTree(root);
  await enterBranch(name, gitOptions(root, configOf(), observer.signal), observer);
  await refuseMissingWork(requirePlan(root, name));
  for (const warning of planWarnings(requirePlan(root, name), worker)) observer.onWarning?.(warning);
  return { config: configOf(), overrides, driver: new Driver(observer), observer };
}

type Ending = Pick<PhaseRun, 'exitCode' | 'message' | 'next'>;

async function runSteps(root: string, name: string, execution: Execution): Promise<Ending> {
  const { config, observer } = execution;
  const git = gitOptions(root, config, observer.signal);

  for (;;) {
    const plan = requirePlan(root, name);
    if (plan.steps.length === 0) return { exitCode: EXIT.ok, message: 'The plan has no steps.', next: null };
    await commitLastStep(plan, git);

    const step = nextStepOf(plan);
    if (step === undefined) {
      await completePhase(plan, git);
      return { exitCode: EXIT.ok, message: `The phase is complete on ${branchOf(plan)}.`, next: null };
    }
    if (stepKind(step) !== 'pending') return stoppedAt(plan, step);

    observer.onNews?.(oneLine(`Step ${step.step}: ${step.name}`));
    for (const warning of stepWarnings(plan, step, config)) observer.onWarning?.(warning);
    await runStep(plan, step, execution);
  }
}

function stoppedAt({ dir }: PhasePlan, step: Step): Ending {
  const subject = `Step ${step.step} (${step.name})`;
  const next = `agentctl phase retry ${shellWord(dir)} --note "<what has changed>"`;

  switch (stepKind(step)) {
    case 'error':
      return { exitCode: EXIT.failed, message: `${subject} failed. ${step.error_message ?? ''}`.trim(), next };
    case 'blocked':
      return { exitCode: EXIT.decision, message: `${subject} is blocked. ${step.blocked_reason ?? ''}`.trim(), next };
    default: {
      const message = `${subject} has the status "${step.status}", which may or may not mean done. Set it to pending, completed or skipped.`;
      return { exitCode: EXIT.decision, message, next: null };
    }
  }
}
