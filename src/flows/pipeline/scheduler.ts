import type { Lock } from '../../ledger/locks.ts';
import { eventsAfter, lastEventId, type PipelineEvent } from '../../ledger/pipeline/events.ts';
import { branchesOf, getPlan, type Plan } from '../../ledger/pipeline/plans.ts';
import { getProject } from '../../ledger/pipeline/projects.ts';
import { STATUSES, tasksOfPlan } from '../../ledger/pipeline/tasks.ts';
import { isLive } from '../../ledger/runs.ts';
import { keepSandboxOfFlow } from '../../runs/sandbox.ts';
import { sleep } from '../../system/clock.ts';
import { unique } from '../../system/collections.ts';
import { oneLine } from '../../system/text.ts';
import { type FlowObserver, reportWarnings } from '../runtime/driver.ts';
import { capacityOf, dueMoves, tasksIn, unfinishedPlans } from './advance.ts';
import { beginBudget, budgetReachedIn } from './budget.ts';
import { land } from './landing/land.ts';
import { labelOf } from './names.ts';
import { wakeWebhookSender } from './outbox/webhook-sender.ts';
import { ProjectJobs } from './project-jobs.ts';
import { configOf, isPresent } from './projects.ts';
import { isScheduled, tryScheduling } from './scheduler-lock.ts';
import { bySequence, runsFor } from './stage-work.ts';
import { isActive, isMergedOrLeftOut, kindOf } from './states.ts';

const POLL_MS = 50;
/** No event says that another project's scheduler has died, so it looks this often even without one. */
const LOOK_AROUND_MS = 1000;
const OTHERS_TURN_MS = 10_000;

/** Schedules a project, and every project that shares a plan with it and has no scheduler of its own. */
export class Scheduler {
  readonly #observer: FlowObserver;
  readonly #projects = new Map<string, ProjectJobs>();
  readonly #locks: Lock[] = [];
  readonly #landings = new Map<string, Promise<void>>();
  /** A landing is not tried again until the plan has changed, somebody asks for it, or a new scheduler starts. */
  readonly #triedToLand = new Map<string, string>();
  /** The plans whose latest landing recorded a problem. */
  readonly #blocked = new Set<string>();
  readonly #ending = new AbortController();
  #isStale = true;
  #fault: unknown;
  #lastEventAt = Date.now();
  /** The last event that it has acted on. */
  #seenEventId = lastEventId();
  /** While this is set, it lands that plan and moves no task. */
  #planToLand: string | undefined;

  constructor(observer: FlowObserver, planToLand?: string) {
    this.#planToLand = planToLand;
    this.#observer = observer;
  }

