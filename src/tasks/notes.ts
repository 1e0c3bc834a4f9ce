import { loadHistory } from '../attempts/history.ts';
import type { Note } from '../job/job.ts';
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

/** For a task that has just been accepted: the notes that came after the worker of that work had begun. */
export function unreadNotesWarning(taskRef: number): Warning[] {
  const history = loadHistory(taskRef);
  const run = acceptedRun(history);
  const unread = notesOfTask(taskRef).filter(
    (note) => run && !note.isForValidation && isWorkOlderThan(history, run, note),
  );
  const quoted = unread.map(({ text }) => `"${oneLine(text, 100)}"`).join(', ');

  return warningsFrom({
    NOTE_UNREAD:
      unread.length > 0 &&
      `This work was done without ${quoted}. To have a worker act on it: agentctl continue ${shellWord(history.name)} "<note>"`,
  });
}
