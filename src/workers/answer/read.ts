import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import type { TaskType } from '../../contract/contract.ts';
import { messageOf } from '../../system/errors.ts';
import { lastCharacters, oneLine, printable } from '../../system/text.ts';
import { type AnswerReading, emptyAnswer, mentionsField } from './answer.ts';
import { extractAnswer } from './extract.ts';
import { repairFields } from './repair.ts';
import { salvage } from './salvage.ts';
import type { ObjectSpan } from './scan.ts';
import { ANSWER_SCHEMAS } from './schema.ts';

/** In characters. A result holds 64 KiB, so an answer of this size is already far too long. */
export const LONGEST_OUTPUT = 2 * 1024 * 1024;

const SUMMARY_LENGTH = 1000;
const MOST_ISSUES = 10;

/**
 * Reads the answer in a worker's final text, or the value that its agent already parsed. `isExcerpt` says that
 * the text is only a part of what the worker wrote.
 */
export function readAnswer(output: string | object, taskType: TaskType, isExcerpt = false): AnswerReading {
  return findAnswer(output, taskType, isExcerpt) ?? readProse(typeof output === 'string' ? output : '', isExcerpt);
}

/** Like `readAnswer`, but null when the output holds no JSON object. */
export function findAnswer(output: string | object, taskType: TaskType, isExcerpt = false): AnswerReading | null {
  if (typeof output !== 'string') return readValue(output, taskType);

  const text = withoutEscapes(lastCharacters(output, LONGEST_OUTPUT));
  const extraction = extractAnswer(text);
  if (extraction === undefined) return null;

  const { span, isAnswerLike } = extraction;
  const reading = readSpan(text, span, taskType);
  const isPartial = isExcerpt || output.length > LONGEST_OUTPUT;
  const mayGoOn = isAnswerLike ? !span.isClosed : mentionsField(text);
  return isPartial && mayGoOn ? { ...reading, reportIsWhole: false, truncated: true } : reading;
}

function withoutEscapes(text: string): string {
  // Only an escape that a terminal would see: the other characters that start one are valid inside a JSON string.
  return text.includes('\u001B') ? text.replace(/[^\u009B]+/g, stripVTControlCharacters) : text;
}

function readSpan(text: string, span: ObjectSpan, taskType: TaskType): AnswerReading {
  let value: object;
  try {
    value = JSON.parse(text.slice(span.start, span.end));
  } catch (error) {
    return readMalformed(text, span, messageOf(error));
  }

  const reading = readValue(value, taskType);
  if (!span.isWrapped) return reading;
  return { ...reading, mismatch: reading.mismatch ?? 'The answer is nested inside another object.' };
}

function readValue(value: object, taskType: TaskType): AnswerReading {
  const { error } = ANSWER_SCHEMAS[taskType].safeParse(value);
  const mismatch = error ? describeIssues(error.issues) : null;
  return { ...salvage(value), mismatch, truncated: false };
}

function describeIssues(issues: z.core.$ZodIssue[]): string {
  const shown = issues
    .slice(0, MOST_ISSUES)
    .map(({ path, message }) => oneLine(path.length === 0 ? message : `${z.core.toDotPath(path)}: ${message}`, 300));

  if (issues.length > shown.length) shown.push(`and ${issues.length - shown.length} more`);
  return shown.join('; ');
}

function readMalformed(text: string, span: ObjectSpan, syntaxError: string): AnswerReading {
  const { fields, lostFindings } = repairFields(text, span);
  const { answer, reportIsWhole } = salvage(fields);
  const mismatch = `The answer is ${span.isClosed ? 'not valid JSON' : 'cut short'}: ${oneLine(syntaxError)}`;
  return { answer, mismatch, reportIsWhole: reportIsWhole && span.isClosed && !lostFindings, truncated: false };
}

function readProse(text: string, isExcerpt: boolean): AnswerReading {
  const tail = printable(lastCharacters(text.trimEnd(), SUMMARY_LENGTH)).trim();
  const isPartial = isExcerpt || text.length > LONGEST_OUTPUT;

  return {
    answer: { ...emptyAnswer(), summary: tail || null },
    mismatch: tail === '' ? 'The worker gave no answer.' : 'The answer holds no JSON object.',
    reportIsWhole: false,
    truncated: isPartial && (text === '' || mentionsField(text)),
  };
}
