import { continuationOf, decideAdmission } from '../attempts/admission.ts';
import { loadHistory } from '../attempts/history.ts';
import type { Contract } from '../contract/contract.ts';
import { goalOf } from '../contract/goal.ts';
import { answeredQuestion } from '../contract/notes.ts';
import { getRun, type RunRecord } from '../ledger/runs.ts';
import { findRun } from '../runs/find.ts';
import { refuseIfNested } from '../runs/nesting.ts';
import { addTaskNote, cleanNote, questionOf } from '../runs/notes/notes.ts';
import { runToRetry } from '../runs/run-of-task.ts';
import { readSealedResult } from '../runs/sealed.ts';
import { loadPlan } from '../runs/stored-run.ts';
import { readState } from '../runs/worktree/state.ts';
import { currentUser } from '../system/home.ts';
import { NO_WORKER } from '../workers/worker.ts';
import { currentWork, redact } from './current-work.ts';
import { type FollowUpFields, fixBody, summarizeFailure, validationBody, writeFollowUp } from './follow-up.ts';

export interface RetryOptions {
  /** Words for this worker and every later one, such as the answer to a question. They are kept whatever becomes of the draft. */
  note?: string | undefined;
  /** Whose words they are. By default, the user's. */
  by?: string | undefined;
  /** What the contract is to say otherwise than the run's own did. */
  fields?: FollowUpFields;
  /** Untrusted text to give in place of the run's own failure. */
  failure?: string | undefined;
  /** Where to write it. By default, beside the run's own contract. */
  folder?: string | undefined;
}

/** Writes the contract for a run's next attempt: the same task, a new dispatch id. Refuses what a dispatch would. */
export async function draftRetry(name: string, options: RetryOptions = {}): Promise<Contract> {
  if (options.note) refuseIfNested('leave a note');
  const named = await findRun(name, runToRetry);
  const result = readSealedResult(named);
  const run = originalRunOf(named);
  const plan = loadPlan(run.id);
  const history = loadHistory(run.taskRef);
  decideAdmission(history, { taskType: run.taskType, purpose: 'work', hasWorker: run.worker !== NO_WORKER });

  const { timeoutSeconds, sessionId } = continuationOf(history, run.taskType, run.worker);
  const fields = {
    ...(timeoutSeconds !== null && { timeoutSeconds }),
    ...(sessionId !== null && { sessionId, sessionReason: 'The last attempt ran out of time.' }),
    ...options.fields,
  };

  const work = await currentWork(run, history);
  const note = redact(cleanNote(options.note ?? ''), work) || null;
  const isForValidation = run.taskType === 'validation';
  if (note !== null) addTaskNote(run, { kind: 'note', text: note, by: options.by ?? currentUser(), isForValidation });
  if (isForValidation) return writeFollowUp(plan, fields, validationBody(work, note), options.folder);

  // An answer clarifies the goal, so it is added to the goal.
  const question = questionOf(named);
  const isAnswer = note !== null && question !== null;
  const goal = goalOf(plan.contract) + (isAnswer ? answeredQuestion(question, note) : '');
  const outdated = plan.origin && readState(plan.tree).outdated;
  const refused =
    outdated && `The work passed, but could not be accepted. It is now merged with the user's changes.\n${outdated}`;
  const whatFailed = options.failure ?? refused ?? summarizeFailure(result) + laterFailure(named, history.runs);

  const body = await fixBody({ goal, failure: whatFailed, note: isAnswer ? null : note, work });
  return writeFollowUp(plan, fields, body, options.folder);
}

/** For a recheck, the run that it checked. For any other run, that run. */
export function originalRunOf(run: RunRecord): RunRecord {
  const { recheck } = loadPlan(run.id);
  return recheck === null ? run : originalRunOf(getRun(recheck.runId));
}

/** Work that passed its own checks is retried because a later validation failed. */
function laterFailure(run: RunRecord, runs: RunRecord[]): string {
  const last = runs.at(-1);
  if (last?.taskType !== 'validation' || last.id === run.id || last.errorCode !== 'CHECK_FAILED') return '';
  return `\n\nA later validation failed.\n${summarizeFailure(readSealedResult(last))}`;
}
