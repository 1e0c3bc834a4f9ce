import { isScalar, parseDocument } from 'yaml';
import * as z from 'zod';
import { normalizeText } from '../../system/decode.ts';
import { usageError } from '../../system/errors.ts';
import { displayPath } from '../../system/paths.ts';
import { oneLine } from '../../system/text.ts';
import { readListFile, type SavedText } from '../list-file.ts';
import * as field from './item.ts';

/* One task file of Backlog.md: YAML front matter, and sections of Markdown. */

const FRONT_MATTER = /^(\s*---[ \t]*(?:\r*\n|\r))([\s\S]*?)(?<=[\r\n])---/;
const CRITERIA = [
  /(?:^## [^\n]*\n+)?<!-- AC:BEGIN -->([\s\S]*?)<!-- AC:END -->/gm,
  /^## Acceptance Criteria[^\n]*\n([\s\S]*?)(?=^## |(?![\s\S]))/gim,
];
const BOX = /^[-*+]\s+\[[\sxX]?\]\s+(?:#\d+\s+)?/;

const fieldsSchema = z.object({
  id: field.text,
  title: field.text,
  status: field.text,
  priority: field.priority(4),
  ordinal: field.priority(Number.MAX_SAFE_INTEGER),
  dependencies: field.ids,
  parent_task_id: field.text,
  references: field.texts,
  documentation: field.texts,
  modified_files: field.texts,
});

export type TaskFile = z.output<typeof fieldsSchema> & { details: string; criteria: string[] };

export function readTaskFile(file: string): TaskFile {
  const { fields, body } = parseTaskFile(file);
  const pattern = CRITERIA.find((candidate) => body.search(candidate) !== -1);
  const criteria: string[] = [];

  const rest =
    pattern === undefined ? body : body.replace(pattern, (_, section: string) => takeCriteria(section, criteria));
  const details = rest
    .replace(/^<!-- [A-Z_:]+:(BEGIN|END) --> *\n?/gm, '')
    .replace(/^## Description *\n/m, '')
    .replace(/^## (.*)\n\s*(?=^## |(?![\s\S]))/gm, '')
    .replace(/\n{3,}/g, '\n\n');
  return { ...fields, details: details.trim(), criteria };
}

/** Adds each box, with the lines indented below it, to `criteria`. Returns whatever else the section says. */
function takeCriteria(section: string, criteria: string[]): string {
  const entries = section.split(/\n(?=\S)/).map((entry) => entry.trim());
  criteria.push(...entries.filter((entry) => BOX.test(entry)).map((entry) => entry.replace(BOX, '')));

  const others = entries.filter((entry) => entry !== '' && !BOX.test(entry));
  return others.length > 0 ? `## Acceptance Criteria\n\n${others.join('\n')}\n\n` : '';
}

/** The file's text with another status, and no other change. */
export function withStatus(file: string, status: string): SavedText {
  const { saved, document, opening } = parseTaskFile(file);
  const isPlain = /^\p{L}[\p{L}\p{N} ]*$/u.test(status);
  const written = isPlain ? status : JSON.stringify(status);
  const splice = (from: number, to: number, text: string) => ({
    ...saved,
    text: saved.text.slice(0, opening.length + from) + text + saved.text.slice(opening.length + to),
  });

  const node = document.get('status', true);
  if (!isScalar(node) || !node.range) return splice(0, 0, `status: ${written}${/[\r\n]+$/.exec(opening)?.[0]}`);

  const [start, end] = node.range;
  const old = saved.text.slice(opening.length + start, opening.length + end);
  const quote = isPlain ? (/^['"]/.exec(old)?.[0] ?? '') : '';
  const space = saved.text[opening.length + start - 1] === ':' ? ' ' : '';
  return splice(start, start + old.trimEnd().length, space + quote + written + quote);
}

/** YAML in which every value is text. Backlog.md lets `@name` stand without quotes, and so does this. */
export function parseYaml(source: string, file: string) {
  // Each replacement keeps the length, and so the positions.
  const masked = source
    .replace(/\u00A0/g, ' ')
    .replace(/^(assignee|reporter):.*(\r?\n[ \t]*-.*)*/gm, (people) => people.replaceAll('@', '_'));
  const document = parseDocument(masked.replace(/\r(?!\n)/g, '\n'), {
    schema: 'failsafe',
    uniqueKeys: false,
    prettyErrors: false,
  });

  const [error] = document.errors;
  if (error === undefined) return document;
  const line = source.slice(source.lastIndexOf('\n', error.pos[0] - 1) + 1).split('\n')[0] ?? '';
  throw invalid(file, `is not valid YAML at "${oneLine(line, 60)}": ${oneLine(error.message)}`);
}

function parseTaskFile(file: string) {
  const saved = readListFile(file);
  const [whole, opening, source] = FRONT_MATTER.exec(saved.text) ?? [];
  if (whole === undefined || opening === undefined || source === undefined) throw invalid(file, 'has no front matter');

  const document = parseYaml(source, file);
  const withoutNulls = (_: unknown, value: unknown) => (value === 'null' || value === '~' ? undefined : value);
  const fields = fieldsSchema.safeParse(document.toJS({ reviver: withoutNulls })).data;
  if (!fields?.id || !fields.title) throw invalid(file, 'has no id or no title in its front matter');
  return { saved, opening, document, fields, body: normalizeText(saved.text.slice(whole.length)) };
}

function invalid(file: string, problem: string) {
  return usageError('TASK_LIST_INVALID', `${displayPath(file)} ${problem}.`, 'Mend the file, and repeat the command.');
}
