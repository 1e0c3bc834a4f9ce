import { timestamp } from '../system/clock.ts';
import { select, selectValues } from './database.ts';
import { recordEvent } from './events.ts';
import type { TaskNote } from './pipeline/tasks.ts';
import { lastSequence } from './runs.ts';
import type { TaskName } from './tasks.ts';

/* These events carry their task's name instead of its ref, since a note can come before the task's first run. */

export interface NoteEvent {
  /** A follow-up comes from `agentctl continue`. */
  kind: 'note' | 'follow-up';
  text: string;
  by: string;
  at: string;
  /** The sequence number of the last run dispatched before it. */
  afterSequence: number;
  /** It was written for a validation, which is told no other note. */
  isForValidation?: boolean;
}

export function recordNoteEvent(task: TaskName, note: Omit<NoteEvent, 'at' | 'afterSequence'>): void {
  record('task:note', task, { ...note, at: timestamp(), afterSequence: lastSequence() } satisfies NoteEvent);
}

/** Oldest first. */
export const noteEventsOf = (task: TaskName): NoteEvent[] => payloadsOf('task:note', task);

/** Records that `continue` has shown how this follow-up ended. */
export function recordFollowUpShown(task: TaskName, { at }: NoteEvent): void {
  record('task:follow-up-shown', task, { noteAt: at });
}

export function wasFollowUpShown(task: TaskName, { at }: NoteEvent): boolean {
  return payloadsOf<{ noteAt: string }>('task:follow-up-shown', task).some(({ noteAt }) => noteAt === at);
}

/** What has been said about the latest pipeline task of this name, oldest first. Its merge has the name with `.merge`. */
export function planNotesOf({ projectKey, phaseId, taskId }: TaskName): TaskNote[] {
  return select(
    `SELECT * FROM planNotes WHERE taskId = (
       SELECT planTasks.id FROM planTasks JOIN pipelineProjects ON pipelineProjects.id = projectId
       WHERE key = ? AND spec ->> 'phaseId' = ? AND ? IN (planTasks.taskId, planTasks.taskId || '.merge')
       ORDER BY planTasks.rowid DESC LIMIT 1
     ) ORDER BY id`,
    ...[projectKey, phaseId, taskId],
  );
}

function record(type: string, { projectKey, phaseId, taskId }: TaskName, payload: object): void {
  recordEvent(type, { projectKey, taskRef: null }, { ...payload, phaseId, taskId });
}

function payloadsOf<Payload>(type: string, { projectKey, phaseId, taskId }: TaskName): Payload[] {
  return selectValues(
    `SELECT payload FROM events WHERE taskRef IS NULL AND type = ? AND projectKey = ?
       AND payload ->> 'phaseId' = ? AND payload ->> 'taskId' = ? ORDER BY id`,
    ...[type, projectKey, phaseId, taskId],
  );
}
