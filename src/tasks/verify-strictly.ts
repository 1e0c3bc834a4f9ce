import path from 'node:path';
import { loadHistory } from '../attempts/history.ts';
import { isWorkspaceRun, type TaskHistory, taskStatusOf } from '../attempts/task-state.ts';
import { contentOf } from '../checkout/uncommitted.ts';
import { artifactBeside } from '../evidence/artifacts.ts';
import { readUnverifiedResult } from '../evidence/verification.ts';
import { tryGit } from '../git/git.ts';
import { locate } from '../git/locate.ts';
import { requireWorkingGit } from '../git/repository.ts';
import { usersWorkspace } from '../job/plan.ts';
import { findRunById, isLive, type RunRecord, runsInWorkspace } from '../ledger/runs.ts';
import { changesSinceRun } from '../runs/staleness.ts';
import { loadPlan } from '../runs/stored-run.ts';
import { type AppliedChange, appliedChangeOf, appliedSince } from '../runs/worktree/applied.ts';
import { type Change, isSameState, pathsOf } from '../snapshot/snapshot.ts';
import { groupBy } from '../system/collections.ts';
import { AgentctlError, EXIT, integrityError } from '../system/errors.ts';
import { lineEndingsNote } from '../system/line-endings.ts';
import { isFolder } from '../system/paths.ts';
import { listSome, oneLine, shellWord } from '../system/text.ts';
import { currentWork, lastSnapshotOf, workLeftBy } from './current-work.ts';

/** Why a task's result, though unaltered, does not show that the work is good now. */
export interface TaskProblem {
  task: string;
  runId: string | null;
  code: 'NOT_DELIVERABLE' | 'STALE_RESULT';
  message: string;
}

/** A result whose hashes have been checked. */
interface VerifiedResult {
  runId: string | null;
  contract: string;
}

export const NOTHING_VERIFIED = 'Nothing was verified: this project has no sealed run.';

/** What `--strict` adds to the hashes. A run that was `named` must be deliverable even if it is not its task's latest. */
export async function findTaskProblems(verifications: VerifiedResult[], live: RunRecord[], named?: VerifiedResult) {
  const isLocal = (verification: VerifiedResult) => runOf(verification) !== undefined;
  const runs = [...verifications.flatMap((verification) => runOf(verification) ?? []), ...live];

  const problems: TaskProblem[] = [];
  for (const taskRef of new Set(runs.map((run) => run.taskRef)))
    problems.push(...(await problemsOfTask(loadHistory(taskRef), named && runOf(named))));
  for (const results of resultsByTask(verifications.filter((verification) => !isLocal(verification))))
    problems.push(...(await problemsOfCopy(results)));
  return problems;
}

export function strictError(verifications: VerifiedResult[], problems: TaskProblem[]): AgentctlError | undefined {
  const first = problems.find(({ code }) => code === 'NOT_DELIVERABLE') ?? problems[0];
  if (first !== undefined) {
    const messages = problems.map(({ task, message }) => `${task}: ${message}`);
    const hint = `Retry the work, check it again with \`agentctl recheck <run>\`, or give it up: agentctl task close ${shellWord(first.task)}`;
    return new AgentctlError(EXIT.failed, first.code, listSome(messages, 5), hint);
  }
  if (verifications.length > 0) return undefined;

  return integrityError(
    'NOTHING_VERIFIED',
    NOTHING_VERIFIED,
    'Run this in the project whose work is to be checked, with the results beside their contracts, or leave out --strict.',
  );
}

/** The ledger's record says nothing of a copy of the result in another checkout. */
function runOf({ runId, contract }: VerifiedResult): RunRecord | undefined {
  const run = runId === null ? undefined : findRunById(runId);
  return run?.contractPath === contract ? run : undefined;
}

function problem(task: string, runId: string | null, code: TaskProblem['code'], message: string): TaskProblem[] {
  return [{ task, runId, code, message: `run ${oneLine(runId ?? 'unknown')} ${message}` }];
}

async function problemsOfTask(history: TaskHistory, named: RunRecord | undefined): Promise<TaskProblem[]> {
  const { state } = taskStatusOf(history);
  if (state === 'closed' && named === undefined) return [];

  // A successful review does not make up for failed work before it.
  const work = history.runs.findLast(isWorkspaceRun);
  const accepted = history.runs.find(({ id }) => state === 'accepted' && id === history.decisions.at(-1)?.runId);
  const latest = accepted ?? history.runs.at(-1);

  const failed = [named, latest, accepted ?? work].find((run) => run !== undefined && !run.deliverable);
  if (failed !== undefined) {
    const why = isLive(failed) ? 'has not ended' : `is not deliverable (${failed.errorCode ?? 'OUTPUT_TRUNCATED'})`;
    return problem(history.name, failed.id, 'NOT_DELIVERABLE', `${why}.`);
  }

  const run = accepted ?? work ?? latest;
  const staleness = run && (accepted ? await changesToAcceptedWork(run, history) : await changesToWorkspace(run));
  return run && staleness ? problem(history.name, run.id, 'STALE_RESULT', staleness) : [];
}

