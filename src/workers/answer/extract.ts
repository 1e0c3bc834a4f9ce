import { type Field, startsFieldName } from './answer.ts';
import { type ObjectSpan, scanObjects, startsLine } from './scan.ts';

/** Names that any JSON might use, so they say little by themselves. */
const COMMON_FIELDS: readonly Field[] = ['status', 'summary', 'tests'];

/**
 * The last object that is clearly meant as an answer, however broken. Failing that, the last one that might be, for
 * which `isAnswerLike` is false.
 */
export function extractAnswer(text: string): { span: ObjectSpan; isAnswerLike: boolean } | undefined {
  const spans = scanObjects(text).filter((span) => span.firstKey !== 'event');

  const answer = spans.findLast((span) => isAnswerLike(span, text));
  if (answer) return { span: answer, isAnswerLike: true };

  const span = spans.findLast(({ members }) => members.length > 0) ?? spans.findLast(({ isClosed }) => isClosed);
  return span && { span, isAnswerLike: false };
}

function isAnswerLike(span: ObjectSpan, text: string): boolean {
  const { members, keyCount } = span;
  const standsAlone = startsLine(text, span.start);
  if (span.isWrapped) return false;
  if (keyCount === 0) return standsAlone && breaksOffInFirstKey(span, text);

  const hasOwnField = members.some(({ field }) => !COMMON_FIELDS.includes(field));
  const isMostlyFields = members.length * 2 > keyCount;
  if (members.length >= 2 && (hasOwnField || isMostlyFields)) return true;
  if (!span.isClosed && isMostlyFields) return true;

  return standsAlone && (hasOwnField || reportsFailure(span, text));
}

function breaksOffInFirstKey({ start, end }: ObjectSpan, text: string): boolean {
  const key = end === text.length ? /^\{\s*"(\w+)"?\s*$/.exec(text.slice(start))?.[1] : undefined;
  return key !== undefined && startsFieldName(key);
}

function reportsFailure({ members, end }: ObjectSpan, text: string): boolean {
  const status = members.findLast(({ field }) => field === 'status');
  return status !== undefined && /^\s*["']?(?:fail|block)/i.test(text.slice(status.start, status.end ?? end));
}
