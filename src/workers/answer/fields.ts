import { type Answer, emptyAnswer } from './answer.ts';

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
