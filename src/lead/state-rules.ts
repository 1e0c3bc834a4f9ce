import { refusal, usageError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import { type LeadState, type SavedState, STATE_LISTS, type StateList } from './state-format.ts';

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
  const hasMoved = git !== null && saved.head !== undefined && !isSameCommit(saved.head, git.head);

  return {
    ...saved,
    workspace,
    goal,
    decisions,
    changed,
    verified,
    open,
    risks,
    updatedAt,
    branch: git?.branch,
    head: git?.head,
    verificationStale: verified.length > 0 && (hasMoved || saved.verificationStale === true),
  };
}

export function applyUpdate(state: LeadState, update: StateUpdate, now: string): LeadState {
  const next = { ...state, goal: goalAfter(state, update), updatedAt: now };

  for (const list of STATE_LISTS) {
    next[list] = update[list]?.filter((item) => item.trim() !== '') ?? (update.reset ? [] : state[list]);
  }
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
