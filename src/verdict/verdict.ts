import type { CheckOutcome } from '../checks/run-check.ts';
import { isReadOnly, isReportTask, type TaskType } from '../contract/contract.ts';
import type { WorkerError } from '../evidence/result.ts';
import { FAILURES, type FinalStatus, VERDICT_CODES, type VerdictCode } from '../evidence/status.ts';
import type { Observations, RedProof } from '../job/observations.ts';
import { type Change, isSameState, pathsOf } from '../snapshot/snapshot.ts';
import { type Warning, warningsFrom } from '../system/errors.ts';
import { lineEndingsNote } from '../system/line-endings.ts';
import { listSome, oneLine } from '../system/text.ts';
import { describeFailure } from '../workers/worker.ts';

export interface Verdict {
  status: FinalStatus;
  error: WorkerError | null;
  usesAttempt: boolean;
  /** The only failure is a malformed answer. */
  rescued: boolean;
  outputTruncated: boolean;
  deliverable: boolean;
  warnings: Warning[];
}

type Reasons = Partial<Record<VerdictCode, string | false | null | undefined>>;

const NO_CHANGE = 'The task has changed no file since its first run.';
const ALREADY_FULFILLED =
  `${NO_CHANGE} Its checks passed before the worker began, so it may be done already, and no attempt was used. ` +
  'If so, close it with `agentctl task close`. If not, add a check that fails, or say what is missing.';
const IGNORED_FOLLOW_UP =
  'The worker changed nothing for the follow-up. The earlier work is as it was, and no attempt was used.';
const NOT_RED =
  "The checks also pass with the task's tests and none of its other changes, so those tests prove nothing (expect_red).";
const RED_CANNOT_RUN =
  'The checks cannot run in a clean checkout even with all of the work, so their failing there proves nothing (expect_red). ' +
  'That checkout is in another folder and has no build output: have the checks build what they need.';

/** Decides how a run went, from what was observed. `wasAnswerCut` says that the answer does not fit into a result. */
export function judge(observations: Observations, type: TaskType, wasAnswerCut = false): Verdict {
  const error = firstFailure(observations, type);
  const rescued = error?.code === 'SCHEMA_MISMATCH';
  const isFulfilled =
    error?.code === 'NO_CHANGE' && (observations.proof?.wasFulfilled || observations.hasIgnoredFollowUp);
  const attemptRule = error === null ? 'yes' : isFulfilled ? 'no' : FAILURES[error.code].usesAttempt;
  const hasChangedFiles = !isReportTask(type) && observations.changes.length > 0;
  const outputTruncated = wasAnswerCut || observations.answer?.truncated === true;

  return {
    status: error === null ? 'SUCCESS' : FAILURES[error.code].status,
    error,
    usesAttempt: attemptRule === 'yes' || (attemptRule === 'if-it-changed-files' && hasChangedFiles),
    rescued,
    outputTruncated,
    deliverable: !outputTruncated && (error === null || (rescued && isDeliverableWithoutAnswer(observations, type))),
    warnings: warningsFrom({
      BASELINE_PUT_BACK: describePutBack(observations),
      ANSWER_MALFORMED: !rescued && observations.answer?.mismatch,
      NOTHING_NEW:
        error === null &&
        !isReadOnly(type) &&
        observations.answer !== null &&
        [...observations.changes, ...observations.recheckedChanges].length === 0 &&
        'This run changed nothing. What passed is earlier work on the task.',
      OUTPUT_TRUNCATED:
        outputTruncated && 'The answer was too long for the result and was cut. The log has more of it.',
    }),
  };
}

/** Whether the run has a failure that would be reported even if a check failed, which makes the checks pointless. */
export function hasAlreadyFailed(observations: Observations, type: TaskType): boolean {
  const code = firstFailure(observations, type)?.code;
  return code !== undefined && VERDICT_CODES.indexOf(code) < VERDICT_CODES.indexOf('CHECK_FAILED');
}

/** Only work that has passed so far is worth further runs. */
export function isWorthProving(observations: Observations, type: TaskType): boolean {
  const code = firstFailure(observations, type)?.code;
  return code === undefined || code === 'SCHEMA_MISMATCH';
}

/** Null when no proof was attempted. */
export function redOutcome({ red }: Pick<Observations, 'red'>): 'proved' | 'passes-without-code' | 'cannot-run' | null {
  if (red === null) return null;

  const fails = (checks: RedProof['withCode']) => checks.some(({ failure }) => failure !== null);
  if (!fails(red.withoutCode)) return 'passes-without-code';
  return fails(red.withCode) ? 'cannot-run' : 'proved';
}

