import path from 'node:path';
import { historyOf } from '../../attempts/history.ts';
import type { Worktree } from '../../checkout/worktree.ts';
import type { Config } from '../../config/config.ts';
import type { SupervisedGit } from '../../git/supervised-git.ts';
import type { FlowSettings } from '../../job/plan.ts';
import { getProject, type PipelineProject } from '../../ledger/pipeline/projects.ts';
import type { PlanTask, Progress, Status } from '../../ledger/pipeline/tasks.ts';
import { isLive, type RunRecord } from '../../ledger/runs.ts';
import { observationsOf } from '../../runs/stored-run.ts';
import type { Warning } from '../../system/errors.ts';
import {
  type FlowObserver,
  type FlowRunOptions,
  RunDriver,
  type RunDriverOptions,
  reportWarnings,
} from '../runtime/driver.ts';
import { emit } from './events.ts';
import { move, requireUnmoved, saveProgress, saveWarnings } from './move.ts';
import { labelOf, runTaskOf, SIDE_TASKS, type SideTask, taskBranchOf } from './names.ts';
import { openWorktree, worktreeOf } from './worktree/folder.ts';

/** Every run that has been made for a task, its side tasks' too, oldest first. */
export function runsFor(task: PlanTask): RunRecord[] {
  return [undefined, ...SIDE_TASKS].flatMap((sideTask) => ownRuns(task, sideTask)).sort(bySequence);
}

export const bySequence = (one: RunRecord, other: RunRecord): number => one.sequence - other.sequence;

/** The task's own runs since the pipeline last committed its work. */
export function uncommittedRuns(task: PlanTask): RunRecord[] {
  return ownRuns(task).filter(({ sequence }) => sequence > task.progress.committedUpTo);
}

/** Somebody may also have dispatched its contract elsewhere, under the same name. */
export function ownRuns(task: PlanTask, sideTask?: SideTask): RunRecord[] {
  const worktree = worktreeOf(task);
  const { runs } = historyOf(runTaskOf(task, sideTask));
  return runs.filter(({ workspace }) => workspace === worktree || workspace.startsWith(worktree + path.sep));
}

/** What the pipeline tells a run about the proof. */
export type RunSettings = Pick<FlowSettings, 'proofBase' | 'provedRun' | 'setup' | 'checksPassedWork'>;

export function runOptionsFor(config: Config, slot: number, settings: RunSettings = {}): FlowRunOptions {
  const env = { AGENTCTL_SLOT: String(slot) };
  return {
    config,
    flow: { projectChecks: [], guards: config.guards, isVetted: true, isPipelineWorktree: true, env, ...settings },
  };
}

const isStrayWrite = ({ code }: Warning) => code === 'CHANGED_OUTSIDE_WORKSPACE';

/** The scheduler's work on one task in one active state. Whatever it records fails once somebody else has moved the task. */
export class StageWork {
  task: PlanTask;
  readonly project: PipelineProject;
  readonly config: Config;
  readonly slot: number;
  readonly checkout: Worktree;
  /** The root of the checkout. */
  readonly worktree: string;
  readonly branch: string;
  readonly observer: FlowObserver;
  readonly driver: RunDriver;

  constructor(task: PlanTask, config: Config, slot: number, observer: FlowObserver, options: RunDriverOptions) {
    const { signal, onMessage, onWarning } = observer;
    this.task = task;
    this.project = getProject(task.projectId);
    this.config = config;
    this.slot = slot;
    this.checkout = openWorktree(task.id, this.project.root);
    this.worktree = this.checkout.root;
    this.branch = taskBranchOf(task);

    this.observer = {
      signal,
      onMessage: (message) => onMessage?.(`${labelOf(task)}: ${message}`),
      onWarning: ({ code, message }) => onWarning?.({ code, message: `${labelOf(task)}: ${message}` }),
      onResult: ({ workerError, workerType, warnings }) => {
        // The driver prints them.
        saveWarnings(task, warnings.filter(isStrayWrite));
        if (workerError?.code === 'RATE_LIMIT') emit('system:rate_limit_warning', { task }, { worker: workerType });
      },
    };
    this.driver = new RunDriver(this.observer, options);
  }

  get progress(): Progress {
    return this.task.progress;
  }

  /** For git commands that run hooks in the user's repository. */
  get projectGit(): SupervisedGit {
    const { project, config, observer } = this;
    return { cwd: project.root, timeoutSeconds: config.pipeline.gitTimeoutSeconds, signal: observer.signal };
  }

  /** The same for the worktree, which first gets the user's settings again, whatever a worker or an installer has set. */
  async worktreeGit(): Promise<SupervisedGit> {
    await this.checkout.restoreSettings();
    return { ...this.projectGit, cwd: this.worktree };
  }

  move(to: Status, changes?: Partial<Progress>): void {
    this.task = move(this.task, to, changes);
  }

  saveProgress(changes: Partial<Progress>): void {
    this.task = saveProgress(this.task, changes);
  }

  warn(...warnings: Warning[]): void {
    saveWarnings(this.task, warnings);
    reportWarnings(this.observer, warnings);
  }

  #warnOfStrayWrites(warnings: Warning[]): void {
    const known = new Set(this.progress.warnings.map(({ message }) => message));
    this.warn(...warnings.filter((warning) => isStrayWrite(warning) && !known.has(warning.message)));
  }

  /** For a run that is about to start. Throws if somebody has moved the task meanwhile. */
  runOptions(settings: RunSettings = {}): FlowRunOptions {
    requireUnmoved(this.task);
    return runOptionsFor(this.config, this.slot, settings);
  }

  /** Waits for the runs that an earlier scheduler left, before anything touches the worktree. */
  async adoptRuns(): Promise<void> {
    const runs = runsFor(this.task);
    // These may have ended while no scheduler was watching.
    for (const { id } of runs.filter((run) => !isLive(run) && run.sequence > this.progress.stageFrom))
      this.#warnOfStrayWrites(observationsOf(id).warnings);

    for (const run of runs.filter(isLive)) {
      await this.driver.adopt(run);
      // A run that an earlier pause cancelled is no reason to stop the task now.
      if (run.cancelRequested) this.driver.reportedRunIds.delete(run.id);
    }
  }

  runsSince(sequence: number, taskType: RunRecord['taskType'], sideTask?: SideTask): RunRecord[] {
    return ownRuns(this.task, sideTask).filter((run) => run.sequence > sequence && run.taskType === taskType);
  }
}
