import { EXIT, type ExitCode } from '../system/errors.ts';

export const FINAL_STATUSES = ['SUCCESS', 'FAILED', 'TIMEOUT', 'ERROR'] as const;
export type FinalStatus = (typeof FINAL_STATUSES)[number];
export type RunStatus = 'QUEUED' | 'RUNNING' | FinalStatus;

interface FailureRule {
  status: FinalStatus;
  usesAttempt: 'yes' | 'no' | 'if-it-changed-files';
  /** Unless the run is deliverable, which always exits 0. */
  exit: ExitCode;
}

/** Every way in which a run can fail. Where several apply, the first one here decides. */
export const FAILURES = {
  CANCELLED: { status: 'ERROR', usesAttempt: 'if-it-changed-files', exit: EXIT.machine },
  INTERRUPTED: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine },
  INTERNAL: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine },
  PATH_TOO_LONG: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine },
  GIT_FAILED: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine },
  DEADLINE: { status: 'TIMEOUT', usesAttempt: 'yes', exit: EXIT.limit },
  IDLE: { status: 'TIMEOUT', usesAttempt: 'yes', exit: EXIT.limit },
  WORKER_NOT_FOUND: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine },
  WORKER_SETUP: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine },
  AUTH: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine },
  RATE_LIMIT: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine },
  PROVIDER_DOWN: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine },
  PERMISSION_DENIED: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine },
  CHECK_SETUP: { status: 'ERROR', usesAttempt: 'no', exit: EXIT.machine },
  WORKSPACE_CHANGED: { status: 'FAILED', usesAttempt: 'no', exit: EXIT.failed },
  SCOPE_VIOLATION: { status: 'FAILED', usesAttempt: 'yes', exit: EXIT.failed },
  STATE_INVALID: { status: 'FAILED', usesAttempt: 'yes', exit: EXIT.failed },
  WORKER_CRASHED: { status: 'ERROR', usesAttempt: 'yes', exit: EXIT.machine },
  NEEDS_INPUT: { status: 'FAILED', usesAttempt: 'if-it-changed-files', exit: EXIT.decision },
  WORKER_FAILED: { status: 'FAILED', usesAttempt: 'yes', exit: EXIT.failed },
  CHECK_FAILED: { status: 'FAILED', usesAttempt: 'yes', exit: EXIT.failed },
  NO_CHANGE: { status: 'FAILED', usesAttempt: 'yes', exit: EXIT.failed },
  SCHEMA_MISMATCH: { status: 'FAILED', usesAttempt: 'yes', exit: EXIT.failed },
} as const satisfies Record<string, FailureRule>;

export type ErrorCode = keyof typeof FAILURES;

export const ERROR_CODES = Object.keys(FAILURES).filter((code): code is ErrorCode => code in FAILURES);

export function exitCodeOf(result: { deliverable: boolean; workerError: { code: ErrorCode } | null }): ExitCode {
  if (result.deliverable) return EXIT.ok;
  return result.workerError === null ? EXIT.failed : FAILURES[result.workerError.code].exit;
}

/** The one warning that holds work back until somebody has acknowledged it. */
export const TESTS_WEAKENED = 'TESTS_WEAKENED';