async function changesToWorkspace(run: RunRecord): Promise<string | null> {
  const changes = isFolder(run.workspace) ? await changesSinceRun(run) : undefined;
  if (changes === undefined) return 'cannot be compared with its workspace, since that or its snapshot is gone.';
  return describeChanges(changes.files, changes.lineEndingsOnly);
}

/** Work goes on after an acceptance. So only the task's own files count, and later runs may have changed those too. */
async function changesToAcceptedWork(run: RunRecord, history: TaskHistory): Promise<string | null> {
  const applied = appliedChangeOf(run.id);
  if (applied !== undefined) return changesToAppliedWork(run, applied);

  const then = workLeftBy(run, history);
  const changes = then && isFolder(run.workspace) ? await changesSinceRun(run) : undefined;
  if (then === undefined || changes === undefined) return null;

  const own = new Set(pathsOf(then.changes));
  const changed = changes.files.filter((file) => own.has(file));
  if (changed.length === 0) return null;

  const { snapshot: now } = await currentWork(run, history);
  const later = runsInWorkspace(run.workspace, run.sequence);
  const lastPassed = later.findLast((other) => other.deliverable && isWorkspaceRun(other));
  const left = lastPassed && lastSnapshotOf(lastPassed);
  const unchecked = changed.filter((file) => !isSameState(left?.files.get(file), now.files.get(file)));
  const lineEndingsOnly = changes.lineEndingsOnly.filter((file) => unchecked.includes(file));
  return describeChanges(unchecked, lineEndingsOnly);
}

/** The change of a worktree, which is now in the user's workspace. Later work that passed may have changed its files too. */
function changesToAppliedWork(run: RunRecord, { files }: AppliedChange): string | null {
  const workspace = usersWorkspace(loadPlan(run.id));
  const lastApplied = appliedSince(0);
  const lastPassed = runsInWorkspace(workspace, run.sequence).findLast(
    (other) => other.deliverable && isWorkspaceRun(other),
  );
  const left = lastPassed && lastSnapshotOf(lastPassed);

  const isUnchecked = ({ path: file, after }: Change) => {
    const checked = [
      after?.hash,
      lastApplied.get(path.join(workspace, file)) ?? after?.hash,
      ...(left ? [left.files.get(file)?.hash] : []),
    ];
    return !checked.includes(contentOf(workspace, file));
  };
  return describeChanges(pathsOf(files.filter(isUnchecked)), []);
}

function describeChanges(files: string[], lineEndingsOnly: string[]): string | null {
  const note = lineEndingsNote(lineEndingsOnly);
  return files.length === 0 ? null : `is not current, for these have changed since: ${listSome(files)}.${note}`;
}

type CopiedResult = ReturnType<typeof readCopy>;

function readCopy({ contract, runId }: VerifiedResult) {
  const fields = readUnverifiedResult(contract);
  const text = (name: string) => oneLine(String(fields.get(name)));
  return {
    contract,
    runId,
    task: `${text('phaseId')}/${text('taskId')}`,
    finishedAt: text('finishedAt'),
    deliverable: fields.get('deliverable') === true,
    isReport: ['research', 'review'].includes(text('taskType')),
    hasPatch: typeof fields.get('patchHash') === 'string',
  };
}

/** Of each task, the results in the order in which they ended. */
function resultsByTask(verifications: VerifiedResult[]): CopiedResult[][] {
  const results = verifications.map(readCopy).sort((one, other) => one.finishedAt.localeCompare(other.finishedAt));
  return [...groupBy(results, ({ task }) => task).values()];
}

/** Without the run's snapshots, all that can be seen is whether the task's last patch is still in the files. */
async function problemsOfCopy(results: CopiedResult[]): Promise<TaskProblem[]> {
  const decisive = [results.at(-1), results.findLast(({ isReport }) => !isReport)];
  const failed = decisive.find((result) => result?.deliverable === false);
  if (failed !== undefined) return problem(failed.task, failed.runId, 'NOT_DELIVERABLE', 'is not deliverable.');

  const patched = results.findLast(({ hasPatch }) => hasPatch);
  if (patched === undefined) return [];

  const patch = artifactBeside(patched.contract, 'patch');
  const { tree } = locate(path.dirname(patch));
  // `git apply` words its "no" like any other failure, so those are ruled out first.
  await requireWorkingGit(tree);
  const isApplied = (await tryGit(['apply', '--reverse', '--check', '--', patch], { cwd: tree })) !== null;
  const message = 'is not current, for the files no longer hold its patch.';
  return isApplied ? [] : problem(patched.task, patched.runId, 'STALE_RESULT', message);
}
