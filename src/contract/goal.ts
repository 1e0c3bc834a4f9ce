import { oneLine } from '../system/text.ts';
import type { Contract } from './contract.ts';

/** In a contract that agentctl wrote, what follows this line concerns one attempt only. */
export const END_OF_GOAL = '<!-- agentctl: the goal ends here -->';

const LONGEST_TITLE = 72;

/** What a contract asks for, without the text about earlier attempts, so that retries do not pile that up. */
export function goalOf({ body }: Pick<Contract, 'body'>): string {
  const end = body.indexOf(END_OF_GOAL);
  return (end === -1 ? body : body.slice(0, end)).trim();
}

/** A retry would leave out all that follows the mark. */
export function withoutEndMark(text: string): string {
  return text.replaceAll(END_OF_GOAL, END_OF_GOAL.replace('<', '&lt;'));
}

/** The first line that has words in it, up to the end of its first sentence. */
export function titleOf(text: string): string {
  const first = text.split('\n').find((line) => /[\p{L}\p{N}]/u.test(line)) ?? '';
  const line = oneLine(first.replace(/^\s*(#+|[-*+>])\s+/, ''), 1000);
  const [sentence = ''] = line.split(/(?<=\p{L}{2}[.!?])\s+(?=\p{Lu})|(?<=。)/u);
  const title = sentence.replace(/(?<!\.)[.。:]$/, '');
  return title.length > LONGEST_TITLE ? oneLine(title, LONGEST_TITLE).replace(/[ ,;]+\S{0,20}…$/, '…') : title;
}
