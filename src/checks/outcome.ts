import type { Notice } from '../system/errors.ts';
import type { TestCounts } from './test-counts.ts';

/** What agentctl observed of one check. */
export interface CheckOutcome {
  command: string;
  cwd: string;
  /** Null when it did not end by itself: a timeout, a cancellation, a signal. */
  exitCode: number | null;
  durationMs: number;
  outputTail: string;
  tests: TestCounts | null;
  /** Null when it passed. `reason` completes a sentence that starts with the command: "exited with 1". */
  failure: { code: 'CHECK_FAILED' | 'CHECK_SETUP'; reason: string } | null;
  warnings: Notice[];
}
