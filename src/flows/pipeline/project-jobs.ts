import type { Config } from '../../config/config.ts';
import type { PlanTask } from '../../ledger/pipeline/tasks.ts';
import { isLive } from '../../ledger/runs.ts';
import { AgentctlError } from '../../system/errors.ts';
import { BudgetReached } from '../runtime/budget.ts';
import { type FlowObserver, reportWarnings } from '../runtime/driver.ts';
import { advanceTasks, capacityOf, tasksIn } from './advance.ts';
import { cancelRunsOf, closeRunTasks, removeWorktreeIfSafe } from './clean-up.ts';
import { removeBatchWorktree } from './merge-queue/batch-worktree.ts';
import { saveWarnings, TASK_MOVED } from './move.ts';
import { runsFor, StageWork } from './stage-work.ts';
import { runStage } from './stages/stages.ts';
import { hasEnded, isActive } from './states.ts';

interface RunningJob {
  job?: StageWork;
  abort: AbortController;
  ended: Promise<void>;
}

interface SchedulerLink {
  observer: FlowObserver;
  budgetReached(): string | null;
  /** Hears that a job has ended, and of the error if that must end the scheduler. */
  onEnd(fault?: unknown): void;
}

/** Starts and tracks the jobs of one project. All its work follows from the ledger, so a new one finds the same to do. */
export class ProjectJobs {
  readonly projectId: string;
  readonly config: Config;
  readonly #scheduler: SchedulerLink;
  /** By task. A task has one thing done to it at a time. */
  readonly #running = new Map<string, RunningJob>();
  readonly #tidied = new Set<string>();
  /** The tasks whose jobs the budget has stopped, each with its version. */
  readonly #overBudget = new Set<string>();

  constructor(projectId: string, config: Config, scheduler: SchedulerLink) {
    this.projectId = projectId;
    this.config = config;
    this.#scheduler = scheduler;
  }

  get isBusy(): boolean {
    return this.#running.size > 0;
  }

  isBusyWith(tasks: PlanTask[]): boolean {
    return tasks.some(({ id }) => this.#running.has(id));
  }

  step(hasBudget: boolean): void {
    if (hasBudget) this.#overBudget.clear();
    advanceTasks(this.projectId, this.config, hasBudget);
    const tasks = tasksIn(this.projectId);
    const byId = new Map(tasks.map((task) => [task.id, task]));

    for (const [id, { job, abort }] of this.#running)
      if (job && job.task.version !== byId.get(id)?.version) abort.abort();
    for (const task of tasks) if (!this.#running.has(task.id)) this.#tidy(task);
    this.#startJobs(tasks);
  }

  /** Runs are left running, for the next scheduler to adopt. */
  async close(): Promise<void> {
    const running = [...this.#running.values()];
    for (const { abort } of running) abort.abort();
    await Promise.all(running.map(({ ended }) => ended));
  }

  #startJobs(tasks: PlanTask[]): void {
    const { max } = capacityOf(this.projectId, this.config, tasks);
    const isFree = (task: PlanTask) => !this.#running.has(task.id) && !this.#overBudget.has(versionKey(task));
    const waiting = tasks.filter(isActive).filter(isFree);
    // A live run has its slot already, and goes on whatever the capacity is now.
    const adopted = waiting.filter((task) => runsFor(task).some(isLive));

    for (const task of new Set([...adopted, ...waiting])) {
      const taken = new Set([...this.#running.values()].flatMap(({ job }) => job?.slot ?? []));
      if (taken.size >= max && !adopted.includes(task)) return;

      const slot = freeSlot(taken, task.progress.slot);
      const abort = new AbortController();
      const { observer, budgetReached } = this.#scheduler;
      const job = new StageWork(task, this.config, slot, { ...observer, signal: abort.signal }, { budgetReached });
      this.#track(task, { job, abort }, async () => {
        job.saveProgress({ slot });
        await runStage(job);
      });
    }
  }

  /** Cleans up once after a task has been paused or has ended. A command that was killed may have left that undone. */
  #tidy(task: PlanTask): void {
    const key = versionKey(task);
    if ((!hasEnded(task) && task.status !== 'paused') || this.#tidied.has(key)) return;

    this.#tidied.add(key);
    this.#track(task, { abort: new AbortController() }, async () => {
      await cancelRunsOf(task);
      await removeBatchWorktree(task, this.config);
      if (task.status !== 'paused') closeRunTasks(task);

      const warnings = task.status === 'merged' ? await removeWorktreeIfSafe(task, this.config) : [];
      saveWarnings(task, warnings);
      reportWarnings(this.#scheduler.observer, warnings);
    });
  }

  #track(task: PlanTask, running: Omit<RunningJob, 'ended'>, work: () => Promise<void>): void {
    const finish = (fault?: unknown) => {
      this.#running.delete(task.id);
      if (fault instanceof BudgetReached) this.#overBudget.add(versionKey(task));
      const isHarmless =
        fault instanceof BudgetReached || (fault instanceof AgentctlError && fault.code === TASK_MOVED);
      this.#scheduler.onEnd(isHarmless ? undefined : fault);
    };
    this.#running.set(task.id, { ...running, ended: work().then(() => finish(), finish) });
  }
}

function versionKey({ id, version }: PlanTask): string {
  return `${id}@${version}`;
}

/** A task keeps its slot if it can, since a change of slot runs the setup again. */
function freeSlot(taken: Set<number>, earlier: number | null): number {
  if (earlier !== null && !taken.has(earlier)) return earlier;

  let slot = 1;
  while (taken.has(slot)) slot += 1;
  return slot;
}
