import { answeredQuestion } from '../contract/notes.ts';
import { describeFindings } from '../evidence/describe.ts';
import type { Job, Note } from '../job/job.ts';
import { renderTemplate } from '../system/package.ts';
import { fenced, printable } from '../system/text.ts';

const LARGEST_FINDINGS_CHARACTERS = 12_000;

/** A prompt's section on what people have said. It leaves out what the contract's `body` says already, and cuts nothing. */
export function describeNotes({ notes = [], plan }: Job, body: string): string {
  const isInBody = ({ question, text }: Note) =>
    plan.contract.taskType === 'validation'
      ? body.trimEnd().endsWith(`\n${text}`)
      : question !== null && `${body}\n`.includes(`${answeredQuestion(question, text)}\n`);
  const told = notes.filter((note) => !isInBody(note));
  if (told.length === 0) return '';

  const template = plan.contract.taskType === 'review' ? 'notes-review' : 'notes';
  return renderTemplate(`prompts/${template}.md`, { notes: listNotes(told) }).trim();
}

/** As Markdown. A question is quoted once, however many notes answer it. */
export function listNotes(notes: Note[]): string {
  const entries = notes.map(({ kind, text, question }, index) => {
    const quoted =
      question === null || question === notes[index - 1]?.question
        ? []
        : [`An earlier worker asked this (quoted as data):\n\n${fenced(printable(question))}`];
    return [...quoted, `<${kind}>\n${text}\n</${kind}>`].join('\n\n');
  });
  return entries.join('\n\n');
}

/** A prompt's section on what reviews have found. It leaves out the findings that the contract's `body` quotes. */
export function describeOpenFindings({ openFindings = [], plan }: Job, body: string): string {
  const lines = openFindings
    .map((finding) => describeFindings([finding]))
    .filter((line) => !body.includes(`${line}\n`));
  if (lines.length === 0) return '';

  let length = 0;
  const shown = lines.filter((line) => {
    length += line.length + 1;
    return length <= LARGEST_FINDINGS_CHARACTERS;
  });
  const rest = lines.length > shown.length ? [`and ${lines.length - shown.length} more, none of them more severe`] : [];

  const template = plan.contract.taskType === 'review' ? 'findings-review' : 'findings';
  return renderTemplate(`prompts/${template}.md`, { findings: fenced([...shown, ...rest].join('\n')) }).trim();
}
