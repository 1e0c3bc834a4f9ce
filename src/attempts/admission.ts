import { isReportTask } from '../contract/contract.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { type AgentctlError, refusal } from '../system/errors.ts';
import { plural, shellWord } from '../system/text.ts';
import {
  counterOf,
  isCapReached,
  type RunKind,
  TAKEOVER_ATTEMPTS,
  type TaskHistory,
  type TaskStatus,
  taskStatusOf,
} from './task-state.ts';

export interface RunRequest extends Pick<RunRecord, 'taskType' | 'purpose'> {
  hasWorker: boolean;
}

export interface Admission extends RunKind {
  cycle: number;
  /** Whether the lead's edits must be checked first. */
  checksLeadEdits: boolean;
  mayUseAttempt: boolean;
}

/** Decides whether a task may have another run, and how that run is counted. Throws if it may not. */
export function decideAdmission(history: TaskHistory, { taskType, purpose, hasWorker }: RunRequest): Admission {
  const standing = taskStatusOf(history);
  const name = shellWord(history.name);
  refuseIfClosedOrHalted(history);

  const checksLeadEdits = standing.state === 'takeover' && !isReportTask(taskType);
  const inTakeover = checksLeadEdits && purpose === 'work' && taskType !== 'implementation';
  const kind = { taskType, purpose, inTakeover };

  if (purpose === 'lead' && standing.state !== 'takeover') throw notInTakeover(history);
  if (purpose !== 'recheck' && isCapReached(standing, counterOf(kind))) throw exhausted(name, standing, kind);

  return {
    ...kind,
    cycle: standing.cycle,
    checksLeadEdits,
    mayUseAttempt: purpose !== 'recheck' && (hasWorker || inTakeover),
  };
}

/** Only a person's decision gets a task out of these states. */
export function refuseIfClosedOrHalted(history: TaskHistory): void {
  const { state } = taskStatusOf(history);
  const name = shellWord(history.name);

  if (state === 'accepted' || state === 'closed') {
    throw refusal(
      'TASK_CLOSED',
      `The task ${name} has been ${state}.`,
      `Give new work a new task id, or ${reopen(name)}`,
    );
  }
  if (state === 'halted') {
    throw refusal(
      'TASK_HALTED',
      `The task ${name} is halted: its attempts and its takeover are spent, and nothing can be accepted.`,
      `Stop, and show the user the blockers: agentctl task show ${name}`,
    );
  }
}

export function notInTakeover(history: TaskHistory): AgentctlError {
  const { used, runs } = taskStatusOf(history);
  const last = runs.at(-1);

  return refusal(
    'TAKEOVER_NOT_DUE',
    `The task ${shellWord(history.name)} has not spent its implementation attempts: ${used.implementation} used or running.`,
    last === undefined ? 'Dispatch a contract for it.' : `Go on from its last run: agentctl await ${last.id}`,
  );
}

function exhausted(name: string, { used, runs }: TaskStatus, kind: RunKind): AgentctlError {
  const budget = counterOf(kind);
  const live = runs.findLast((run) => run.finishedAt === null && counterOf(run) === budget);
  const first = live === undefined ? '' : `Wait for the last one with \`agentctl await ${live.id}\`. `;

  if (budget === 'implementation') {
    const message = `The task ${name} has used its ${plural(used[budget], 'implementation attempt')}.`;
    return refusal('TAKEOVER_REQUIRED', message, `${first}The lead takes over from here: agentctl takeover ${name}`);
  }

  const attempts =
    budget === kind.taskType ? plural(used[budget], `${budget} attempt`) : `${TAKEOVER_ATTEMPTS} takeover attempts`;
  return refusal(
    'ATTEMPTS_EXHAUSTED',
    `The task ${name} has used its ${attempts}.`,
    `${first}See \`agentctl task show ${name}\`. To go on, ${reopen(name)}`,
  );
}

function reopen(name: string): string {
  return `have a person open a new cycle: agentctl task reopen ${name} --reason "<why>"`;
}
