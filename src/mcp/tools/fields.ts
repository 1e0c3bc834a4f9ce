import path from 'node:path';
import * as z from 'zod';
import { escapeHidden } from '../../system/escapes.ts';

/* Fields that several tools have. */

export const runId = z.string().min(1);
// The server's own folder need not be the project's, so a relative path would be a guess.
export const workspace = z
  .string()
  .refine(path.isAbsolute, 'must be an absolute path')
  .describe("The project's folder, as an absolute path");
export const task = z.string().min(1).describe('task_id, or phase_id/task_id');
export const warningsSchema = z.array(z.object({ code: z.string(), message: z.string() }));
export const texts = z.array(z.string());
export const optionalText = (description: string) => z.string().optional().describe(description);
export const offset = z.int().min(0).optional().describe('The next offset that the page before gave');

const PAGE_CHARACTERS = 20_000;
const MOST_FILES = 200;

/** The page of a diff that starts at `from`. It ends with a line, unless one line is longer than a page. Only the first page names the files. */
export function pageOfDiff({ modifiedFiles, patch }: { modifiedFiles: string[]; patch: string }, from = 0) {
  const most = patch.slice(from, from + PAGE_CHARACTERS);
  const end = from + (most.lastIndexOf('\n') + 1 || most.length);
  return {
    modifiedFiles: from === 0 ? modifiedFiles.slice(0, MOST_FILES).map(escapeHidden) : [],
    patch: patch.slice(from, end),
    nextOffset: end < patch.length ? end : null,
  };
}
