import type { Result } from '../../evidence/result.ts';
import { type State, textOf } from '../../notebook/format.ts';
import { isJsonObject } from '../../system/user-json.ts';
import { blockingFindings } from '../../workers/answer/answer.ts';
import type { Criterion } from './session.ts';

/** Each costs a search of the whole list. Any more count as dropped, which loses none. */
const MOST_REWORDED = 200;

/** With none written down, the objective is the criterion. */
export function criteriaOf({ done_criteria, objective }: State): string[] {
  return done_criteria.length > 0 ? done_criteria.map(textOf) : [objective];
}

/** Those that a worker has taken off the list. One that it has only annotated, with a tick or a status, is still there. */
export function droppedCriteria(before: State, after: State): unknown[] {
  const texts = after.done_criteria.map(textOf);
  const wordings = new Set(after.done_criteria.map(wordingOf));
  const isWithinOne = (wording: string) => texts.some((text) => text.includes(wording));

  return before.done_criteria
    .filter((item) => !wordings.has(wordingOf(item)))
    .filter((item, index) => index >= MOST_REWORDED || !isWithinOne(wordingOf(item)));
}

function wordingOf(item: unknown): string {
  const values = isJsonObject(item) ? Object.values(item).filter((value) => typeof value === 'string') : [];
  const [longest = textOf(item)] = values.sort((one, other) => other.length - one.length);
  return longest.replace(/^(- )?\[[ x]\] /i, '');
}

/** What a review has confirmed. A serious finding that names no criterion leaves all of them in doubt. */
export function judgeCriteria(texts: string[], review: Pick<Result, 'findings' | 'limitations'>): Criterion[] {
  const named = (message: string) =>
    Array.from(message.matchAll(/\bcriteri(?:on|a) #?(\d{1,4}(?:(?:, | and |, and )\d{1,4}){0,50})/gi))
      .flatMap(([, numbers = '']) => numbers.split(/\D+/).map(Number))
      .filter((number) => number >= 1 && number <= texts.length);

  const doubts = review.findings.filter(({ severity }) => severity !== 'info').map(({ message }) => message);
  const doubted = new Set([...doubts, ...review.limitations].flatMap(named));
  const isAllInDoubt = blockingFindings(review).some(({ message }) => named(message).length === 0);

  return texts.map((text, index) => ({
    text,
    status: isAllInDoubt || doubted.has(index + 1) ? 'unconfirmed' : 'confirmed',
  }));
}
