import path from 'node:path';
import * as z from 'zod';

export const runId = z.string().min(1);
// The server's own folder need not be the project's, so a relative path would be a guess.
export const workspace = z
  .string()
  .refine(path.isAbsolute, 'must be an absolute path')
  .describe("The project's folder, as an absolute path");
export const task = z.string().min(1).describe('task_id, or phase_id/task_id');
export const notices = z.array(z.object({ code: z.string(), message: z.string() }));
export const paths = z.array(z.string());
