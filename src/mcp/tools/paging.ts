import * as z from 'zod';

const PAGE_CHARACTERS = 20_000;

export const offset = z.int().min(0).optional().describe('The next offset that the page before gave');

/** A page ends with a line, unless one line is longer than a page. */
export function pageOf(text: string, from: number): { page: string; nextOffset: number | null } {
  const most = text.slice(from, from + PAGE_CHARACTERS);
  const end = from + (most.lastIndexOf('\n') + 1 || most.length);
  return { page: text.slice(from, end), nextOffset: end < text.length ? end : null };
}
