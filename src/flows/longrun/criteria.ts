import type { Result } from '../../evidence/result.ts';
import { itemText, type NotebookState } from '../../notebook/format.ts';
import { isJsonObject } from '../../system/files.ts';
import type { Criterion } from './record.ts';

const STATUS = '(?:(?:not |un)?(?:met|done|verified)|pass(?:ed)?|completed?|pending|open|todo|ok)';
const TICK = '[✓✔✅☑]\\uFE0F?';
const MARK_BEFORE = new RegExp(`^(?:- )?(?:\\[[ x]\\]|\\[${STATUS}\\]|${STATUS}:|${TICK}) `, 'iu');
const MARK_AFTER = new RegExp(`(?: [([]${STATUS}[)\\]]|(?::| [-–—]) ${STATUS}| ${TICK})$`, 'iu');

const WORDING_KEYS = ['criterion', 'text', 'description'];

const NAMED = /\bcriteri(?:on|a) #?(\d{1,4}(?:(?:, | and |, and )\d{1,4}){0,50})/gi;
const DENIAL = /(?: \([^)\n]{0,200}\))?[ :*–—-]{1,6}(?:is |are )?(?:not |un)(?:met|confirmed)\b/;
const DENIED = new RegExp(NAMED.source + DENIAL.source, 'gi');

/** Matches only a whole clause with no reservation after it, since "I doubt that all criteria are met" has these words. */
const ALL_CONFIRMED =
  /(?:^|[.;] )(?:all(?: of)?(?: the)?|both|each|every) criteri(?:a|on) (?:is|are|was|were) (?:confirmed|met)\b(?!.{0,200}\b(?:except|but|apart|save|not|only|if)\b)/gi;

type Review = Pick<Result, 'findings' | 'limitations' | 'summary' | 'report'>;

/** With none written down, the objective is the criterion. */
export function criteriaOf({ done_criteria, objective }: NotebookState): string[] {
  return done_criteria.length > 0 ? done_criteria.map(itemText) : [objective];
}

/** The criteria that a worker removed or reworded: a few added words can defeat one. Adding a tick or a status is allowed. */
export function droppedCriteria(before: NotebookState, after: NotebookState): unknown[] {
  const wordings = new Set(after.done_criteria.map(wordingOf));
  return before.done_criteria.filter((item) => !wordings.has(wordingOf(item)));
}

function wordingOf(item: unknown): string {
  return mainTextOf(item).replace(MARK_BEFORE, '').replace(MARK_AFTER, '');
}

function mainTextOf(item: unknown): string {
  const fields = isJsonObject(item) ? item : {};
  const isText = (value: unknown) => typeof value === 'string';
  const longestFirst = Object.values(fields)
    .filter(isText)
    .sort((one, other) => other.length - one.length);
  return WORDING_KEYS.map((key) => fields[key]).find(isText) ?? longestFirst[0] ?? itemText(item);
}

/**
 * Which criteria a review has confirmed. A remark that names a criterion by its number leaves that one unconfirmed. One
 * that names none leaves all unconfirmed, if its severity is above `low` or it mentions the criteria.
 */
export function judgeCriteria(texts: string[], review: Review): Criterion[] {
  const named = (message: string) =>
    Array.from(message.matchAll(NAMED))
      .flatMap(([, numbers = '']) => numbers.split(/\D+/).map(Number))
      .filter((number) => number >= 1 && number <= texts.length);

  const doubts = [
    ...review.findings.filter(({ severity }) => severity !== 'info'),
    ...[...review.limitations, ...denialsIn(review)].map((message) => ({ severity: 'low', message })),
  ];
  const doubted = new Set(doubts.flatMap(({ message }) => named(message)));
  const isAllInDoubt = doubts.some(
    ({ severity, message }) =>
      named(message).length === 0 && (severity !== 'low' || /criteri/i.test(message.replace(ALL_CONFIRMED, ''))),
  );

  return texts.map((text, index) => ({
    text,
    status: isAllInDoubt || doubted.has(index + 1) ? 'unconfirmed' : 'confirmed',
  }));
}

/** A review's findings and limitations, as text. */
export function reviewRemarks(review: Review): string[] {
  const findings = review.findings.map(({ severity, message }) => `[${severity}] ${message}`);
  return [...findings, ...review.limitations, ...denialsIn(review)];
}

/** The passages that call a criterion unmet. A reviewer is asked to raise a finding for that, but may only write it. */
function denialsIn({ summary, report }: Review): string[] {
  return [...new Set(`${summary}\n${report ?? ''}`.match(DENIED))];
}
