import { jsonrepair } from 'jsonrepair';
import { orUndefined } from '../../system/errors.ts';
import type { Field } from './answer.ts';
import type { ObjectSpan } from './scan.ts';

const LONGEST_REPAIR = 64 * 1024;

/** jsonrepair copies its output for each fault, which takes quadratic time, so it sees no more than this at once. */
const LONGEST_PIECE = 4096;

const BETWEEN_OBJECTS = /,(?<=\}\s*,)(?=\s*\{\s*["']?\w+["']?\s*:)/;
const SEVERITY_KEY = /["']severity["']|[{,]\s*["']?severity["']?\s*:/g;
const BETWEEN_STRINGS = /,(?<=[^\\]["']\s*,)(?=\s*["'])/;

interface Repair {
  fields: Partial<Record<Field, unknown>>;
  /** Fewer findings came out than the text holds. */
  lostFindings: boolean;
}

/** Reads a malformed object field by field, so that a damaged field does not spoil the others. */
export function repairFields(text: string, span: ObjectSpan): Repair {
  const sources = new Map(span.members.map(({ field, start, end }) => [field, text.slice(start, end ?? span.end)]));
  const fields: Repair['fields'] = {};
  const shortened = new Set<Field>();
  for (const [field, source] of sources) fields[field] = repairValue(source.trim(), () => shortened.add(field));

  // A stray quote or brace can hide the status inside another value.
  fields.status ??= /"status"\s*:\s*"((?:fail|block)\w*)/i.exec(text.slice(span.start, span.end))?.[1];
  if (sources.has('status')) fields.status ??= sources.get('status')?.trim() === 'null' ? null : '';

  // To the end of the text, since one brace too many ends the object before its findings do.
  const written = text.slice(span.start).match(SEVERITY_KEY)?.length ?? 0;
  const read = Array.isArray(fields.findings) ? fields.findings.length : 0;
  return { fields, lostFindings: read < written || shortened.has('findings') };
}

function repairValue(source: string, onLoss: () => void): unknown {
  const value = parsed(source);
  if (value !== undefined) return value;
  if (/^["']/.test(source)) return parsed(requote(source));
  if (!source.startsWith('[')) return repairPiece(source, onLoss);

  if (source.length > LONGEST_REPAIR) onLoss();
  const lists = shorterLists(source.slice(0, LONGEST_REPAIR));
  return lists.flatMap((list) => parsed(list) ?? repairPiece(list, onLoss) ?? []);
}

function repairPiece(source: string, onLoss: () => void): unknown {
  const value = orUndefined(() => JSON.parse(jsonrepair(source.slice(0, LONGEST_PIECE))));
  if (value === undefined || source.length > LONGEST_PIECE) onLoss();
  return value;
}

/** Cuts a list between its items, into lists that each fit a piece unless one item is longer. */
function shorterLists(list: string): string[] {
  const [first = '', ...others] = list.split(/^\[\s*\{/.test(list) ? BETWEEN_OBJECTS : BETWEEN_STRINGS);
  const lists: string[] = [];
  let open = first;

  for (const item of others) {
    const fits = `${open},${item}]`.length <= LONGEST_PIECE;
    if (!fits) lists.push(`${open}]`);
    open = fits ? `${open},${item}` : `[${item}`;
  }
  return [...lists, open];
}

function parsed(json: string): unknown {
  return orUndefined(() => JSON.parse(json));
}

/** jsonrepair ends a damaged string at its first comma or brace, which would lose most of a report. */
function requote(source: string): string {
  const content = source.length > 1 && source.endsWith(source.charAt(0)) ? source.slice(1, -1) : source.slice(1);
  const escaped = content.replace(/\\(?:["\\/bfnrt']|u[\da-fA-F]{4})|["\\\p{Cc}]/gu, (piece) => {
    if (piece === "\\'") return "'";
    return piece.length > 1 ? piece : JSON.stringify(piece).slice(1, -1);
  });
  return `"${escaped}"`;
}