  /** Says whether it could. */
  take(projectId: string): boolean {
    const configured = configOf(getProject(projectId));
    const lock = tryScheduling(projectId);
    if (lock === undefined) return false;

    this.#locks.push(lock);
    const { config, warnings } = keepSandboxOfFlow(configured, tasksIn(projectId).flatMap(runsFor).sort(bySequence));
    reportWarnings(this.#observer, warnings);
    const link = { observer: this.#observer, budgetReached: this.budgetReached, onEnd: this.#onEnd };
    this.#projects.set(projectId, new ProjectJobs(projectId, config, link));
    return true;
  }

  readonly budgetReached = (): string | null => budgetReachedIn([...this.#projects.keys()]);

  /** Whether a task would go on if the budget allowed it. */
  get hasWorkLeft(): boolean {
    return [...this.#projects.values()].some(
      ({ projectId, config }) => tasksIn(projectId).some(isActive) || dueMoves(projectId, config).length > 0,
    );
  }

  /** Whether something has been asked of it since it last looked. */
  get isBehind(): boolean {
    return this.#seenEventId !== lastEventId() || [...this.#blocked].some((planId) => !hasProblem(planId));
  }

  /** Returns when nothing can move, or it is interrupted, and releases its locks. `first` is done before any task moves. */
  async run(first?: () => Promise<void>): Promise<void> {
    try {
      await first?.();
      for (let lookedAt = 0; !this.#observer.signal?.aborted; await sleep(POLL_MS)) {
        if (this.#fault !== undefined) throw this.#fault;
        if (!this.#isStale && this.#seenEventId === lastEventId() && Date.now() - lookedAt < LOOK_AROUND_MS) continue;

        lookedAt = Date.now();
        this.#isStale = false;
        this.#report();
        if (!this.#step() && this.#seenEventId === lastEventId()) return;
      }
    } finally {
      this.#ending.abort();
      await Promise.all([...[...this.#projects.values()].map((jobs) => jobs.close()), ...this.#landings.values()]);
      for (const lock of this.#locks.splice(0)) lock.release();
    }
  }

  readonly #onEnd = (fault?: unknown): void => {
    this.#fault ??= fault;
    this.#isStale = true;
  };

  #takeLinked(projectId: string): boolean {
    const isTaken = this.take(projectId);
    if (isTaken) beginBudget(projectId);
    return isTaken;
  }

  /** Says whether anything is under way. */
  #step(): boolean {
    if (this.#planToLand !== undefined && tasksOfPlan(this.#planToLand).every(isMergedOrLeftOut)) {
      this.#landIfDue(getPlan(this.#planToLand));
      return this.#landings.size > 0;
    }
    this.#planToLand = undefined;

    const plans = new Map([...this.#projects.keys()].flatMap(unfinishedPlans).map((plan) => [plan.id, plan]));
    const projectsOf = (plan: Plan) => [plan, ...branchesOf(plan.id)].map(({ projectId }) => projectId);
    const others = unique([...plans.values()].flatMap(projectsOf)).filter(
      (id) => !this.#projects.has(id) && isPresent(getProject(id)) && (isScheduled(id) || !this.#takeLinked(id)),
    );

    const projects = [...this.#projects.values()];
    const hasBudget = this.budgetReached() === null;
    for (const jobs of projects) jobs.step(hasBudget);
    for (const plan of plans.values()) if (this.#projects.has(plan.projectId)) this.#landIfDue(plan);

    const landsElsewhere = (plan: Plan) => others.includes(plan.projectId) && isAboutToLand(plan);
    return (
      projects.some(({ isBusy }) => isBusy) ||
      this.#landings.size > 0 ||
      // Two schedulers that are both at their budgets must not wait for each other.
      (hasBudget && others.some((id) => canMove(id, Date.now() - this.#lastEventAt < OTHERS_TURN_MS))) ||
      [...plans.values()].some(landsElsewhere)
    );
  }

  #landIfDue(plan: Plan): void {
    const tasks = tasksOfPlan(plan.id);
    const key = tasks.map(({ version }) => version).join();
    const isBusy = this.#landings.has(plan.id) || [...this.#projects.values()].some((jobs) => jobs.isBusyWith(tasks));
    if (this.#blocked.has(plan.id) && !hasProblem(plan.id)) {
      this.#blocked.delete(plan.id);
      this.#triedToLand.delete(plan.id);
    }

    if (isBusy || this.#triedToLand.get(plan.id) === key || !tasks.every(isMergedOrLeftOut)) return;

    this.#triedToLand.set(plan.id, key);
    const configFor = (id: string) => this.#projects.get(id)?.config ?? configOf(getProject(id));
    const { onMessage, onWarning } = this.#observer;
    const landing = land(plan, configFor, { onMessage, onWarning, signal: this.#ending.signal })
      .then(({ isBlocked }) => {
        if (isBlocked) this.#blocked.add(plan.id);
        this.#onEnd();
      }, this.#onEnd)
      .finally(() => this.#landings.delete(plan.id));
    this.#landings.set(plan.id, landing);
  }

  /** Whoever acts on another plan sees a scheduler at work and starts none, so this one has to serve them too. */
  #takeRequest({ event_type, project_id, session_id }: PipelineEvent): void {
    if (event_type === 'plan:landing_requested') this.#triedToLand.delete(String(session_id));
    if (this.#projects.has(project_id ?? '') && session_id !== this.#planToLand) this.#planToLand = undefined;
  }

  #report(): void {
    for (const event of eventsAfter({ after: this.#seenEventId })) {
      this.#seenEventId = event.id;
      this.#lastEventAt = Date.now();
      this.#takeRequest(event);
      if (event.event_type !== 'task:status_changed' || !this.#projects.has(event.project_id ?? '')) continue;

      const label = labelOf({ id: String(event.task_id), title: event.task_title ?? '' });
      const why = typeof event.reason === 'string' ? `. ${oneLine(event.reason, 300)}` : '';
      const status = STATUSES.find((known) => known === event.new_status);
      const isPassing = status === 'ready' || (status !== undefined && kindOf({ status }) === 'transient');
      if (why !== '' || !isPassing) this.#observer.onMessage?.(`${label}: ${status}${why}`);
    }
    wakeWebhookSender();
  }
}

/** A scheduler with no live run is waited for only briefly: by its own configuration, it may be waiting for this one. */
function canMove(projectId: string, isItsTurn: boolean): boolean {
  const active = tasksIn(projectId).filter(isActive);
  const config = configOf(getProject(projectId));
  if (active.length > 0 && (capacityOf(projectId, config).max > 0 || active.flatMap(runsFor).some(isLive))) return true;
  return isItsTurn && dueMoves(projectId, config).length > 0;
}

function hasProblem(planId: string): boolean {
  return branchesOf(planId).some(({ problem }) => problem !== null);
}

function isAboutToLand({ id, state }: Plan): boolean {
  const isHeld = branchesOf(id).some(({ problem, pullRequest }) => problem !== null || pullRequest !== null);
  return state === 'landing' || (!isHeld && tasksOfPlan(id).every(isMergedOrLeftOut));
}
