import { refusal, usageError } from '../system/errors.ts';
import { isJsonObject } from '../system/files.ts';
import { displayPath } from '../system/paths.ts';
import { oneLine } from '../system/text.ts';

/** A list that is given replaces the saved one. One that is left out is kept. */
export interface StateUpdate extends Partial<Record<StateList, string[]>> {
  goal?: string;
  /** Start again with empty lists. Needs `goal`. */
  reset?: boolean;
}

/** The workspace's path, branch and commit as they are now. `git` is null outside a repository. */
export interface WorkspaceStatus {
  workspace: string;
  git: { branch: string | null; head: string | null } | null;
}

/** The saved state, brought up to date with the workspace. Every key is present, in the order of the file. */
export function currentState(saved: SavedState, { workspace, git }: WorkspaceStatus): LeadState {
  const { goal = '', decisions = [], changed = [], verified = [], open = [], risks = [], updatedAt = null } = saved;
  const notes = { goal, decisions, changed, verified, open, risks, updatedAt };
  const hasMoved = git !== null && saved.head !== undefined && !isSameCommit(saved.head, git.head);
  const verificationStale = verified.length > 0 && (hasMoved || saved.verificationStale === true);

  return { ...saved, workspace, ...notes, branch: git?.branch, head: git?.head, verificationStale };
}

export function applyUpdate(state: LeadState, update: StateUpdate, now: string): LeadState {
  const next = { ...state, goal: goalAfter(state, update), updatedAt: now };

  for (const list of STATE_LISTS)
    next[list] = update[list]?.filter((item) => item.trim() !== '') ?? (update.reset ? [] : state[list]);
  if (update.reset || update.verified !== undefined) next.verificationStale = false;
  return next;
}

function goalAfter(state: LeadState, { goal, reset }: StateUpdate): string {
  if (goal === undefined && !reset) return state.goal;

  const wanted = goal?.trim();
  if (!wanted) {
    const cause = goal === undefined ? '--reset needs the new goal.' : 'The goal is empty.';
    throw usageError('USAGE', cause, `agentctl state ${reset ? '--reset ' : ''}--goal "<goal>"`);
  }
  if (reset || ['', wanted].includes(state.goal.trim())) return wanted;

  throw refusal(
    'GOAL_MISMATCH',
    `The saved state is for another goal: "${oneLine(state.goal)}". It was not changed.`,
    'Leave out --goal to go on with that one, or discard its notes with `agentctl state --reset --goal "<goal>"`.',
  );
}

/** Other tools save an abbreviated id. */
function isSameCommit(saved: string | null, head: string | null): boolean {
  return saved && head ? head.startsWith(saved) : !saved && !head;
}

export const STATE_LISTS = ['decisions', 'changed', 'verified', 'open', 'risks'] as const;
export type StateList = (typeof STATE_LISTS)[number];

/** Any other keys that its file has are kept too. */
export interface LeadState extends Record<StateList, string[]> {
  workspace: string;
  /** Empty until one is set. */
  goal: string;
  updatedAt: string | null;
  /** Only in a git repository. Null when HEAD is detached. */
  branch?: string | null;
  /** Only in a git repository. Null before the first commit. */
  head?: string | null;
  verificationStale: boolean;
}

/** Older files lack some keys. */
export type SavedState = Partial<LeadState>;

/** Keys that older files have under another name. */
const NEW_NAMES = new Map([
  ['changedFiles', 'changed'],
  ['pending', 'open'],
  ['importantFindings', 'decisions'],
]);

interface ValueType {
  name: string;
  fits(value: unknown): boolean;
}

const isText = (value: unknown) => typeof value === 'string';
const TEXT: ValueType = { name: 'a string', fits: isText };
const TEXT_OR_NULL: ValueType = { name: 'a string', fits: (value) => value === null || isText(value) };
const LIST: ValueType = { name: 'a list of strings', fits: (value) => Array.isArray(value) && value.every(isText) };

const VALUE_TYPES = new Map<string, ValueType>([
  ['workspace', TEXT],
  ['goal', TEXT],
  ...STATE_LISTS.map((list): [string, ValueType] => [list, LIST]),
  ['updatedAt', TEXT_OR_NULL],
  ['branch', TEXT_OR_NULL],
  ['head', TEXT_OR_NULL],
  ['verificationStale', { name: 'true or false', fits: (value) => typeof value === 'boolean' }],
]);

/** The state in a file's JSON, under today's names. Other tools keep unrelated JSON at the same path, which is refused. */
export function parseState(value: unknown, file: string): SavedState {
  if (!isJsonObject(value)) throw notAState(file, 'it is not a JSON object');

  const entries = Object.entries(value).flatMap(([key, item]): [string, unknown][] => {
    const name = NEW_NAMES.get(key) ?? key;
    if (name !== key && Object.hasOwn(value, name)) return [];

    const type = VALUE_TYPES.get(name);
    if (type !== undefined && !type.fits(item)) throw notAState(file, `"${key}" is not ${type.name}`);
    return [[name, item]];
  });

  if (value.goal === undefined && entries.some(([name]) => !VALUE_TYPES.has(name)))
    throw notAState(file, 'it has no "goal"');
  return Object.fromEntries(entries);
}

function notAState(file: string, reason: string) {
  const cause = `${displayPath(file)} is not a lead state: ${reason}. It may belong to another tool, and was not changed.`;
  return usageError('STATE_UNRECOGNIZED', cause, 'Correct the file or move it aside, and repeat the command.');
}
