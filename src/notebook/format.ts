import { decodeAsSaved } from '../system/decode.ts';
import { AgentctlError, type Warning, warningsFrom } from '../system/errors.ts';
import { isJsonObject } from '../system/files.ts';
import { oneLine } from '../system/text.ts';
import { parseUserJson } from '../system/user-json.ts';

/* A long run's notebook: the folder in which each worker, which starts with a fresh context, leaves notes for the next. */

export const NOTEBOOK = '.codex-longrun';
export const ARCHIVE = 'archive';
export const STATE_PAGE = 'state.json';
export const TEXT_PAGES = ['roadmap.md', 'progress.md', 'test-log.md', 'decisions.md', 'blockers.md'] as const;
export const PAGES = [STATE_PAGE, ...TEXT_PAGES] as const;
export const LARGEST_PAGE_BYTES = 8 * 1024 * 1024;

export type TextPage = (typeof TEXT_PAGES)[number];

const STATUSES = [
  'discovering',
  'planning',
  'implementing',
  'testing',
  'debugging',
  'verifying',
  'advancing',
  'blocked',
  'done',
] as const;

const STRINGS = ['objective', 'current_phase', 'phase_status', 'last_verified_at'] as const;
const LISTS = ['completed_phases', 'next_actions', 'tests_run', 'known_bugs', 'blockers', 'done_criteria'] as const;

/** What agents have been seen to write for `done`. */
const DONE_SYNONYMS = ['complete', 'completed'];

/** A list's items are strings or objects of any shape. Unknown keys are kept. */
export type NotebookState = Record<(typeof STRINGS)[number], string> &
  Record<(typeof LISTS)[number], unknown[]> &
  Record<string, unknown>;

export function isNotebookState(value: unknown): value is NotebookState {
  return stateProblems(value).length === 0;
}

export function stateProblems(value: unknown): string[] {
  if (!isJsonObject(value)) return ['It must be one JSON object.'];

  const wrong = (key: string, kind: string) => `"${key}" ${key in value ? `must be ${kind}` : 'is missing'}.`;
  const { objective, phase_status: written, blockers } = value;
  const status = typeof written === 'string' ? phaseStatusOf({ phase_status: written }) : null;

  return [
    ...STRINGS.map((key) => typeof value[key] !== 'string' && wrong(key, 'a string')),
    ...LISTS.map((key) => !Array.isArray(value[key]) && wrong(key, 'a list')),
    typeof objective === 'string' && objective.trim() === '' && '"objective" is empty.',
    status === undefined &&
      `"phase_status" is "${oneLine(String(written), 40)}", but must be one of: ${STATUSES.join(', ')}.`,
    status === 'done' &&
      Array.isArray(blockers) &&
      blockers.length > 0 &&
      '"phase_status" cannot be "done" while "blockers" has entries.',
  ].filter((problem) => problem !== false);
}

export function stateWarnings(state: NotebookState): Warning[] {
  const status = phaseStatusOf(state);
  return warningsFrom({
    STATUS_SPELLING: status !== state.phase_status && `"${oneLine(state.phase_status)}" is read as "${status}".`,
  });
}

export function phaseStatusOf(state: Pick<NotebookState, 'phase_status'>): (typeof STATUSES)[number] | undefined {
  const word = state.phase_status.trim().toLowerCase();
  return DONE_SYNONYMS.includes(word) ? 'done' : STATUSES.find((status) => status === word);
}

export function isSameObjective(one: string, other: string): boolean {
  const normalized = (text: string) => text.normalize().replace(/\s+/g, ' ').trim();
  return normalized(one) === normalized(other);
}

/** An item of one of the state's lists, as text for a person. */
export function itemText(item: unknown): string {
  if (typeof item === 'string') return item;
  const words = isJsonObject(item) ? Object.values(item).filter((value) => typeof value === 'string') : [];
  return words.length > 0 ? words.join(': ') : JSON.stringify(item);
}

/** What is wrong with `bytes` as the new content of `file`, a path from the project root. Null if nothing is. */
export function flawOfPage(file: string, bytes: Buffer | undefined, objective: string): string | null {
  const name = file.slice(NOTEBOOK.length + 1);
  if (name.startsWith(`${ARCHIVE}/`)) return `${oneLine(file)} is part of the archive, which never changes.`;
  if (!PAGES.some((page) => page === name)) return null;
  if (bytes === undefined) return `${file} is gone, or is no longer a regular file of at most 8 MiB.`;

  try {
    if (name === STATE_PAGE) return flawOfState(parseUserJson(bytes, file)?.value, file, objective);
    const isErased = decodeAsSaved(bytes, file).text.trim() === '' && name !== 'blockers.md';
    return isErased ? `${file} has been emptied.` : null;
  } catch (error) {
    if (error instanceof AgentctlError) return error.message;
    throw error;
  }
}

function flawOfState(value: unknown, file: string, objective: string): string | null {
  if (!isNotebookState(value)) return `${file} is invalid. ${stateProblems(value).join(' ')}`;
  return isSameObjective(value.objective, objective) ? null : `In ${file}, "objective" may not be changed.`;
}
