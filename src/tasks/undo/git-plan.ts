import { SHARED_SETTING_FILES } from '../../git/config.ts';
import {
  differingValues,
  droppedStashes,
  operationDifferences,
  type RestorableState,
  settingChanges,
} from '../../snapshot/restore-git-state.ts';
import { isSameState } from '../../snapshot/snapshot.ts';

/* Which of a repository's state an undo puts back. Like a file, each part comes back only if nobody has changed it since. */

export interface GitStates {
  /** Before the run. */
  original: RestorableState;
  /** As the run left it. */
  left: RestorableState;
  now: RestorableState;
}

export interface GitUndoLimits {
  /** With `--violations`: the paths that go back, from the repository's folder. */
  onlyPaths: ReadonlySet<string> | null;
  /** HEAD and an operation concern the whole work tree. Resuming a merge for a part of it would drop the rest. */
  isWholeTree: boolean;
  /** In a worktree of agentctl's own, the stash and the shared settings are the user's, who works on meanwhile. */
  sparesShared: boolean;
}

/** The state that the undo leaves. */
export function gitStateAfterUndo(states: GitStates, limits: GitUndoLimits): RestorableState {
  const { original, left, now } = states;
  const { onlyPaths, isWholeTree, sparesShared } = limits;

  const flags = differingValues(left.flags, original.flags).filter(({ path }) => onlyPaths?.has(path) ?? true);
  // Flags of a sparse checkout last only as long as its settings agree with them.
  const settings = onlyPaths === null || flags.length > 0 ? settingChanges({ before: left, after: original }) : [];
  const ownSettings = settings.filter(({ path }) => !(sparesShared && SHARED_SETTING_FILES.includes(path)));
  const stashes = onlyPaths === null && !sparesShared ? droppedStashes(original, left) : [];

  return {
    ...now,
    ...(onlyPaths === null && isWholeTree && positionAfterUndo(states)),
    flags: applyIfUntouched(now.flags, flags, (one, other) => String(one) === String(other)),
    settingFiles: applyIfUntouched(now.settingFiles, ownSettings, isSameState),
    stashes: [...stashes.filter((commit) => !now.stashes.includes(commit)), ...now.stashes],
  };
}

/** Whether the operation is neither as the run found it nor as it left it. An undo that was cut short leaves a mix of the two. */
export function hasOperationChangedSince({ original, left, now }: GitStates): boolean {
  const fromOriginal = new Set(operationDifferences(original, now));
  return operationDifferences(left, now).some((name) => fromOriginal.has(name));
}

export function isSameHead(one: HeadPosition, other: HeadPosition): boolean {
  return one.head === other.head && one.branch === other.branch;
}

export type HeadPosition = Pick<RestorableState, 'head' | 'branch'>;

/** An operation is resumed only on the commit where it stopped. One that the run began is ended wherever HEAD is. */
function positionAfterUndo(states: GitStates): Partial<RestorableState> {
  if (hasOperationChangedSince(states)) return {};

  const { operation, operationFiles, operationRefs } = states.original;
  const position = headAfterUndo(states);
  const canRestore = operation === null || isSameHead(position, states.original);
  return { ...position, ...(canRestore && { operation, operationFiles, operationRefs }) };
}

/** HEAD returns to its branch, or to its commit if it was detached. No branch moves. */
function headAfterUndo({ original, left, now }: GitStates): HeadPosition {
  const stays = { head: now.head, branch: now.branch };
  if (!isSameHead(now, left)) return stays;
  if (original.branch === null) return { head: original.head, branch: null };

  const tipIn = ({ branches }: RestorableState) => new Map(branches).get(original.branch ?? '') ?? null;
  const tip = tipIn(now);
  const isAsKnown = tip === original.head || (tip !== null && tip === tipIn(left));
  return isAsKnown ? { head: tip, branch: original.branch } : stays;
}

function applyIfUntouched<Value>(
  now: [string, Value][],
  changes: { path: string; before: Value | null; after: Value | null }[],
  isSame: (one: Value | null, other: Value | null) => boolean,
): [string, Value][] {
  const values = new Map(now);
  for (const { path, before, after } of changes) {
    if (!isSame(values.get(path) ?? null, before)) continue;
    if (after === null) values.delete(path);
    else values.set(path, after);
  }
  return [...values];
}
