import { isAcceptedOrClosed, type TaskHistory, taskStatusOf } from '../attempts/task-state.ts';
import { contentOf } from '../checkout/uncommitted.ts';
import { goalRecordOf } from '../ledger/goals.ts';
import { getRun, isLive, type RunRecord } from '../ledger/runs.ts';
import { assertIntact, checkSealedContract, checkSealedFiles, readSealedResult } from '../runs/sealed.ts';
import { isIgnored, pathsOf } from '../snapshot/snapshot.ts';
import { AgentctlError, toAgentctlError } from '../system/errors.ts';
import { isFolder } from '../system/paths.ts';
import { listSome, shellWord } from '../system/text.ts';
import { awaitsOnlyTheRecord } from './accept-worktree.ts';
import { checkResult, checkStillCurrent, recheckCommand } from './acceptance-rules.ts';
import { type Choice, choicesOf, isOwnedByFlow, runToDeliver } from './choices.ts';
import { workLeftBy } from './current-work.ts';
import { driftSince } from './drift.ts';

/* A result says what was true when its run ended. This file says whether its work can be accepted now. */

/** Why `accept` would refuse a task whose last run was deliverable, whatever the note. */
export interface Obstacle {
  /** `unverified`: a sealed file is altered or missing. `unchecked`: no check has run. `refused`: any other reason. */
  kind: 'unverified' | 'undone' | 'stale' | 'unchecked' | 'refused';
  runId: string;
  message: string;
  /** What to do on the command line. */
  next: string;
}

/** Makes the checks that `accept` makes, and so takes a snapshot of the workspace. */
export async function obstacleOf(history: TaskHistory): Promise<Obstacle | null> {
  // A flow commits and merges its tasks' files, so the rules of `accept` say nothing about those.
  if (isOwnedByFlow(history)) return null;

  const run = runToDeliver(history);
  const obvious = quickObstacleOf(history);
  if (run === undefined || (obvious !== null && obvious.kind !== 'stale') || awaitsOnlyTheRecord(run, history))
    return obvious;

  try {
    checkResult(run, readSealedResult(run), history);
    checkStillCurrent(run, history, await driftSince(run, history));
    return null;
  } catch (error) {
    if (!(error instanceof AgentctlError)) throw error;
    const { code, message, hint } = error;
    return code === 'STALE_RESULT'
      ? { kind: 'stale', runId: run.id, message, next: recheckCommand(run, history) }
      : { kind: 'refused', runId: run.id, message, next: hint };
  }
}

/** For a list of many tasks. Of the workspace it reads only the files that the task changed. */
export function quickObstacleOf(history: TaskHistory): Obstacle | null {
  const run = runToDeliver(history);
  if (run === undefined) return null;
  const obstacle = (kind: Obstacle['kind'], message: string, next: string) => ({ kind, runId: run.id, message, next });

  const sealProblem = sealProblemOf(run);
  if (sealProblem !== null) return obstacle('unverified', sealProblem, `agentctl verify-hash ${run.id}`);

  const { changed, isUndone } = compareOwnFiles(run, history);
  const name = shellWord(history.name);
  if (isUndone) {
    const message = `The work of run ${run.id} has been undone: its files are as they were before the task.`;
    return obstacle('undone', message, `Retry it, or give it up: agentctl task close ${name}`);
  }
  if (!choicesOf(history).some(({ action }) => action === 'accept')) {
    const validate = `agentctl new "Validate" --type validation --phase ${run.phaseId} --task ${run.taskId} --worker none --verify "<command>"`;
    return obstacle('unchecked', 'No check has run on this work, so it cannot be accepted yet.', validate);
  }
  if (changed.length === 0) return null;

  const message = `The task's files have changed since run ${run.id} checked them: ${listSome(changed)}.`;
  return obstacle('stale', message, recheckCommand(run, history));
}

/** Why an ended run's sealed files cannot be trusted, and what to do about it. Null if they can. */
function sealProblemOf(run: RunRecord): string | null {
  try {
    assertIntact(run, [...checkSealedFiles(run), checkSealedContract(run)]);
    return null;
  } catch (error) {
    const { message, hint } = toAgentctlError(error);
    return `${message} ${hint}`;
  }
}

/** A worktree that is gone has lost nothing, since the task's next run makes it again. */
function compareOwnFiles(run: RunRecord, history: TaskHistory) {
  const isComparable = isFolder(run.workspace) && !awaitsOnlyTheRecord(run, history);
  const own = (isComparable && workLeftBy(run, history)?.changes.filter((change) => !isIgnored(change))) || [];
  const files = own.map((change) => ({ ...change, now: contentOf(run.workspace, change.path) }));
  const changed = pathsOf(files.filter(({ after, now }) => now !== after?.hash));
  return { changed, isUndone: changed.length > 0 && files.every(({ before, now }) => now === before?.hash) };
}

/** A task's choices, with the ways past its obstacle in place of accepting. */
export function choicesDespite(obstacle: Obstacle | null, history: TaskHistory): Choice[] {
  const last = history.runs.at(-1);
  const { state } = taskStatusOf(history);
  const choices = choicesOf(history);
  if (last === undefined || history.runs.some(isLive) || isAcceptedOrClosed(state)) return choices;

  const close: Choice = { action: 'close', run: last };
  // A goal's worktree stays until its task ends, so it can always be given up.
  const closeGoal = goalRecordOf(last.taskRef) === undefined ? [] : [close];
  if (obstacle === null) return [...choices, ...closeGoal];

  const run = getRun(obstacle.runId);
  const others = choices.filter(({ action }) => action !== 'accept');
  switch (obstacle.kind) {
    case 'undone':
      return [...others.map((choice): Choice => ({ ...choice, action: 'retry' })), close];
    case 'stale':
      return state === 'open' ? [{ action: 'recheck', run }, ...others, close] : [close];
    case 'unchecked':
      return [{ action: 'validate', run }, ...others, close];
    default:
      return [...others, ...closeGoal];
  }
}
