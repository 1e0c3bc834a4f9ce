import path from 'node:path';
import { historyOf } from '../../attempts/history.ts';
import type { Config } from '../../config/schema.ts';
import type { Contract } from '../../contract/contract.ts';
import type { HookedGit } from '../../git/supervised-git.ts';
import type { Overrides } from '../../job/plan.ts';
import { getProject, type PipelineProject } from '../../ledger/pipeline/projects.ts';
import type { PlanTask, Progress, Status } from '../../ledger/pipeline/task.ts';
import { isLive, type RunRecord } from '../../ledger/runs.ts';
import type { SealedResult } from '../../runs/sealed.ts';
import type { Notice } from '../../system/errors.ts';
import { Driver, type FlowObserver, type Terms } from '../runtime/driver.ts';
import { emit } from './events.ts';
import { move, remember, rememberWarnings, unmoved } from './move.ts';
import { CHORES, type Chore, labelOf, runTaskOf, taskBranchOf } from './names.ts';
import { worktreeOf } from './worktree/place.ts';

/** Every run that has been made for a task, its chores' too, oldest first. */
export function runsFor(task: PlanTask): RunRecord[] {
  return [undefined, ...CHORES]
    .flatMap((chore) => ownRuns(task, chore))
    .sort((one, other) => one.sequence - other.sequence);
}

/** Somebody may also have dispatched its contract elsewhere, under the same name. */
export function ownRuns(task: PlanTask, chore?: Chore): RunRecord[] {
  const worktree = worktreeOf(task);
  const { runs } = historyOf(runTaskOf(task, chore));
  return runs.filter(({ workspace }) => workspace === worktree || workspace.startsWith(worktree + path.sep));
}

export function termsFor(config: Config, slot: number): Terms {
  const env = { AGENTCTL_SLOT: String(slot) };
  return { config, flow: { projectChecks: [], guards: config.guards, isVetted: true, env } };
}

/** The scheduler's work on one task in one active state. Whatever it records fails once somebody else has moved the task. */
export class Job {
  task: PlanTask;
  readonly project: PipelineProject;
  readonly config: Config;
  readonly slot: number;
  readonly worktree: string;
  readonly branch: string;
  readonly observer: FlowObserver;
  readonly #driver: Driver;
  /** The runs that it saw end. An outside cause from before it began may have been mended since. */
  readonly witnessed = new Set<string>();

  constructor(task: PlanTask, config: Config, slot: number, { signal, onNews, onWarning }: FlowObserver) {
    this.task = task;
    this.project = getProject(task.projectId);
    this.config = config;
    this.slot = slot;
    this.worktree = worktreeOf(task);
    this.branch = taskBranchOf(task);

    this.observer = {
      signal,
      onNews: (message) => onNews?.(`${labelOf(task)}: ${message}`),
      onWarning: ({ code, message }) => onWarning?.({ code, message: `${labelOf(task)}: ${message}` }),
      onResult: ({ runId, workerError, workerType }) => {
        this.witnessed.add(runId);
        if (workerError?.code === 'RATE_LIMIT') emit('system:rate_limit_warning', { task }, { worker: workerType });
      },
    };
    this.#driver = new Driver(this.observer);
  }

  get progress(): Progress {
    return this.task.progress;
  }

  /** For git commands that run hooks in the worktree. */
  get git(): HookedGit {
    return { cwd: this.worktree, timeoutSeconds: this.config.pipeline.gitTimeoutSeconds, signal: this.observer.signal };
  }

  move(to: Status, changes?: Partial<Progress>): void {
    this.task = move(this.task, to, changes);
  }

  remember(changes: Partial<Progress>): void {
    this.task = remember(this.task, changes);
  }

  warn(...warnings: Notice[]): void {
    rememberWarnings(this.task, warnings);
    for (const warning of warnings) this.observer.onWarning?.(warning);
  }

  run(contract: Pick<Contract, 'path'>, overrides: Overrides = {}): Promise<SealedResult> {
    unmoved(this.task);
    return this.#driver.run(contract, overrides, termsFor(this.config, this.slot));
  }

  /** Sees to their end the runs that an earlier scheduler left. */
  async adoptRuns(): Promise<void> {
    for (const run of runsFor(this.task).filter(isLive)) {
      this.observer.onNews?.(`Taking up run ${run.id}.`);
      await this.#driver.follow(run.id);
      // One that a pause is still bringing to its end is no news.
      if (run.cancelRequested) this.witnessed.delete(run.id);
    }
  }

  runsSince(sequence: number, taskType: RunRecord['taskType'], chore?: Chore): RunRecord[] {
    return ownRuns(this.task, chore).filter((run) => run.sequence > sequence && run.taskType === taskType);
  }
}
