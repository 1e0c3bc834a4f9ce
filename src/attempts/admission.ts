import { type Contract, LONGEST_TIMEOUT_SECONDS, type TaskType } from '../contract/contract.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { type AgentctlError, refusal } from '../system/errors.ts';
import { plural, shellWord } from '../system/text.ts';
import {
  counterOf,
  isAcceptedOrClosed,
  isCapReached,
  isWorkspaceRun,
  type RunKind,
  TAKEOVER_ATTEMPTS,
  type TaskHistory,
  type TaskStatus,
  taskStatusOf,
} from './task-state.ts';

export interface AdmissionRequest extends Pick<RunRecord, 'taskType' | 'purpose'> {
  hasWorker: boolean;
  /** For a recheck of what a person has mended by hand. */
  isByPerson?: boolean;
}

export interface Admission extends RunKind {
  cycle: number;
  /** Whether the lead's edits must be checked first. */
  checksLeadEdits: boolean;
  mayUseAttempt: boolean;
}

/** Decides whether a task may have another run, and how that run is counted. Throws if it may not. */
export function decideAdmission(history: TaskHistory, request: AdmissionRequest): Admission {
  const { taskType, purpose, hasWorker, isByPerson = false } = request;
  const status = taskStatusOf(history);
  const name = shellWord(history.name);
  if (!(isByPerson && status.state === 'halted')) refuseIfClosedOrHalted(history);
  if (isByPerson)
    return { taskType, purpose, inTakeover: true, cycle: status.cycle, checksLeadEdits: true, mayUseAttempt: false };

  const checksLeadEdits = status.state === 'takeover' && isWorkspaceRun({ taskType });
  const inTakeover = checksLeadEdits && purpose === 'work' && taskType !== 'implementation';
  const kind = { taskType, purpose, inTakeover };

  if (purpose === 'lead' && status.state !== 'takeover') throw notInTakeover(history);
  if (purpose !== 'recheck' && isCapReached(status, counterOf(kind))) throw exhausted(name, status, kind);

  const mayUseAttempt = purpose !== 'recheck' && (hasWorker || inTakeover);
  return { ...kind, cycle: status.cycle, checksLeadEdits, mayUseAttempt };
}

/** Only a person's decision gets a task out of these states. */
export function refuseIfClosedOrHalted(history: TaskHistory): void {
  const { state } = taskStatusOf(history);
  const name = shellWord(history.name);

  if (isAcceptedOrClosed(state)) {
    const hint = `Give new work a new task id, or ${reopen(name)}`;
    throw refusal('TASK_CLOSED', `The task ${name} has been ${state}.`, hint);
  }
  if (state === 'halted') {
    const message = `The task ${name} is halted: its attempts and its takeover are spent, and nothing can be accepted.`;
    const hint = `Stop, and show the user the blockers: agentctl task show ${name}\n${afterMendingByHand(history)}`;
    throw refusal('TASK_HALTED', message, hint);
  }
}

export function notInTakeover(history: TaskHistory): AgentctlError {
  const { used, runs } = taskStatusOf(history);
  const last = runs.at(-1);

  return refusal(
    'TAKEOVER_NOT_DUE',
    `The task ${shellWord(history.name)} has not spent its implementation attempts: ${used.implementation} used or running.`,
    last === undefined
      ? 'Dispatch a contract for it.'
      : `Go on from its last run: agentctl await ${last.id}\n${afterMendingByHand(history)}`,
  );
}

export function personsCheckCommand({ name }: Pick<TaskHistory, 'name'>): string {
  return `agentctl takeover ${shellWord(name)} --check`;
}

/** A line for the hint of a refusal that a person can get past. */
export function afterMendingByHand(history: TaskHistory): string {
  return `A person who has mended the code by hand checks it with: ${personsCheckCommand(history)}`;
}

function exhausted(name: string, { used, runs }: TaskStatus, kind: RunKind): AgentctlError {
  const counter = counterOf(kind);
  const live = runs.findLast((run) => run.finishedAt === null && counterOf(run) === counter);
  const first = live === undefined ? '' : `Wait for the last one with \`agentctl await ${live.id}\`. `;

  if (counter === 'implementation') {
    const message = `The task ${name} has used its ${plural(used[counter], 'implementation attempt')}.`;
    return refusal('TAKEOVER_REQUIRED', message, `${first}The lead takes over from here: agentctl takeover ${name}`);
  }

  const attempts =
    counter === kind.taskType ? plural(used[counter], `${counter} attempt`) : `${TAKEOVER_ATTEMPTS} takeover attempts`;
  const hint = `${first}See \`agentctl task show ${name}\`. To go on, ${reopen(name)}`;
  return refusal('ATTEMPTS_EXHAUSTED', `The task ${name} has used its ${attempts}.`, hint);
}

function reopen(name: string): string {
  return `have a person open a new cycle: agentctl task reopen ${name} --reason "<why>"`;
}

/** After one timeout, and after two or more, as multiples of the limit that first ran out. */
const FIRST_RAISE = 1.5;
const SECOND_RAISE = 2;

export interface Continuation {
  /** Null when no run of this type has timed out. */
  timeoutSeconds: number | null;
  /** The conversation that the last attempt's timeout cut short. */
  sessionId: string | null;
}

/** What a task's next run of a type inherits from its timeouts. */
export function continuationOf(history: TaskHistory, type: TaskType, worker: string): Continuation {
  const attempts = taskStatusOf(history).runs.filter(
    (run) => run.taskType === type && run.purpose === 'work' && run.attemptCounted,
  );
  const [first, second] = attempts.filter((run) => run.status === 'TIMEOUT');
  if (first === undefined) return { timeoutSeconds: null, sessionId: null };

  const last = attempts.at(-1);
  const resumes = last?.status === 'TIMEOUT' && last.worker === worker && type !== 'validation';
  const raised = Math.ceil(first.timeoutSeconds * (second === undefined ? FIRST_RAISE : SECOND_RAISE));
  return { timeoutSeconds: Math.min(LONGEST_TIMEOUT_SECONDS, raised), sessionId: resumes ? last.sessionId : null };
}

/** Throws unless a contract may resume the conversation that it names. `sessionRuns` are all the runs known to have had it. */
export function checkSession(
  contract: Contract,
  history: TaskHistory,
  continuation: Continuation,
  sessionRuns: RunRecord[],
): void {
  const { sessionId, sessionReason, taskType } = contract;
  if (sessionId === null) return;

  const fresh = 'Remove `session_id` to start with a fresh context.';
  const refuse = (message: string, hint = fresh) => refusal('SESSION_REUSE', message, hint);
  const ownRuns = new Set(history.runs.map(({ id }) => id));
  const [owner] = sessionRuns;

  if (taskType === 'validation')
    throw refuse('A validation must not know what the author intended, so it resumes no conversation.');
  if (owner !== undefined && !sessionRuns.some(({ id }) => ownRuns.has(id)))
    throw refuse(`That conversation belongs to the task ${owner.phaseId}/${owner.taskId}.`);
  if (!sessionReason?.trim() && sessionId !== continuation.sessionId) {
    const hint = `Add \`session_reason\`. Or: ${fresh}`;
    throw refuse('Except after a timeout, resuming a conversation needs a reason.', hint);
  }
}