function firstFailure(observations: Observations, type: TaskType): WorkerError | null {
  const reasons = reasonsToFail(observations, type);

  for (const code of VERDICT_CODES) {
    const message = reasons[code];
    const resetAt = code === 'RATE_LIMIT' && observations.workerFailure?.resetAt;
    if (message) return { code, message, ...(resetAt && { resetAt }) };
  }
  return null;
}

/** A message for each way in which the run failed. The order of `ERROR_CODES` decides which one is reported. */
function reasonsToFail(observations: Observations, type: TaskType): Reasons {
  const { interruption, workerFailure, changes, violations, answer: reading, taskFiles, proof } = observations;
  const answer = reading?.answer;
  const red = redOutcome(observations);
  const explanation = answer?.summary || answer?.limitations.join(' ') || 'It gave no reason.';

  return {
    ...(interruption && { [interruption.code]: interruption.message }),
    ...(workerFailure && { [workerFailure.code]: describeFailure(workerFailure) }),
    CHECK_SETUP: failedChecks(observations, 'CHECK_SETUP') || (red === 'cannot-run' && RED_CANNOT_RUN),
    WORKSPACE_CHANGED:
      isReportTask(type) &&
      changes.length > 0 &&
      `The workspace changed while its mirror was being read: ${listSome(pathsOf(changes))}. ` +
        `The report is kept, but may be out of date.${lineEndingsNote(observations.lineEndingsOnly)}`,
    SCOPE_VIOLATION: violations.length > 0 && describeViolations(observations),
    STATE_INVALID: observations.stateBreach,
    NEEDS_INPUT: answer?.status === 'blocked' && `The worker is blocked: ${explanation}`,
    WORKER_FAILED: answer?.status === 'failed' && `The worker gave up: ${explanation}`,
    CHECK_FAILED:
      [failedChecks(observations, 'CHECK_FAILED'), proof?.failedBefore].filter(Boolean).join(' ') ||
      proof?.failure ||
      (red === 'passes-without-code' && NOT_RED),
    NO_CHANGE: observations.hasIgnoredFollowUp
      ? IGNORED_FOLLOW_UP
      : !isReadOnly(type) && taskFiles.length === 0 && (proof?.wasFulfilled ? ALREADY_FULFILLED : NO_CHANGE),
    SCHEMA_MISMATCH: reading?.mismatch,
  };
}

function failedChecks({ checks }: Observations, code: 'CHECK_SETUP' | 'CHECK_FAILED'): string {
  const failed = checks.filter(({ failure }) => failure?.code === code);
  return failed.map((check) => `${describeCheck(check)}.`).join(' ');
}

/** What the checks created again after the worker, or wrote alike, was surely theirs and needs no mention. */
function describePutBack({ putBackAfterBaseline, checkChanges }: Observations): string | null {
  const later = new Map(checkChanges.map(({ path, after }) => [path, after]));
  const isUsual = ({ path, before: written, after: original }: Change) =>
    later.has(path) && (original === null || isSameState(written, later.get(path)));
  const files = pathsOf(putBackAfterBaseline?.reversals.filter((reversal) => !isUsual(reversal)) ?? []);
  if (files.length === 0) return null;
  return `These changed while the checks ran before the worker, and were put back: ${listSome(files)}. If the edit was yours, a copy is in ${putBackAfterBaseline?.copies}`;
}

function describeViolations({ violations, changes, lineEndingsOnly }: Observations): string {
  const changedNow = new Set(pathsOf(changes));
  const named = violations.map(
    ({ path, rule }) => `${path} (${rule}${changedNow.has(path) ? '' : ', not undone since'})`,
  );

  return (
    `Changed against the contract: ${listSome(named, 20)}.${lineEndingsNote(lineEndingsOnly)} ` +
    "agentctl cannot tell the worker's edits from those that a person made in this checkout during the run. " +
    'They stand until they are put back (`agentctl undo <run> --violations`) or allowed (`agentctl recheck <run> --allow`).'
  );
}

/** A malformed answer costs nothing where agentctl has its own evidence, or where the whole report was salvaged. */
function isDeliverableWithoutAnswer({ answer, checks }: Observations, type: TaskType): boolean {
  return isReportTask(type) ? answer?.reportIsWhole === true : checks.length > 0;
}

/** A check that failed: its command, and how. */
export function describeCheck({ command, failure }: CheckOutcome): string {
  return `\`${oneLine(command, 120)}\` ${failure?.reason}`;
}
