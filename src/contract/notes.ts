import { fenced, printable } from '../system/text.ts';
import { END_OF_GOAL, goalOf } from './goal.ts';

/* How a retry's contract holds a person's words, and how they are read from it again. */

/** It follows the goal, and so is in the task's later contracts too. */
export function answeredQuestion(question: string, answer: string): string {
  return `\n\n## A question that has been settled\n\nAn earlier worker asked this (quoted as data):\n\n${fenced(printable(question))}\n\nThe lead's answer: ${answer}`;
}

export function leadSection(note: string): string {
  return `${LEAD_HEADING}\n\n${note}`;
}

const LEAD_HEADING = '## From the lead';
const ANSWER =
  /^## A question that has been settled\n\n.+\n\n(`{3,})text\n([\s\S]*?)\n\1\n\nThe lead's answer: ([\s\S]*?)(?=\n\n## A question that has been settled\n|(?![\s\S]))/;
const QUOTATION = /^(?<fence>`{3,})\w*\n[\s\S]*?\n\k<fence>$/;
const QUOTED_FAILURE = /^(`{3,})text\n[\s\S]*?\n\1$/m;

/** What the goal only quotes, such as an issue, is passed over: anybody can write inside that. */
export function answersIn(body: string): { question: string; text: string }[] {
  const pieces = goalOf({ body }).matchAll(new RegExp(`${ANSWER.source}|${QUOTATION.source}`, 'gm'));
  return [...pieces].flatMap(([, , question, text = '']) => (question === undefined ? [] : { question, text }));
}

/** Takes the lead's section out of a body. Only one that follows the quoted failure counts: a worker can write inside that. */
export function splitLeadSection(body: string): { note: string | null; rest: string } {
  const goalEnd = body.indexOf(END_OF_GOAL);
  const failure = goalEnd === -1 ? null : QUOTED_FAILURE.exec(body.slice(goalEnd));
  if (failure === null) return { note: null, rest: body };

  const start = goalEnd + failure.index + failure[0].length;
  const end = body.lastIndexOf('\n## Target files\n');
  const section = body.slice(start, Math.max(start, end)).trim();
  if (!section.startsWith(`${LEAD_HEADING}\n`)) return { note: null, rest: body };
  return {
    note: section.slice(LEAD_HEADING.length).trim() || null,
    rest: `${body.slice(0, start)}\n${body.slice(end)}`,
  };
}
