import type { TestCounts } from '../../checks/test-counts.ts';
import { orUndefined } from '../../system/errors.ts';
import type {
  Answer,
  AnswerReading,
  AnswerStatus,
  ClaimedCommand,
  ConfirmedTest,
  Field,
  ReviewFinding,
} from './answer.ts';
import { fieldNamed, SEVERITIES } from './answer.ts';

const SUCCESS = /^(?:d|do|don|done|ok|success|successful|succeeded|completed?|finished|pass|passed)$/;
const BLOCKED = /^(?:b|bl|blo|bloc|block.*|needs?[ _-]?input)$/;

const isAbsent = (value: unknown) => value === undefined || value === null;
const toText = (value: unknown) => (typeof value === 'string' ? value : undefined);

/** Reads as much of an answer as a value holds, valid or not. An unclear status is `failed`, an unclear severity `high`. */
export function salvage(value: object): Pick<AnswerReading, 'answer' | 'reportIsWhole'> {
  const fields: Partial<Record<Field, unknown>> = {};
  for (const [key, content] of Object.entries(value)) {
    const field = fieldNamed(key);
    if (field) fields[field] ??= content;
  }

  const findings = listOf(fields.findings).map(toFinding);
  const answer: Answer = {
    status: toStatus(fields.status),
    summary: toProse(fields.summary),
    modifiedFiles: toStatedPaths(fields.modifiedFiles),
    commands: listOf(fields.commands).flatMap((command) => toCommand(command) ?? []),
    tests: toTestCounts(fields.tests),
    report: toProse(fields.report),
    examinedFiles: toPaths(fields.examinedFiles),
    findings: findings.filter((finding) => finding !== undefined),
    confirmedTests: listOf(fields.confirmedTests).flatMap((test) => toConfirmedTest(test) ?? []),
    limitations: listOf(fields.limitations).flatMap((limitation) => toProse(limitation) ?? []),
  };

  const hasEveryFinding = !isAbsent(fields.findings) && !findings.includes(undefined);
  return { answer, reportIsWhole: hasEveryFinding && Boolean(answer.report?.trim()) };
}

function toStatus(value: unknown): AnswerStatus {
  if (isAbsent(value)) return 'done';

  const word = typeof value === 'string' ? value.trim().split('\n', 1).join('').trim().toLowerCase() : '';
  if (SUCCESS.test(word)) return 'done';
  return BLOCKED.test(word) ? 'blocked' : 'failed';
}

function toStatedPaths(value: unknown): string[] | null {
  const paths = toPaths(value);
  return paths.length > 0 || (Array.isArray(value) && value.length === 0) ? paths : null;
}

function toPaths(value: unknown): string[] {
  return listOf(value).flatMap((item) => toText(item) || textAt(item, 'path', 'file') || []);
}

function toCommand(value: unknown): ClaimedCommand | undefined {
  const command = toText(value) ?? textAt(value, 'command', 'cmd');
  if (command === undefined) return undefined;

  const exitCode = toInteger(at(value, 'exitCode') ?? at(value, 'exit_code')) ?? null;
  const cwd = textAt(value, 'cwd');
  const summary = textAt(value, 'summary');
  return { command, exitCode, ...(cwd && { cwd }), ...(summary && { summary }) };
}

function toFinding(value: unknown): ReviewFinding | undefined {
  const message = toText(value) ?? textAt(value, 'message', 'description', 'title', 'text', 'issue');
  if (message === undefined) return undefined;

  const stated = textAt(value, 'severity')?.trim().toLowerCase();
  const severity = SEVERITIES.find((known) => known === stated) ?? 'high';
  const file = textAt(value, 'file', 'path');
  const line = toCount(at(value, 'line'));
  return { severity, message, ...(file && { file }), ...(line !== undefined && { line }) };
}

/** It releases a hold, so an entry that gives no reason, or says anything more, is not taken for a confirmation. */
function toConfirmedTest(value: unknown): ConfirmedTest | undefined {
  const [test, reason] = [textAt(value, 'test'), textAt(value, 'reason')];
  return test && reason?.trim() && Object.keys(value ?? {}).length === 2 ? { test, reason } : undefined;
}

function toTestCounts(value: unknown): TestCounts | null {
  const run = toCount(at(value, 'run') ?? at(value, 'total'));
  const failures = toCount(at(value, 'failures') ?? at(value, 'failed'));
  if (run === undefined || failures === undefined) return null;

  return { run, failures, errors: toCount(at(value, 'errors')) ?? 0, skipped: toCount(at(value, 'skipped')) ?? 0 };
}

/** Text as it is, a list of texts as lines, and anything else as JSON. */
function toProse(value: unknown): string | null {
  if (isAbsent(value)) return null;
  if (typeof value === 'string') return value;
  if (Array.isArray(value) && value.every((item) => typeof item === 'string')) return value.join('\n');
  // A value can be nested too deeply to be written out.
  return orUndefined(() => JSON.stringify(value)) ?? null;
}

function toInteger(value: unknown): number | undefined {
  const number = typeof value === 'string' && /^-?\d+$/.test(value) ? Number(value) : value;
  return typeof number === 'number' && Number.isSafeInteger(number) ? number : undefined;
}

function toCount(value: unknown): number | undefined {
  const integer = toInteger(value);
  return integer !== undefined && integer >= 0 ? integer : undefined;
}

function textAt(value: unknown, ...keys: string[]): string | undefined {
  return keys.map((key) => toText(at(value, key))).find((text) => text !== undefined);
}

function at(value: unknown, key: string): unknown {
  return typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined;
}

function listOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  return isAbsent(value) || value === '' ? [] : [value];
}
