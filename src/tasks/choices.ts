import { nextStep, runToRetry } from '../attempts/next-step.ts';
import {
  counterOf,
  isCapReached,
  passedChecks,
  type TaskHistory,
  type TaskStatus,
  taskStatusOf,
} from '../attempts/task-state.ts';
import { isReadOnly } from '../contract/contract.ts';
import type { NextStep } from '../evidence/result.ts';
import { isLive, type RunRecord } from '../ledger/runs.ts';
import { shellWord } from '../system/text.ts';

export const TASK_ACTIONS = ['accept', 'request-changes', 'answer', 'retry', 'cancel'] as const;

/** What a person can do about a task now, and to which of its runs. Each operation still makes its own checks. */
export interface Choice {
  action: (typeof TASK_ACTIONS)[number];
  run: RunRecord;
}

export function choicesOf(history: TaskHistory): Choice[] {
  const standing = taskStatusOf(history);
  const live = history.runs.filter(isLive);
  const last = history.runs.at(-1);
  if (live.length > 0) return live.map((run) => ({ action: 'cancel', run }));
  if (last === undefined || !['open', 'takeover'].includes(standing.state)) return [];
  if (last.cycle !== standing.cycle) return [{ action: 'retry', run: last }];
  if (last.deliverable) return choicesAfterSuccess(last, standing);

  const { action } = stepAfter(last, history);
  if (action === 'takeover' || action === 'halt') return [];
  return [action === 'answer' ? { action, run: last } : { action: 'retry', run: runToRetry(last, standing.runs) }];
}

/** The decision that a task cannot go on without. Null for a failure that another attempt may mend. */
export function awaitedStep(history: TaskHistory): NextStep | null {
  const standing = taskStatusOf(history);
  const last = standing.runs.at(-1);
  if (last === undefined || history.runs.some(isLive) || ['accepted', 'closed'].includes(standing.state)) return null;

  const acceptable = choicesOf(history).find(({ action }) => action === 'accept');
  if (acceptable !== undefined) return { action: 'deliver', command: `agentctl accept ${acceptable.run.id}` };

  const step = stepAfter(last, history);
  if (step.action === 'answer' || step.action === 'halt') return step;
  return standing.state === 'takeover'
    ? { action: 'takeover', command: `agentctl takeover ${shellWord(history.name)}` }
    : null;
}

function choicesAfterSuccess(last: RunRecord, standing: TaskStatus): Choice[] {
  const { runs, state } = standing;
  const work = runs.findLast((run) => !isReadOnly(run.taskType));
  const proof = runs.some(({ taskType }) => taskType === 'implementation')
    ? runs.findLast((run) => passedChecks(run) && run.sequence >= (work?.sequence ?? 0))
    : last;

  const choices: Choice[] = proof === undefined ? [] : [{ action: 'accept', run: proof }];
  const mayRevise = work !== undefined && state === 'open' && !isCapReached(standing, counterOf(work));
  return mayRevise ? [...choices, { action: 'request-changes', run: work }] : choices;
}

function stepAfter(run: RunRecord, history: TaskHistory): NextStep {
  return nextStep(run, history, { repeat: `agentctl dispatch ${shellWord(run.contractPath)}`, needsNote: false });
}
