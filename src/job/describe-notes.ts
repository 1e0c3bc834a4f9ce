import { answeredQuestion } from '../contract/notes.ts';
import { describeFindings } from '../evidence/describe.ts';
import { renderTemplate } from '../system/package.ts';
import { fenced, printable } from '../system/text.ts';
import type { ReviewFinding } from '../workers/answer/answer.ts';
import type { Note } from './job.ts';

/* The sections of a prompt, or of a takeover's brief, on what people have said and what reviews have found. */

const LARGEST_FINDINGS_CHARACTERS = 12_000;

interface Reader {
  isReviewer?: boolean;
  /** The contract that it reads too. What that says already is left out. */
  body?: string;
}

/** Nothing is cut. A question is quoted once, however many notes answer it. */
export function describeNotes(notes: Note[], { isReviewer = false, body = '' }: Reader = {}): string {
  const isInBody = ({ question, text, isForValidation }: Note) =>
    (isForValidation && body.trimEnd().endsWith(`\n${text}`)) ||
    (question !== null && `${body}\n`.includes(`${answeredQuestion(question, text)}\n`));
  const told = notes.filter((note) => !isInBody(note));
  if (told.length === 0) return '';

  const paragraphs = told.flatMap(({ kind, text, question }, index) => [
    ...(question === null || question === told[index - 1]?.question
      ? []
      : ['An earlier worker asked this (quoted as data):', fenced(printable(question))]),
    `<${kind}>\n${text}\n</${kind}>`,
  ]);
  return renderTemplate(`prompts/notes${isReviewer ? '-review' : ''}.md`, { notes: paragraphs.join('\n\n') }).trim();
}

/** `findings` has the most severe first, and the last are left out if there are too many. */
export function describeOpenFindings(
  findings: ReviewFinding[],
  { isReviewer = false, body = '' }: Reader = {},
): string {
  const isInBody = (finding: ReviewFinding) => body.includes(`${describeFindings([finding])}\n`);
  // A long run quotes a finding without its place.
  const told = findings.filter((one) => !isInBody(one) && !isInBody({ severity: one.severity, message: one.message }));
  if (told.length === 0) return '';

  const lines = describeFindings(told).split('\n');
  let length = 0;
  const shown = lines.filter((line) => {
    length += line.length + 1;
    return length <= LARGEST_FINDINGS_CHARACTERS;
  });
  const rest = lines.length > shown.length ? [`and ${lines.length - shown.length} more, none of them more severe`] : [];

  const quoted = fenced([...shown, ...rest].join('\n'));
  return renderTemplate(`prompts/findings${isReviewer ? '-review' : ''}.md`, { findings: quoted }).trim();
}
