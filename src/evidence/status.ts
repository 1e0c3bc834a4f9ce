import { EXIT, type ExitCode, type Warning } from '../system/errors.ts';

export const FINAL_STATUSES = ['SUCCESS', 'FAILED', 'TIMEOUT', 'ERROR'] as const;
export type FinalStatus = (typeof FINAL_STATUSES)[number];
export type RunStatus = 'QUEUED' | 'RUNNING' | FinalStatus;

interface FailureRule {
  status: FinalStatus;
  usesAttempt: 'yes' | 'no' | 'if-it-changed-files';
  /** Unless the run is deliverable, which always exits 0. */
  exit: ExitCode;
  /** Only for a cause outside the work: what has to happen before the same command is repeated. */
  remedy?: 'wait' | 'retry' | 'fix-setup';
}

/** Every way in which a run can fail. Where several apply, the first one here decides. */
export const FAILURES = {
  CANCELLED: { status: 'ERROR', usesAttempt: 'if-it-changed-files', exit: EXIT.machine },
  INTERRUPTED: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine, remedy: 'retry' },
  INTERNAL: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine, remedy: 'fix-setup' },
  PATH_TOO_LONG: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine, remedy: 'fix-setup' },
  GIT_FAILED: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine, remedy: 'fix-setup' },
  SANDBOX_UNAVAILABLE: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine, remedy: 'fix-setup' },
  DEADLINE: { status: 'TIMEOUT', usesAttempt: 'yes', exit: EXIT.limit },
  IDLE: { status: 'TIMEOUT', usesAttempt: 'yes', exit: EXIT.limit },
  WORKER_NOT_FOUND: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine, remedy: 'fix-setup' },
  WORKER_SETUP: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine, remedy: 'fix-setup' },
  AUTH: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine, remedy: 'fix-setup' },
  RATE_LIMIT: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine, remedy: 'wait' },
  PROVIDER_DOWN: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine, remedy: 'wait' },
  PERMISSION_DENIED: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine, remedy: 'fix-setup' },
  CHECK_SETUP: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine, remedy: 'fix-setup' },
  WORKSPACE_CHANGED: { status: 'FAILED', usesAttempt: 'no', exit: EXIT.failed, remedy: 'retry' },
  SCOPE_VIOLATION: { status: 'FAILED', usesAttempt: 'yes', exit: EXIT.failed },
  STATE_INVALID: { status: 'FAILED', usesAttempt: 'yes', exit: EXIT.failed },
  WORKER_CRASHED: { status: 'ERROR', usesAttempt: 'yes', exit: EXIT.machine },
  NEEDS_INPUT: { status: 'FAILED', usesAttempt: 'if-it-changed-files', exit: EXIT.decision },
  WORKER_FAILED: { status: 'FAILED', usesAttempt: 'yes', exit: EXIT.failed },
  CHECK_FAILED: { status: 'FAILED', usesAttempt: 'yes', exit: EXIT.failed },
  NO_CHANGE: { status: 'FAILED', usesAttempt: 'yes', exit: EXIT.failed },
  SCHEMA_MISMATCH: { status: 'FAILED', usesAttempt: 'yes', exit: EXIT.failed },
} as const satisfies Record<string, FailureRule>;

export type VerdictCode = keyof typeof FAILURES;

export const VERDICT_CODES = Object.keys(FAILURES).filter((code): code is VerdictCode => code in FAILURES);

export function remedyFor(code: VerdictCode | null | undefined): FailureRule['remedy'] {
  const rule: FailureRule | undefined = code ? FAILURES[code] : undefined;
  return rule?.remedy;
}

export function exitCodeOf(result: { deliverable: boolean; workerError: { code: VerdictCode } | null }): ExitCode {
  if (result.deliverable) return EXIT.ok;
  return result.workerError === null ? EXIT.failed : FAILURES[result.workerError.code].exit;
}

export const TESTS_WEAKENED = 'TESTS_WEAKENED';

/** The warnings that hold work back until somebody has acknowledged them. */
export const HOLD_CODES = [TESTS_WEAKENED, 'SUSPECT_CHANGE', 'UNPROVED', 'BEYOND_SCOPE'] as const;
export type HoldCode = (typeof HOLD_CODES)[number];

export const isHoldCode = (code: string): code is HoldCode => HOLD_CODES.some((hold) => hold === code);

/** Why a result's work is held. Without the proof, only weakened tests hold it. */
export const holdsOf = ({ warnings }: { warnings: Warning[] }): Warning[] =>
  warnings.filter(({ code }) => isHoldCode(code));
