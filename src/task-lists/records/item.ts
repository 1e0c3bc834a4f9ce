import path from 'node:path';
import * as z from 'zod';
import { oneLine } from '../../system/text.ts';
import type { ListedTask, NotTaken } from '../task-list.ts';

/* Task Master, Backlog.md, `prd.json` and beads keep records with ids, a status and dependencies. An item is one record. */

export interface Item extends Omit<ListedTask, 'dependsOn' | 'paths'> {
  /** Paths from the record's own fields. Those in its text are added later. */
  paths: string[];
  /** The ids that it depends on. */
  needs: string[];
  parents: Item[];
  /** Why it is no task, if it is none. Other items may still name it. */
  skipped?: string;
  /** A subtask that could not be read may be unfinished, so the others do not finish this parent. */
  hasUnreadSubtask?: boolean;
  /** What a person should know about it while it is unfinished. */
  notes: string[];
}

const STATUS_WORDS: [RegExp, Item['state']][] = [
  [/^(done|completed?|closed|finished|pass(ed|es)|resolved|true)$/, 'done'],
  [
    /^(cancell?ed|wontfix|wontdo|rejected|obsolete|dropped|abandoned|duplicate|superseded|skipped|archived)$/,
    'dropped',
  ],
  [/^(blocked|deferred|onhold|paused|postponed|parked|icebox)$/, 'on hold'],
  [/^(in|needs|readyfor|awaiting)?review$/, 'manual'],
  [/^(|open|pending|todo|inprogress|hooked|ready|notstarted|false)$/, 'open'],
];

/** Undefined for a status of the project's own. */
export function stateOfStatus(status: string): Item['state'] | undefined {
  const word = status.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  return STATUS_WORDS.find(([pattern]) => pattern.test(word))?.[1];
}

/** For the tools that offer no task whose status they do not know. */
export function stateOrHold(status: string): Pick<Item, 'state' | 'notes'> {
  const state = stateOfStatus(status);
  if (state !== undefined) return { state, notes: [] };
  return { state: 'on hold', notes: [`It is on hold, because its status "${oneLine(status, 40)}" is not known.`] };
}

export const isFinished = ({ state }: Pick<Item, 'state'>): boolean => state === 'done' || state === 'dropped';

export const labelOf = ({ id, title }: Pick<Item, 'id' | 'title'>): string => oneLine(`${id ?? ''} ${title}`);

export const notTakenOf = (item: Item, reason: string): NotTaken => ({
  file: item.file,
  line: item.line,
  text: labelOf(item),
  reason,
});

/** Ids repeat, so the place and the title count too. */
export function isItemOf({ id, title, file, line }: ListedTask, item: Item): boolean {
  return id === item.id && title === item.title && line === item.line && path.resolve(file) === path.resolve(item.file);
}

/** The title on one line, or else the first line of the description. */
export const titleOf = (title: string, description: string): string =>
  oneLine(title || (description.split('\n')[0] ?? ''), 1000);

/** Paragraphs of Markdown, each under its label if it has one. Empty ones are left out. */
export function paragraphs(...parts: (string | [label: string, text: string])[]): string {
  return parts
    .map((part) => (typeof part === 'string' ? part : part[1] && `**${part[0]}**\n\n${part[1]}`))
    .filter(Boolean)
    .join('\n\n');
}

/** The entries of a text that is a plain list, or else the whole text. */
export function criteriaIn(text: string): string[] {
  const bullet = /^(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?/;
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  if (lines.every((line) => bullet.test(line))) return lines.map((line) => line.replace(bullet, '').trim());
  return [text];
}

function textOf(value: unknown): string {
  if (value === undefined || value === null) return '';
  if (Array.isArray(value)) return value.map((part) => `- ${textOf(part)}`).join('\n');
  if (typeof value !== 'object') return String(value).replace(/\r\n?/g, '\n').trim();
  return Object.entries(value)
    .map(([key, part]) => `${key}: ${textOf(part)}`)
    .join('; ');
}

/** Agents write these files, and put a number, a list or null where text belongs. */
export const text = z.unknown().optional().transform(textOf);

export const texts = z
  .unknown()
  .optional()
  .transform((value) => [value].flat().map(textOf).filter(Boolean));

/** A list of ids, which may be written as one text with commas. */
export const ids = texts.transform((values) => values.flatMap((value) => value.split(/\s*,\s*/)).filter(Boolean));

const NAMED_PRIORITIES = ['critical', 'high', 'medium', 'low'];

/** Lower comes first. `P1` is 1, and the names run from 0 for `critical` to 3 for `low`. */
export const priority = (usual: number) =>
  text.transform((value) => {
    const number = /^P?(-?\d+(\.\d+)?)$/i.exec(value)?.[1];
    if (number !== undefined) return Number(number);
    return NAMED_PRIORITIES.includes(value.toLowerCase()) ? NAMED_PRIORITIES.indexOf(value.toLowerCase()) : usual;
  });

/** Sorts `2.9` before `2.10`. */
export const compareIds = (first: string | null, second: string | null): number =>
  (first ?? '').localeCompare(second ?? '', 'en', { numeric: true });
