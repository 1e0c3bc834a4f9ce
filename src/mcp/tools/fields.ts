import * as z from 'zod';

export const runId = z.string().min(1);
export const workspace = z.string().min(1).describe("The project's folder, as an absolute path");
export const task = z.string().min(1).describe('task_id, or phase_id/task_id');
export const notices = z.array(z.object({ code: z.string(), message: z.string() }));
export const paths = z.array(z.string());
