import { personsCheckCommand } from '../attempts/admission.ts';
import {
  hasImplementation,
  isPersonsCheck,
  passedChecks,
  type TaskHistory,
  taskStatusOf,
} from '../attempts/task-state.ts';
import type { Check, Contract } from '../contract/contract.ts';
import { compileScope, widenedEntries } from '../contract/scope.ts';
import type { Result } from '../evidence/result.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { refusal, type Warning, warningsFrom } from '../system/errors.ts';
import { lineEndingsNote } from '../system/line-endings.ts';
import { listSome, oneLine, shellWord } from '../system/text.ts';

/** How the workspace differs from what a run checked. */
export interface WorkspaceDrift {
  /** The task's files that are not as the run left them. */
  changedSince: string[];
  /** Those of them in which only line endings have changed. */
  lineEndingsOnly?: string[];
  violations: string[];
  /** A later run whose checks failed on the very same files. */
  laterFailure?: RunRecord | undefined;
}

/** Throws unless a result is, by itself, fit to be accepted. */
export function checkResult(run: RunRecord, result: Result, history: TaskHistory, wayOn = result.next.command): void {
  const live = history.runs.find(({ finishedAt }) => finishedAt === null);
  if (live !== undefined) throw taskBusy(history, live);

  if (result.outputTruncated) {
    const hint = result.next.command;
    throw refusal('OUTPUT_TRUNCATED', `The answer of run ${run.id} was cut, so part of it is unread.`, hint);
  }
  if (!result.deliverable) {
    const message = `Run ${run.id} is not deliverable: ${result.workerError?.code ?? result.status}.`;
    throw refusal('NOT_DELIVERABLE', message, wayOn);
  }

  const withChecks = history.runs.findLast((other) => other.id !== run.id && passedChecks(other));
  if (hasImplementation(history.runs) && !passedChecks(run)) {
    throw refusal(
      'CHECK_EVIDENCE_MISSING',
      `Work is accepted only through a run that passed checks in the workspace, and the ${run.taskType} run ${run.id} is not one.`,
      withChecks === undefined
        ? `Dispatch a validation: agentctl new "Validate" --type validation --phase ${run.phaseId} --task ${run.taskId} --worker none --verify "<command>"`
        : `agentctl accept ${withChecks.id}`,
    );
  }

  const missingReport = result.warnings.find(({ code }) => code === 'JUNIT_MISSING');
  if (missingReport !== undefined) {
    const hint = `Make the check write its report, then: agentctl recheck ${run.id}`;
    throw refusal('CHECK_EVIDENCE_MISSING', missingReport.message, hint);
  }
}

/** Throws unless the result still holds for the workspace as it is now. */
export function checkStillCurrent(run: RunRecord, history: TaskHistory, drift: WorkspaceDrift): void {
  const { changedSince, lineEndingsOnly = [], violations, laterFailure } = drift;

  if (changedSince.length > 0) {
    throw refusal(
      'STALE_RESULT',
      `The task's files have changed since run ${run.id} checked them: ${listSome(changedSince)}.${lineEndingsNote(lineEndingsOnly)}`,
      `Check them as they are now: ${recheckCommand(run, history)}`,
    );
  }
  if (violations.length > 0) {
    throw refusal(
      'NOT_DELIVERABLE',
      `A violation by a later run stands against the task: ${listSome(violations)}.`,
      `Take it back with \`agentctl undo <run> --violations\`, or allow it: agentctl recheck ${run.id} --allow <path> --reason "<why>"`,
    );
  }
  if (laterFailure !== undefined) {
    const hint = `agentctl await ${laterFailure.id}`;
    throw refusal('NOT_DELIVERABLE', `The same files failed the checks of a later run, ${laterFailure.id}.`, hint);
  }
}

/** The command that checks a task's files as they are now. */
export function recheckCommand(run: RunRecord, history: TaskHistory): string {
  if (isPersonsCheck(run)) return personsCheckCommand(history);
  const isInTakeover = taskStatusOf(history).state === 'takeover';
  return isInTakeover ? `agentctl takeover ${shellWord(history.name)}` : `agentctl recheck ${run.id}`;
}

interface TaskContracts {
  first: Contract;
  accepted: Contract;
  /** The contracts of the task's runs since the first. */
  later: Contract[];
  /** The existing files that its testing runs changed. */
  testsRewritten: string[];
}

/** What the lead must acknowledge with a note, besides the holds on the work. */
export function concernsOf({ first, accepted, later, testsRewritten }: TaskContracts): Warning[] {
  const keyOf = ({ command, cwd, junit, holdout }: Check) => JSON.stringify([command.trim(), cwd, junit, holdout]);
  // A check that newly runs only `once` is left out of the proof.
  const isKept = (check: Check) =>
    accepted.checks.some((other) => keyOf(other) === keyOf(check) && (check.once || !other.once));
  const dropped = first.checks
    .filter((check) => !isKept(check))
    .map(({ command, holdout }) => (holdout === undefined ? `\`${oneLine(command, 80)}\`` : 'a held-out check'));
  if (first.expectRed && !accepted.expectRed) dropped.push('expect_red');
  if (first.proof !== false && accepted.proof === false) dropped.push('the proof');
  dropped.push(...(accepted.knownFailures ?? []).filter((name) => !first.knownFailures?.includes(name)));
  // Tests may be added anywhere. Rewriting those that the first contract kept out of reach is another matter.
  const implementations = later.filter(({ taskType }) => taskType === 'implementation');
  const widened = new Set([
    ...implementations.flatMap((contract) => widenedEntries(first, contract)),
    ...testsRewritten.filter((file) => !compileScope(first).allows(file)),
  ]);

  return warningsFrom({
    CHECK_DROPPED: dropped.length > 0 && `This run left out checks of the first contract: ${listSome(dropped)}.`,
    SCOPE_WIDENED: widened.size > 0 && `A later contract widened the first one's scope by ${listSome([...widened])}.`,
  });
}

export interface Acknowledgement {
  note: string | null;
  /** The command's other flags, which a hint must repeat. */
  flags: string;
}

export function checkAcknowledged(run: RunRecord, concerns: Warning[], { note, flags }: Acknowledgement): void {
  const [first] = concerns;
  if (first === undefined || note !== null) return;

  const message = concerns.map(({ message }) => message).join(' ');
  const hint = `If you have looked at that and it is right, say why: agentctl accept ${run.id} --note "<why>" ${flags}`;
  throw refusal(first.code, message, hint.trimEnd());
}

export function taskBusy({ name }: TaskHistory, live: RunRecord) {
  const hint = `Wait for it, or cancel it: agentctl await ${live.id}`;
  return refusal('TASK_BUSY', `The task ${name} has a run that has not ended.`, hint);
}
