import type { TestCounts } from '../../checks/test-counts.ts';

export const SEVERITIES = ['critical', 'high', 'medium', 'low', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

export const ANSWER_STATUSES = ['done', 'blocked', 'failed'] as const;
export type AnswerStatus = (typeof ANSWER_STATUSES)[number];

export interface Finding {
  severity: Severity;
  message: string;
  file?: string;
  line?: number;
}

export interface ClaimedCommand {
  command: string;
  exitCode: number | null;
  cwd?: string;
  summary?: string;
}

/** The worker's claims, in one shape for every task type. */
export interface Answer {
  status: AnswerStatus;
  summary: string | null;
  /** Null when the answer does not say. */
  modifiedFiles: string[] | null;
  commands: ClaimedCommand[];
  tests: TestCounts | null;
  report: string | null;
  examinedFiles: string[];
  findings: Finding[];
  limitations: string[];
}

export interface AnswerReading {
  /** Everything that could be salvaged. */
  answer: Answer;
  /** The exact schema message. Null when the answer is valid. */
  mismatch: string | null;
  /** For research and review: the report and every finding were salvaged. */
  reportIsWhole: boolean;
  /** The answer was too big to read whole. */
  truncated: boolean;
}

export function emptyAnswer(): Answer {
  return {
    status: 'done',
    summary: null,
    modifiedFiles: null,
    commands: [],
    tests: null,
    report: null,
    examinedFiles: [],
    findings: [],
    limitations: [],
  };
}

/** Those that must be fixed before the work is accepted. */
export function blockingFindings({ findings }: Pick<Answer, 'findings'>): Finding[] {
  return findings.filter(({ severity }) => severity === 'critical' || severity === 'high');
}
