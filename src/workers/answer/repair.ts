import { jsonrepair } from 'jsonrepair';
import type { Field } from './fields.ts';
import type { ObjectSpan } from './scan.ts';

/** jsonrepair takes quadratic time on some input, so it sees no more than this of one value. */
const LONGEST_REPAIR = 64 * 1024;

export interface Repair {
  fields: Partial<Record<Field, unknown>>;
  /** Fewer findings came out than the text holds. */
  lostFindings: boolean;
}

/** Reads a malformed object field by field, so that damage to one costs no other. */
export function repairFields(text: string, span: ObjectSpan): Repair {
  const sources = new Map(span.members.map(({ field, start, end }) => [field, text.slice(start, end ?? span.end)]));
  const fields: Repair['fields'] = {};
  for (const [field, source] of sources) fields[field] = repairValue(source.trim());

  // A stray quote or brace can hide the status inside another value.
  fields.status ??= /"status"\s*:\s*"((?:fail|block)\w*)/i.exec(text.slice(span.start, span.end))?.[1];
  if (sources.has('status')) fields.status ??= sources.get('status')?.trim() === 'null' ? null : '';

  const written = text.slice(span.start, span.end).match(/[{,]\s*["']?severity["']?\s*:/g)?.length ?? 0;
  const read = Array.isArray(fields.findings) ? fields.findings.length : 0;
  const wasTooLong = (sources.get('findings')?.length ?? 0) > LONGEST_REPAIR;
  return { fields, lostFindings: read < written || wasTooLong };
}

function repairValue(source: string): unknown {
  const attempt = (repair: () => string): unknown => {
    try {
      return JSON.parse(repair());
    } catch {
      return undefined;
    }
  };

  return (
    attempt(() => source) ??
    attempt(() => (/^["']/.test(source) ? requote(source) : jsonrepair(source.slice(0, LONGEST_REPAIR))))
  );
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
