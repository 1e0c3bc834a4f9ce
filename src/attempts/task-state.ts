import { isReadOnly, isReportTask, type TaskType } from '../contract/contract.ts';
import type { Decision } from '../ledger/events.ts';
import type { RunRecord } from '../ledger/runs.ts';

/* A task's state is never stored. It is worked out from what happened, by the functions here. */

export const TAKEOVER_ATTEMPTS = 3;

export type TaskState = 'open' | 'takeover' | 'halted' | 'accepted' | 'closed';

/** The counter to which a run's attempt is added: its type's own, the takeover's, or that of an agent acting as the lead. */
export type AttemptCounter = TaskType | 'takeover' | 'lead';

export interface TaskHistory {
  /** `<phase_id>/<task_id>` */
  name: string;
  /** Oldest first, as are the decisions. */
  runs: RunRecord[];
  decisions: Decision[];
}

/** A task's state, and the attempts that it has used. */
export interface TaskStatus {
  state: TaskState;
  cycle: number;
  /** The runs of this cycle. */
  runs: RunRecord[];
  /** Null until an attempt has been used. From then on it is fixed, so that editing the configuration lifts no cap. */
  maxAttempts: number | null;
  /** A live run counts as if it will use its attempt. */
  used: Record<AttemptCounter, number>;
}

export function taskStatusOf({ runs: allRuns, decisions }: TaskHistory): TaskStatus {
  const cycle = 1 + decisions.filter(({ kind }) => kind === 'reopened').length;
  const runs = allRuns.filter((run) => run.cycle === cycle);
  const maxAttempts = runs.find((run) => run.attemptCounted)?.maxAttempts ?? null;

  return { state: stateOf(runs, maxAttempts, decisions.at(-1)), cycle, runs, maxAttempts, used: countAttempts(runs) };
}

function stateOf(runs: RunRecord[], maxAttempts: number | null, lastDecision: Decision | undefined): TaskState {
  if (lastDecision !== undefined && lastDecision.kind !== 'reopened') return lastDecision.kind;

  const ended = runs.filter((run) => run.finishedAt !== null);
  const used = countAttempts(ended);
  if (maxAttempts === null || used.implementation < maxAttempts) return 'open';

  const lastAttempt = ended.findLast((run) => run.attemptCounted && counterOf(run) === 'takeover');
  const decisive = ended.filter((run) => run === lastAttempt || isPersonsCheck(run));
  const hasPassed = decisive.some((run) => passedChecks(run) && run.sequence >= (lastAttempt?.sequence ?? 0));
  return used.takeover >= TAKEOVER_ATTEMPTS && !hasPassed ? 'halted' : 'takeover';
}

function countAttempts(runs: RunRecord[]): Record<AttemptCounter, number> {
  const used = { implementation: 0, testing: 0, validation: 0, research: 0, review: 0, takeover: 0, lead: 0 };

  for (const run of runs) {
    const counter = counterOf(run);
    // The cap is there to end a series of failures, so a read-only run that succeeds resets its counter.
    if (run.deliverable && isReadOnly(run.taskType) && counter === run.taskType) used[counter] = 0;
    else if (run.attemptCounted) used[counter] += 1;
  }
  return used;
}

export type RunKind = Pick<RunRecord, 'taskType' | 'purpose' | 'inTakeover'>;

export function counterOf({ taskType, purpose, inTakeover }: RunKind): AttemptCounter {
  if (purpose === 'lead') return 'lead';
  return inTakeover ? 'takeover' : taskType;
}

/** Whether the run checks what a person has mended by hand. It uses no attempt, and is allowed in a halted task. */
export const isPersonsCheck = ({ purpose, inTakeover }: RunKind): boolean => purpose === 'recheck' && inTakeover;

export function attemptNumber(history: TaskHistory, run: RunKind): number {
  return taskStatusOf(history).used[counterOf(run)] + 1;
}

export function isCapReached({ used, maxAttempts }: TaskStatus, counter: AttemptCounter): boolean {
  const cap = counter === 'takeover' || counter === 'lead' ? TAKEOVER_ATTEMPTS : maxAttempts;
  return cap !== null && used[counter] >= cap;
}

export const isAcceptedOrClosed = (state: TaskState): boolean => state === 'accepted' || state === 'closed';

/** Whether the run happens in the workspace itself. Research and review only read a copy, so they cannot affect the work. */
export const isWorkspaceRun = ({ taskType }: Pick<RunRecord, 'taskType'>): boolean => !isReportTask(taskType);

/** Whether a run waits for a person: its worker asked a question, or found the task fulfilled already. */
export function needsDecision(run: Pick<RunRecord, 'errorCode' | 'attemptCounted' | 'purpose'>): boolean {
  const isFulfilled = run.errorCode === 'NO_CHANGE' && run.purpose === 'work' && !run.attemptCounted;
  return run.errorCode === 'NEEDS_INPUT' || isFulfilled;
}

export const hasImplementation = (runs: RunRecord[]): boolean => runs.some((run) => run.taskType === 'implementation');

/** The last run that was allowed to change files. */
export const lastWork = (runs: RunRecord[]) => runs.findLast((run) => !isReadOnly(run.taskType));

/** Deliverable on the evidence of checks that ran in the workspace itself. */
export function passedChecks(run: RunRecord): boolean {
  return run.deliverable && run.checkCount > 0 && isWorkspaceRun(run);
}

/** The run whose contract set the task's scope and checks. A person may set new ones by reopening it. */
export function definingRun(history: TaskHistory): RunRecord | undefined {
  const firstOf = (runs: RunRecord[]) => {
    const work = runs.filter((run) => run.purpose === 'work' && !isReadOnly(run.taskType));
    const counted = work.filter((run) => run.attemptCounted);
    return counted.find((run) => run.taskType === 'implementation') ?? counted[0] ?? work.at(-1);
  };
  const reopenings = history.decisions.filter(({ kind }) => kind === 'reopened');
  const firstCycle = reopenings.findLastIndex(({ keepsFirstContract }) => !keepsFirstContract) + 2;
  return firstOf(history.runs.filter(({ cycle }) => cycle >= firstCycle)) ?? firstOf(history.runs);
}
