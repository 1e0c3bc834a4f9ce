import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { FORMAT_NAMES, type FormatName } from '../task-lists/task-list.ts';
import type { KeySet } from './read-mapping.ts';
import { listOf, oneOf, text, workspacePath } from './values.ts';

/** Where in a task list a contract came from. Its paths start at the workspace, unless they lead out of it. */
export interface ListEntry {
  path: string;
  format: FormatName;
  tag?: string | undefined;
  /** The list's own id and words for the task, when it was imported. */
  id?: string | undefined;
  text: string;
  /** A hash of the task's details, if other tasks of the list had the same words. */
  details?: string | undefined;
  /** Documents that a worktree gets even if git does not track them. */
  context?: string[] | undefined;
}

export const listEntrySchema = z.object(
  {
    path: text("the list's path").describe('The list, from the workspace root.'),
    format: oneOf(FORMAT_NAMES),
    tag: text().describe("Task Master's tag.").optional(),
    id: text().describe("The task's id in the list.").optional(),
    text: text().describe("The task's words in the list."),
    details: text().describe('Tells it from other tasks with the same words.').optional(),
    context: listOf(workspacePath).describe('Documents to copy into a worktree that lacks them.').optional(),
  },
  { error: 'what `agentctl import` wrote there, or remove the key' },
);

export const LIST_ENTRY_KEYS: KeySet = { known: Object.keys(listEntrySchema.shape) };

/** The files and folders of the workspace that hold the list's marks. */
export function filesOfList(entry: ListEntry | undefined): string[] {
  if (entry === undefined || path.isAbsolute(entry.path) || path.posix.normalize(entry.path).startsWith('../'))
    return [];
  return entry.format === 'backlog'
    ? ['tasks', 'completed'].map((name) => path.posix.join(entry.path, name))
    : [entry.path];
}

export function isFileOfList(entry: ListEntry | undefined, file: string): boolean {
  return filesOfList(entry).some((own) => file === own || file.startsWith(`${own}/`));
}

/** What a worktree must have for the task, from the root of the work tree. The workspace is its `folder`. */
export function listDocumentsIn(tree: string, folder: string, entry: ListEntry | undefined): string[] {
  const documents = [...filesOfList(entry), ...(entry?.context ?? [])].map((file) => path.posix.join(folder, file));
  return documents.filter((file) => fs.existsSync(path.join(tree, file)));
}
