import { historyOf } from '../../attempts/history.ts';
import type { TaskHistory } from '../../attempts/task-state.ts';
import { isReadOnly } from '../../contract/contract.ts';
import { answersIn, splitLeadSection } from '../../contract/notes.ts';
import type { Note } from '../../job/job.ts';
import type { RunPlan } from '../../job/plan.ts';
import { transaction } from '../../ledger/database.ts';
import { type NoteEvent, noteEventsOf, planNotesOf, recordNoteEvent } from '../../ledger/notes.ts';
import { ensureProject } from '../../ledger/projects.ts';
import type { RunRecord } from '../../ledger/runs.ts';
import type { TaskName } from '../../ledger/tasks.ts';
import { timestamp } from '../../system/clock.ts';
import { ifPresent } from '../../system/files.ts';
import { loadPlan, observationsOf, taskNameOf } from '../stored-run.ts';

/* What people have said to a task's workers. It is read when a run begins, so no flow or contract has to pass it on. */

/** The names under which flows open a cycle. Their reasons are for the record alone. */
export const FLOW_NAMES = { phases: 'phase run', longrun: 'longrun', pipeline: 'pipeline' } as const;

/** The reasons that agentctl gives on a person's behalf. */
export const AUTOMATIC_REASONS = {
  corrected: 'Its contract was corrected.',
  runAgain: 'The pipeline was run again.',
} as const;

export const isAutomaticReason = (text: string): boolean => Object.values<string>(AUTOMATIC_REASONS).includes(text);

/** The actions that send a task on to more work. The reason for an approval or for stopping is for the record alone. */
const PLAN_ACTIONS_FOR_WORKER = ['note', 'answer', 'request-changes', 'retry', 'resume', 'resolve', 'skip-qa'];

/**
 * Keeps words for the task's later workers. The same words again, with no run in between, add nothing. `root` is the
 * project's, and is needed if that may have had no run yet.
 */
export function addTaskNote(task: TaskName, note: Omit<NoteEvent, 'at' | 'afterSequence'>, root?: string): void {
  const text = cleanNote(note.text);
  if (text === '') return;

  transaction(() => {
    if (root !== undefined) ensureProject({ key: task.projectKey, root });
    const last = noteEventsOf(task).at(-1);
    const lastRun = historyOf(task).runs.at(-1)?.sequence ?? 0;
    const isRepeat = last?.text === text && last.kind === note.kind && last.afterSequence >= lastRun;
    if (!isRepeat) recordNoteEvent(task, { ...note, text });
  });
}

export const cleanNote = (text: string): string => text.replace(/\r\n?/g, '\n').trim();

/** Oldest first. Words that were said twice stand where they were said last. */
export function notesOf(task: TaskName, history: TaskHistory = historyOf(task), dryRun?: RunPlan): Note[] {
  const said = [...noteEventsOf(task), ...pipelineNotes(task)];
  const written = [
    ...reasonsForReopening(history),
    ...history.runs.flatMap(notesInContractOf),
    ...(dryRun ? notesInContract(dryRun, timestamp()) : []),
  ];
  const isNew = ({ text }: Said, index: number) =>
    !said.some((other) => other.text === text) && written.findIndex((other) => other.text === text) === index;

  const notes = [...said, ...written.filter(isNew)]
    .sort((one, other) => Date.parse(one.at) - Date.parse(other.at))
    .map((note) => withQuestion(note, history));
  return notes.filter(
    (note) => notes.findLast(({ text, question }) => text === note.text && question === note.question) === note,
  );
}

/** A validation must not learn the goal, so it is told only what was written for a validation. */
export function notesForRun(plan: RunPlan, history: TaskHistory, isDryRun: boolean): Note[] {
  const notes = notesOf(taskNameOf(plan), history, isDryRun ? plan : undefined);
  return plan.contract.taskType === 'validation' ? notes.filter(({ isForValidation }) => isForValidation) : notes;
}

/** Whether the run began in time for its worker to be told the note. */
export function hasHeard({ startedAt }: RunRecord, { at }: Pick<Note, 'at'>): boolean {
  return startedAt !== null && startedAt >= at;
}

/** Whether the work that `run` left, or only checked, was done by a worker who had not been told the note. */
export function isWorkOlderThan({ runs }: TaskHistory, run: RunRecord, note: Pick<Note, 'at'>): boolean {
  const author = runs.findLast(
    ({ sequence, purpose, taskType, startedAt }) =>
      sequence <= run.sequence && purpose !== 'recheck' && !isReadOnly(taskType) && startedAt !== null,
  );
  return author !== undefined && !hasHeard(author, note);
}

/** What a blocked worker asked. Null for any other run. */
export function questionOf({ id, errorCode }: RunRecord): string | null {
  return errorCode === 'NEEDS_INPUT' ? observationsOf(id).answer?.answer.summary || 'It gave no reason.' : null;
}

type Said = Pick<Note, 'text' | 'by' | 'at'> & Partial<Note>;

/** Whatever is said while a worker's question is open answers it, by whichever command. */
function withQuestion({ kind = 'note', text, by, at, isForValidation = false, question }: Said, { runs }: TaskHistory) {
  const last = runs.findLast(({ createdAt }) => createdAt < at);
  const asked = question ?? (last?.finishedAt && last.finishedAt <= at ? questionOf(last) : null);
  return { kind: asked === null ? kind : 'answer', text, by, at, question: asked, isForValidation } satisfies Note;
}

function pipelineNotes(task: TaskName): Said[] {
  return planNotesOf(task).flatMap(({ action, text, by, createdAt }) =>
    text !== null && PLAN_ACTIONS_FOR_WORKER.includes(action) && !isAutomaticReason(text)
      ? { text, by, at: createdAt }
      : [],
  );
}

function reasonsForReopening({ decisions }: TaskHistory): Said[] {
  const flows: string[] = Object.values(FLOW_NAMES);
  return decisions.flatMap(({ kind, note, by, at }) =>
    kind === 'reopened' && note !== null && !flows.includes(by) ? { text: note, by, at } : [],
  );
}

function notesInContractOf({ id, purpose, createdAt }: RunRecord): Said[] {
  const plan = purpose === 'work' ? ifPresent(() => loadPlan(id)) : undefined;
  return plan === undefined ? [] : notesInContract(plan, createdAt);
}

/** Finds what an earlier release stored nowhere else, and what a person has edited in a draft. */
function notesInContract({ contract: { body, taskType }, flow }: RunPlan, at: string): Said[] {
  // These quote other people's text in the goal.
  if (flow || taskType === 'review') return [];

  const { note } = splitLeadSection(body);
  return [...answersIn(body), ...(note === null ? [] : [{ text: note }])].map((one) => ({
    ...one,
    by: 'the lead',
    at,
  }));
}
