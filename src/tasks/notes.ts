import { loadHistory } from '../attempts/history.ts';
import { isReadOnly } from '../contract/contract.ts';
import type { Note } from '../job/job.ts';
import { getTask } from '../ledger/tasks.ts';
import { hasHeard, notesOf } from '../runs/notes/notes.ts';
import { type Warning, warningsFrom } from '../system/errors.ts';
import { oneLine, shellWord } from '../system/text.ts';

export type { Note };

/** All that people have said to a task's workers, by any command, oldest first. */
export function notesOfTask(taskRef: number): Note[] {
  return notesOf(getTask(taskRef), loadHistory(taskRef));
}

/** For a task that is being accepted: the notes that came after its last worker had begun. */
export function unreadNotesWarning(taskRef: number): Warning[] {
  const { name, runs } = loadHistory(taskRef);
  const last = runs.findLast((run) => run.purpose !== 'recheck' && !isReadOnly(run.taskType) && run.startedAt !== null);
  const unread = notesOfTask(taskRef).filter((note) => last && !note.isForValidation && !hasHeard(last, note));
  const quoted = unread.map(({ text }) => `"${oneLine(text, 100)}"`).join(', ');

  return warningsFrom({
    NOTE_UNREAD:
      unread.length > 0 &&
      `No worker has read ${quoted}. To have one act on it: agentctl continue ${shellWord(name)} "<note>"`,
  });
}
