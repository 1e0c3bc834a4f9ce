import { GIT_OPERATIONS } from '../../git/operation.ts';
import { objectPath } from '../../snapshot/objects.ts';
import {
  differingValues,
  droppedStashes,
  type GitStateChange,
  operationDifferences,
  settingChanges,
} from '../../snapshot/restore-git-state.ts';
import { pathsOf } from '../../snapshot/snapshot.ts';
import { type Warning, warningsFrom } from '../../system/errors.ts';
import { listSome, plural, shellWord } from '../../system/text.ts';
import { type GitStates, type GitUndoLimits, type HeadPosition, isSameHead } from './git-plan.ts';

const short = (commit: string) => commit.slice(0, 12);

/** One phrase for each part of a repository's state that an undo changes. */
export function describeChange(change: GitStateChange): string[] {
  const { before, after } = change;
  const flags = differingValues(before.flags, after.flags);

  return [
    ...(isSameHead(before, after) ? [] : [`HEAD is on ${after.branch ?? short(after.head ?? '')} again`]),
    ...(operationDifferences(before, after).length > 0 ? [describeOperation(change)] : []),
    ...settingChanges(change).map(({ path }) => `.git/${path}`),
    ...(flags.length > 0 ? [`the index flags of ${plural(flags.length, 'file')}`] : []),
    ...droppedStashes(after, before).map((commit) => `the stash ${short(commit)}`),
  ].map((phrase) => (after.folder === '' ? phrase : `${after.folder}: ${phrase}`));
}

/** What the run did to a repository that remains after the undo, which leaves it as `now`. */
export function whatRemains(states: GitStates, limits: GitUndoLimits): Warning[] {
  const { original, left, now } = states;
  const warnings = warningsFrom({
    HEAD_MOVED: headAdvice(states, now.operation !== null || original.operation !== null),
    GIT_OPERATION_CHANGED: operationAdvice(states, limits),
    BRANCH_CHANGED: branchAdvice(states),
    STASH_CHANGED: stashAdvice(states),
    GIT_CONFIG_CHANGED: settingAdvice(states),
  });
  const where = left.folder === '' ? '' : `In ${left.folder}: `;
  return warnings.map(({ code, message }) => ({ code, message: where + message }));
}

/** `git reset --soft` would move whichever branch is checked out, and git refuses it while there are conflicts. */
export function headAdvice(heads: Record<keyof GitStates, HeadPosition>, mayHaveConflicts = false): string | undefined {
  const { original, left, now } = heads;
  if (isSameHead(original, left) || isSameHead(original, now) || original.head === null) return undefined;

  const moved = 'The run moved HEAD, and undo moves no branch.';
  const isOnlyByRun = isSameHead(left, now) || now.branch !== left.branch;
  if (!isOnlyByRun || now.branch !== original.branch)
    return `${moved} Before the run it was at ${original.head} (${original.branch ?? 'detached'}).`;
  return `${moved} To go back: git ${mayHaveConflicts ? 'update-ref HEAD' : 'reset --soft'} ${original.head}`;
}

function describeOperation({ before, after }: GitStateChange): string {
  if (after.operation !== null) return `${GIT_OPERATIONS[after.operation].name} is under way again`;
  if (before.operation === null) return "git's files for the next commit";
  return `${GIT_OPERATIONS[before.operation].name} is no longer under way`;
}

function operationAdvice({ original, left, now }: GitStates, limits: GitUndoLimits): string | undefined {
  const isUnchanged = operationDifferences(original, left).length === 0;
  if (isUnchanged || now.operation === original.operation) return undefined;

  if (original.operation === null) {
    const { name, finish, abort = finish } = GIT_OPERATIONS[now.operation ?? 'merge'];
    return now.operation === left.operation ? `The run left ${name} under way. To end it: ${abort}` : undefined;
  }

  const ended = `The run ended ${GIT_OPERATIONS[original.operation].name} that was under way, and this undo did not resume it.`;
  if (!limits.isWholeTree) return `${ended} The workspace is only a part of the work tree, so begin it again.`;
  if (limits.onlyPaths !== null) return `${ended} An undo without --violations does.`;
  return `${ended} To resume it, put HEAD back on ${short(original.head ?? '')} and repeat the undo.`;
}

/** Leaves out the branch that HEAD was on and is still on, which `headAdvice` covers. */
function branchAdvice(states: GitStates): string | undefined {
  const { original, now } = states;
  const branches = lostRefs(states, 'branches').filter(([name]) => name !== original.branch || name !== now.branch);
  const commands = [
    ...branches.map(([name, commit]) => `git branch -f ${shellWord(name)} ${commit}`),
    ...lostRefs(states, 'tags').map(([name, object]) => `git tag -f ${shellWord(name)} ${object}`),
  ];
  if (commands.length === 0) return undefined;
  return `Branches or tags were moved or deleted during the run, and undo moves none. To go back: ${listSome(commands)}`;
}

/** Those that are still as the run left them, each with what it named before. */
function lostRefs({ original, left, now }: GitStates, kind: 'branches' | 'tags'): [string, string][] {
  const current = new Map(now[kind]);
  return differingValues(original[kind], left[kind]).flatMap(({ path: name, before, after }): [string, string][] =>
    before !== null && (current.get(name) ?? null) === after ? [[name, before]] : [],
  );
}

function stashAdvice({ original, left, now }: GitStates): string | undefined {
  const dropped = droppedStashes(original, left).filter((commit) => !now.stashes.includes(commit));
  const added = droppedStashes(left, original).filter((commit) => now.stashes.includes(commit));

  const aboutDropped = `Stashes were dropped during the run: ${listSome(dropped)}. Unless git has pruned one, \`git stash store <id>\` brings it back.`;
  const aboutAdded = `Stashes made during the run are kept: ${listSome(added.map(short))}. See \`git stash list\`.`;
  return [dropped.length > 0 && aboutDropped, added.length > 0 && aboutAdded].filter(Boolean).join(' ');
}

function settingAdvice({ original, left, now }: GitStates): string | undefined {
  const byRun = new Set(pathsOf(settingChanges({ before: original, after: left })));
  const remaining = settingChanges({ before: original, after: now })
    .filter(({ path }) => byRun.has(path))
    .map(({ path, before }) => `.git/${path} (${before === null ? 'new' : `as it was: ${objectPath(before.hash)}`})`);
  if (remaining.length === 0) return undefined;
  return `These changed during the run, and were not put back: ${listSome(remaining)}.`;
}
