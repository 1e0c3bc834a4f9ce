import type { NextStep } from '../evidence/result.ts';
import { remedyFor } from '../evidence/status.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { shellWord } from '../system/text.ts';
import {
  counterOf,
  hasImplementation,
  isCapReached,
  isWorkspaceRun,
  lastWork,
  needsDecision,
  passedChecks,
  type TaskHistory,
  taskStatusOf,
} from './task-state.ts';

/** What to do about a run that has just ended. `repeat` is the command that started it. */
export function nextStep(
  run: RunRecord,
  before: TaskHistory,
  { repeat, needsNote }: { repeat: string; needsNote: boolean },
): NextStep {
  const history = { ...before, runs: before.runs.map((other) => (other.id === run.id ? run : other)) };
  const status = taskStatusOf(history);
  const name = shellWord(history.name);
  const halt: NextStep = { action: 'halt', command: `agentctl task show ${name}` };
  const takeover: NextStep = { action: 'takeover', command: `agentctl takeover ${name}` };

  if (status.state === 'halted') return halt;
  if (run.deliverable)
    return run.purpose === 'lead' ? takeover : { action: 'deliver', command: deliveryCommand(run, history, needsNote) };

  const remedy = remedyFor(run.errorCode);
  if (remedy !== undefined) return { action: remedy, command: repeat };

  const isBlocked = needsDecision(run);
  if (status.state === 'takeover' && isWorkspaceRun(run) && !(isBlocked && run.inTakeover)) return takeover;
  if (isCapReached(status, counterOf(run))) return run.taskType === 'implementation' ? takeover : halt;
  if (isBlocked) return { action: 'answer', command: `agentctl retry ${run.id} --note "<your answer>" --dispatch` };

  return { action: 'retry', command: `agentctl retry ${runToRetry(run, status.runs).id} --dispatch` };
}

/** Validating the same tree again would only fail again. What needs another try is the work. */
export function runToRetry(run: RunRecord, runs: RunRecord[]): RunRecord {
  const work = run.taskType === 'validation' && run.errorCode === 'CHECK_FAILED' ? lastWork(runs) : undefined;
  return work ?? run;
}

/** Work is accepted only through a run that passed checks, so any other run can only be reported. */
function deliveryCommand(run: RunRecord, { runs }: TaskHistory, needsNote: boolean): string {
  if (!passedChecks(run) && hasImplementation(runs)) return `agentctl report ${run.id}`;
  return `agentctl accept ${run.id}${needsNote ? ' --note "<why the work is right>"' : ''}`;
}
