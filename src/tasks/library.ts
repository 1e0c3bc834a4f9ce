import { refuseNamedRunFromCopy } from '../runs/find.ts';
import { LARGEST_SHOWN_PATCH_BYTES } from '../snapshot/patch-text.ts';
import type { Warning } from '../system/errors.ts';
import { acceptRun } from './accept.ts';
import { readTaskDiff } from './current-work.ts';

/* What a program needs to bring a worktree's work into the workspace. The types are public, so they hold only what is promised. */

export interface TaskDiff {
  runId: string;
  modifiedFiles: string[];
  patch: string;
}

/** The task's whole change, as this run left it. */
export function readDiff(runId: string): Promise<TaskDiff> {
  return readTaskDiff(runId, LARGEST_SHOWN_PATCH_BYTES);
}

export interface AcceptOptions {
  /** Why held work, a dropped check or a wider scope is right. */
  note?: string | undefined;
  /** Who reviewed the diff. By default, the user. */
  by?: string | undefined;
}

export interface Accepted {
  runId: string;
  /** The delivery report, in Markdown. */
  report: string;
  warnings: Warning[];
}

/** Does what `agentctl accept` does. */
export async function accept(run: string, { note, by }: AcceptOptions = {}): Promise<Accepted> {
  await refuseNamedRunFromCopy(run);
  const { runId, report, warnings } = await acceptRun(run, { note, by });
  return { runId, report, warnings };
}
