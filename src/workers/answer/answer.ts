import type { TestCounts } from '../../checks/test-counts.ts';

export const SEVERITIES = ['critical', 'high', 'medium', 'low', 'info'] as const;
export type Severity = (typeof SEVERITIES)[number];

export const ANSWER_STATUSES = ['done', 'blocked', 'failed'] as const;
export type AnswerStatus = (typeof ANSWER_STATUSES)[number];

export interface ReviewFinding {
  severity: Severity;
  message: string;
  file?: string;
  line?: number;
}

/** A reviewer's word that the goal asked for the change to an old test. */
export interface ConfirmedTest {
  test: string;
  reason: string;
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
  findings: ReviewFinding[];
  confirmedTests: ConfirmedTest[];
  limitations: string[];
}

export interface AnswerReading {
  /** Everything that could be salvaged. */
  answer: Answer;
  /** How the answer fails to match its schema. Null when it is valid. */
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
    confirmedTests: [],
    limitations: [],
  };
}

/** The findings that must be fixed before the work is accepted. */
export function blockingFindings({ findings }: Pick<Answer, 'findings'>): ReviewFinding[] {
  return findings.filter(({ severity }) => severity === 'critical' || severity === 'high');
}

export type Field = keyof Answer;

const isField = (name: string): name is Field => name in emptyAnswer();
const FIELDS = Object.keys(emptyAnswer()).filter(isField);
const FIELD_BY_SPELLING = new Map(FIELDS.map((field) => [field.toLowerCase(), field]));
const QUOTED_FIELD = new RegExp(`"(?:${FIELDS.join('|')})"\\s*:`);
const LONGEST_KEY = 40;

/** The field of an answer that `key` names, in any case: `modified_files` is `modifiedFiles`. */
export function fieldNamed(key: string): Field | undefined {
  return key.length > LONGEST_KEY ? undefined : FIELD_BY_SPELLING.get(key.toLowerCase().replace(/[_-]/g, ''));
}

export function startsFieldName(text: string): boolean {
  return FIELDS.some((field) => field.startsWith(text));
}

/** A quick test for text that may hold part of an answer. */
export function mentionsField(text: string): boolean {
  return QUOTED_FIELD.test(text);
}
