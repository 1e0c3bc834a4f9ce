import { loadHistory } from '../attempts/history.ts';
import type { TaskHistory } from '../attempts/task-state.ts';
import type { Note } from '../job/job.ts';
import type { RunRecord } from '../ledger/runs.ts';
import { getTask } from '../ledger/tasks.ts';
import { isWorkOlderThan, notesOf } from '../runs/notes/notes.ts';
import { acceptedRun } from '../runs/run-of-task.ts';
import { type Warning, warningsFrom } from '../system/errors.ts';
import { oneLine, shellWord } from '../system/text.ts';

export type { Note };

/** All that people have said to a task's workers, by any command, oldest first. */
export function notesOfTask(taskRef: number): Note[] {
  return notesOf(getTask(taskRef), loadHistory(taskRef));
}

/** The notes that came after the worker of this run's work had begun. */
export function notesUnreadBy(run: RunRecord, history: TaskHistory): Note[] {
  return notesOfTask(run.taskRef).filter((note) => !note.isForValidation && isWorkOlderThan(history, run, note));
}

export function describeUnread(notes: Note[]): string {
  return `This work was done without ${notes.map(({ text }) => `"${oneLine(text, 100)}"`).join(', ')}.`;
}

/** For a task that has just been accepted. */
export function unreadNotesWarning(taskRef: number): Warning[] {
  const history = loadHistory(taskRef);
  const run = acceptedRun(history);
  const unread = run === undefined ? [] : notesUnreadBy(run, history);

  return warningsFrom({
    NOTE_UNREAD:
      unread.length > 0 &&
      `${describeUnread(unread)} To have a worker act on it: agentctl continue ${shellWord(history.name)} "<note>"`,
  });
}
