import type { NextStep } from '../evidence/result.ts';
import { remedyFor } from '../evidence/status.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { shellWord } from '../system/text.ts';
import { personsCheckCommand } from './admission.ts';
import {
  counterOf,
  hasImplementation,
  isCapReached,
  isPersonsCheck,
  isWorkspaceRun,
  lastWork,
  needsDecision,
  passedChecks,
  type TaskHistory,
  type TaskState,
  taskStatusOf,
} from './task-state.ts';

interface Circumstances {
  /** The command that started the run. */
  repeat: string;
  needsNote: boolean;
  /** It is a review that found something which must be fixed. */
  hasFindingsToFix?: boolean;
  /** Its flow closes the task, so it can be neither accepted nor retried. */
  isOnlyReported?: boolean;
}

/** What to do about a run that has just ended. */
export function nextStep(
  run: RunRecord,
  before: TaskHistory,
  { repeat, needsNote, hasFindingsToFix = false, isOnlyReported = false }: Circumstances,
): NextStep {
  const history = { ...before, runs: before.runs.map((other) => (other.id === run.id ? run : other)) };
  const status = taskStatusOf(history);
  const name = shellWord(history.name);
  const halt: NextStep = { action: 'halt', command: `agentctl task show ${name}` };
  const takeover: NextStep = { action: 'takeover', command: `agentctl takeover ${name}` };

  const remedy = remedyFor(run.errorCode);

  if (isPersonsCheck(run) && !run.deliverable)
    return { action: remedy ?? ACTION_IN_STATE[status.state] ?? 'retry', command: personsCheckCommand(history) };
  if (status.state === 'halted') return halt;
  if (hasFindingsToFix) {
    const work = lastWork(status.runs);
    if (work === undefined) return { action: 'retry', command: repeat };
    if (status.state === 'takeover') return takeover;
    return isCapReached(status, work.taskType) ? halt : retryOf(work);
  }
  if (isOnlyReported) return run.deliverable ? reportOf(run) : { action: remedy ?? 'retry', command: repeat };
  if (run.deliverable) return run.purpose === 'lead' ? takeover : deliveryOf(run, history, needsNote);
  if (remedy !== undefined) return { action: remedy, command: repeat };

  const isBlocked = needsDecision(run);
  if (status.state === 'takeover' && isWorkspaceRun(run) && !(isBlocked && run.inTakeover)) return takeover;
  if (isCapReached(status, counterOf(run))) return run.taskType === 'implementation' ? takeover : halt;
  if (isBlocked) return { action: 'answer', command: `agentctl retry ${run.id} --note "<your answer>" --dispatch` };

  return retryOf(runToRetry(run, status.runs));
}

const ACTION_IN_STATE: Partial<Record<TaskState, NextStep['action']>> = { halted: 'halt', takeover: 'takeover' };

const retryOf = ({ id }: RunRecord): NextStep => ({ action: 'retry', command: `agentctl retry ${id} --dispatch` });
const reportOf = ({ id }: RunRecord): NextStep => ({ action: 'deliver', command: `agentctl report ${id}` });

/** Validating the same tree again would only fail again. What needs another try is the work. */
export function runToRetry(run: RunRecord, runs: RunRecord[]): RunRecord {
  const work = run.taskType === 'validation' && run.errorCode === 'CHECK_FAILED' ? lastWork(runs) : undefined;
  return work ?? run;
}

/** Work is accepted only through a run that passed checks, so any other run can only be reported. */
function deliveryOf(run: RunRecord, { runs }: TaskHistory, needsNote: boolean): NextStep {
  if (!passedChecks(run) && hasImplementation(runs)) return reportOf(run);
  const note = needsNote ? ' --note "<why the work is right>"' : '';
  return { action: 'deliver', command: `agentctl accept ${run.id}${note}` };
}
