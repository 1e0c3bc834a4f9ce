import { personsCheckCommand } from '../attempts/admission.ts';
import { loadHistory } from '../attempts/history.ts';
import { definingRun, isPersonsCheck, type TaskHistory } from '../attempts/task-state.ts';
import { refuseFlawedChecks } from '../contract/command-flaws.ts';
import type { Check } from '../contract/contract.ts';
import { isLive, type RunRecord } from '../ledger/runs.ts';
import type { Dispatched } from '../runs/dispatch.ts';
import { refuseNamedRunFromCopy } from '../runs/find.ts';
import { findTaskNamed } from '../runs/find-task.ts';
import { loadPlan } from '../runs/stored-run.ts';
import { unique } from '../system/collections.ts';
import { refusal, usageError } from '../system/errors.ts';
import { currentUser } from '../system/home.ts';
import { taskBusy } from './acceptance-rules.ts';
import { type RecheckOptions, recheck } from './recheck.ts';

export interface CheckByHandOptions extends Pick<RecheckOptions, 'allow' | 'reason' | 'by'> {
  /** Checks to run beside the task's own. */
  verify?: string[] | undefined;
}

/**
 * Starts the checks and the proof on what a person has mended, and records the edits as theirs. It calls no worker and
 * uses no attempt. It lifts the lead's rules, so no door that an agent uses may offer it.
 */
export async function checkByHand(
  folder: string,
  name: string,
  { verify = [], ...options }: CheckByHandOptions = {},
): Promise<Dispatched & { workspace: string }> {
  const history = loadHistory((await findTaskNamed(folder, name)).ref);
  const live = history.runs.find(isLive);
  if (live !== undefined) throw taskBusy(history, live);

  const run = latestWorkOf(history);
  await refuseNamedRunFromCopy(run.id);
  const { contract, flow } = loadPlan(run.id);
  if (flow !== null) {
    const message = `${history.name} belongs to a plan or a long run, which decides on its runs.`;
    throw refusal('OWNED_BY_FLOW', message, 'Act on that plan or long run instead.');
  }

  const checks = checksFor(verify).filter(({ command }) => !contract.checks.some((own) => own.command === command));
  if (contract.checks.length + checks.length === 0) {
    const hint = `Name one: ${personsCheckCommand(history)} --verify "<command>"`;
    throw refusal('CHECK_EVIDENCE_MISSING', `The task ${history.name} has no check to judge your edits by.`, hint);
  }
  const byHand = { by: options.by?.trim() || currentUser(), checks };
  return { ...(await recheck(run.id, { ...options, byHand })), workspace: run.workspace };
}

/** The run with the task's latest contract. After a person's own check it is that one, which has the checks that they added. */
function latestWorkOf(history: TaskHistory): RunRecord {
  const { taskType } = definingRun(history) ?? {};
  const run = history.runs.findLast(
    (one) => one.taskType === taskType && (one.purpose === 'work' || isPersonsCheck(one)),
  );
  if (run !== undefined) return run;

  const message = `The task ${history.name} has had no run that may change files, so there is no work to take over.`;
  throw refusal('TAKEOVER_NOT_DUE', message, 'To check a change of your own: agentctl prove');
}

function checksFor(commands: string[]): Check[] {
  if (commands.some((command) => command.trim() === ''))
    throw usageError('USAGE', 'A check is empty.', 'Give --verify a command.');
  refuseFlawedChecks(commands);
  return unique(commands).map((command) => ({ command, cwd: '.', timeoutSeconds: null, junit: [] }));
}
