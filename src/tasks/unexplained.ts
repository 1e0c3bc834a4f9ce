import { backgroundOf } from '../runs/background.ts';
import { claimedPaths } from '../runs/execution/discrepancies.ts';
import type { StandingViolation } from '../runs/execution/job.ts';
import { type Observations, readObservations } from '../runs/execution/observations.ts';
import { runPath } from '../runs/plan.ts';
import { refusal } from '../system/errors.ts';
import { listSome, shellWord } from '../system/text.ts';
import { WrittenFiles } from '../workers/written-files.ts';
import { foldersAbove } from '../workspace/names.ts';
import { type Change, type FileState, isSameState, pathsOf } from '../workspace/snapshot/snapshot.ts';
import { currentWork } from './current-work.ts';
import type { TaskHistory } from './rules/standing.ts';

/* A snapshot shows that a file changed during a run, and not who changed it. A person may have been at work too. */

export const UNEXPLAINED_CHANGE = 'UNEXPLAINED_CHANGE';

const MOST_IN_COMMAND = 10;

/** The next worker is told to put back each violation. So this throws unless each is known to be a worker's doing. */
export async function refuseUnexplainedChanges(history: TaskHistory, workspace: string): Promise<void> {
  const runs = history.runs.filter((run) => run.workspace === workspace && run.finishedAt !== null);
  const past = runs.map((run) => ({ run, observations: readObservations(runPath(run.id)) }));
  const last = past.findLast(({ observations }) => observations.snapshots.last !== undefined)?.run;
  if (last === undefined || backgroundOf(history, workspace).violations.length === 0) return;

  const { violations, snapshot } = await currentWork(last, history);
  const explained = past.flatMap(({ observations }) => explainedChanges(observations, workspace));
  const files = pathsOf(
    violations.filter((violation) => !isExplained(violation, snapshot.files.get(violation.path) ?? null, explained)),
  );
  if (files.length === 0) return;

  const allowances = files.length > MOST_IN_COMMAND ? ['<path or glob>'] : files.map(shellWord);
  throw refusal(
    UNEXPLAINED_CHANGE,
    `The task may not change these files. They have changed, and no worker said that it did so, so the edits may be yours: ${listSome(files)}. Nothing has been reverted.`,
    `To keep them: \`agentctl recheck ${last.id} ${allowances.map((file) => `--allow ${file}`).join(' ')} --reason "My own edit"\`. ` +
      `If they are the worker's: \`agentctl undo ${last.id} --violations\`. Then repeat the command.`,
  );
}

/** Tells whether a run's worker named the file of a change, in its answer or in its events. */
export function namedByWorker({ answer, writtenFiles }: Observations, workspace: string): (change: Change) => boolean {
  const claimed = new WrittenFiles();
  for (const { command } of answer?.answer.commands ?? []) claimed.add({ command });
  const listed = claimedPaths(answer?.answer.modifiedFiles ?? [], workspace);
  const named = new Set([...listed, ...claimed.list(workspace), ...writtenFiles]);

  // A folder's name covers the files that came or went with it, and not those edited in it.
  return ({ path: file, before, after }) =>
    named.has(file) ||
    ((before === null || after === null) && [...foldersAbove(file)].some((above) => named.has(above)));
}

function explainedChanges(observations: Observations, workspace: string): Change[] {
  return [...observations.changes.filter(namedByWorker(observations, workspace)), ...observations.checkChanges];
}

/** Whether the explained changes, oldest first, lead from the file as it was to the file as it is, with no gap. */
function isExplained({ path: file, original }: StandingViolation, now: FileState | null, explained: Change[]): boolean {
  let state = now;
  for (const { before, after } of explained.filter((change) => change.path === file).reverse()) {
    if (!isSameState(after, state)) return false;
    if (isSameState(before, original)) return true;
    state = before;
  }
  return false;
}
