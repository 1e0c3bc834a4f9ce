import path from 'node:path';
import { nextStep, runToRetry } from '../attempts/next-step.ts';
import {
  counterOf,
  hasImplementation,
  isAcceptedOrClosed,
  isCapReached,
  lastWork,
  passedChecks,
  type TaskHistory,
  type TaskStatus,
  taskStatusOf,
} from '../attempts/task-state.ts';
import type { NextStep } from '../evidence/result.ts';
import { goalRecordOf } from '../ledger/goals.ts';
import { isLive, type RunRecord } from '../ledger/runs.ts';
import { summarizeRun } from '../runs/status.ts';
import { loadPlan } from '../runs/stored-run.ts';
import { ifPresent } from '../system/files.ts';
import { homePath } from '../system/home.ts';
import { realPath } from '../system/paths.ts';
import { shellWord } from '../system/text.ts';

export const TASK_ACTIONS = [
  'accept',
  'request-changes',
  'answer',
  'retry',
  'cancel',
  'recheck',
  'validate',
  'close',
] as const;

/** What a person can do about a task now, and to which of its runs. Each operation still makes its own checks. */
export interface Choice {
  action: (typeof TASK_ACTIONS)[number];
  run: RunRecord;
}

export function choicesOf(history: TaskHistory): Choice[] {
  const status = taskStatusOf(history);
  const live = history.runs.filter(isLive);
  const last = history.runs.at(-1);
  if (live.length > 0) return live.map((run) => ({ action: 'cancel', run }));
  if (last === undefined || !['open', 'takeover'].includes(status.state)) return [];
  if (last.cycle !== status.cycle) return [{ action: 'retry', run: last }];
  if (last.deliverable) return choicesAfterSuccess(last, status);

  const { action } = stepAfter(last, history);
  if (action === 'takeover' || action === 'halt') return [];
  return [action === 'answer' ? { action, run: last } : { action: 'retry', run: runToRetry(last, status.runs) }];
}

/** The run through which a task's finished work would be accepted or, if no check has run on it, the work's own. */
export function runToDeliver(history: TaskHistory): RunRecord | undefined {
  const { state, runs } = taskStatusOf(history);
  const isFinished = ['open', 'takeover'].includes(state) && runs.at(-1)?.deliverable && !history.runs.some(isLive);
  if (!isFinished) return undefined;

  const work = lastWork(runs);
  const isUnchecked = work?.deliverable && work.checkCount === 0;
  return choicesOf(history).find(({ action }) => action === 'accept')?.run ?? (isUnchecked ? work : undefined);
}

/** The decision that a task cannot go on without. Null for a failure that another attempt may mend. */
export function awaitedStep(history: TaskHistory): NextStep | null {
  const status = taskStatusOf(history);
  const last = status.runs.at(-1);
  if (last === undefined || history.runs.some(isLive) || isAcceptedOrClosed(status.state)) return null;

  const acceptable = choicesOf(history).find(({ action }) => action === 'accept');
  if (acceptable !== undefined) return { action: 'deliver', command: `agentctl accept ${acceptable.run.id}` };

  const step = stepAfter(last, history);
  if (step.action === 'answer' || step.action === 'halt') return step;
  if (status.state !== 'takeover') return null;
  return { action: 'takeover', command: `agentctl takeover ${shellWord(history.name)}` };
}

function choicesAfterSuccess(last: RunRecord, status: TaskStatus): Choice[] {
  const { runs, state } = status;
  const work = lastWork(runs);
  const proof = hasImplementation(runs)
    ? runs.findLast((run) => passedChecks(run) && run.sequence >= (work?.sequence ?? 0))
    : [last].find((run) => summarizeRun(run).findingsToFix === 0);

  const choices: Choice[] = proof === undefined ? [] : [{ action: 'accept', run: proof }];
  const mayRevise = work !== undefined && state === 'open' && !isCapReached(status, counterOf(work));
  return mayRevise ? [...choices, { action: 'request-changes', run: work }] : choices;
}

function stepAfter(run: RunRecord, history: TaskHistory): NextStep {
  return nextStep(run, history, { repeat: `agentctl dispatch ${shellWord(run.contractPath)}`, needsNote: false });
}

/** The start of the path of every contract that a flow has written. */
export function flowContractsPrefix(): string {
  return realPath(homePath()) + path.sep;
}

/** Whether a flow takes the lead's place for this task: it wrote the first contract, or started the latest run. A goal is a person's. */
export function isOwnedByFlow({ runs }: TaskHistory): boolean {
  const isRunOfFlow = (run: RunRecord) => Boolean(ifPresent(() => loadPlan(run.id))?.flow);
  const [first] = runs;
  const isWrittenByFlow = first?.contractPath.startsWith(flowContractsPrefix()) && !goalRecordOf(first.taskRef);
  return isWrittenByFlow || runs.slice(-1).some(isRunOfFlow);
}
