import type { TaskHistory } from '../attempts/task-state.ts';
import type { OpenViolation } from '../job/job.ts';
import { earlierWorkOf, withObservations } from '../runs/earlier-work.ts';
import { type Change, isSameState, pathsOf, type Snapshot } from '../snapshot/snapshot.ts';
import { refusal } from '../system/errors.ts';
import { listSome, shellWord } from '../system/text.ts';
import { namedByWorker } from '../verdict/claims.ts';
import { currentWork } from './current-work.ts';

const MOST_IN_COMMAND = 10;

/** Throws unless each open violation is known to be a worker's doing, since the next worker is told to put them all back. */
export async function refuseUnexplainedChanges(history: TaskHistory, workspace: string): Promise<void> {
  const runs = history.runs.filter((run) => run.workspace === workspace && run.finishedAt !== null);
  const past = runs.map(withObservations);
  const last = past.findLast(({ observations }) => observations.snapshots.last !== undefined)?.run;
  if (last === undefined || earlierWorkOf(history, workspace).violations.length === 0) return;

  const { violations, snapshot } = await currentWork(last, history);
  const explained = past.flatMap(({ observations }) => [
    ...observations.changes.filter(namedByWorker(observations, workspace)),
    ...observations.checkChanges,
  ]);
  const files = pathsOf(violations.filter((violation) => !isExplained(violation, snapshot, explained)));
  if (files.length === 0) return;

  // `--violations` would bring back a merge's files without the merge.
  const warnings = past.at(-1)?.observations.warnings ?? [];
  const hasChangedOperation = warnings.some(({ code }) => code === 'GIT_OPERATION_CHANGED');
  const lost = warnings.find(({ code }) => code === 'UNCOMMITTED_WORK_LOST')?.message;
  const allowances = files.length > MOST_IN_COMMAND ? ['<path or glob>'] : files.map(shellWord);
  throw refusal(
    'UNEXPLAINED_CHANGE',
    `The task may not change these files. They have changed, and no worker said that it did so, so the edits may be yours: ${listSome(files)}. ${lost ?? 'Nothing has been reverted.'}`,
    `To keep them as they are now: \`agentctl recheck ${last.id} ${allowances.map((file) => `--allow ${file}`).join(' ')} --reason "My own edit"\`. ` +
      `If they are the worker's: \`agentctl undo ${last.id}${hasChangedOperation ? '' : ' --violations'}\`. Then repeat the command.`,
  );
}

/** Whether the explained changes, oldest first, lead from the file as it was to the file as it is, with no gap. */
function isExplained({ path: file, original }: OpenViolation, now: Snapshot, explained: Change[]): boolean {
  let state = now.files.get(file) ?? null;
  for (const { before, after } of explained.filter((change) => change.path === file).reverse()) {
    if (!isSameState(after, state)) return false;
    if (isSameState(before, original)) return true;
    state = before;
  }
  return false;
}
