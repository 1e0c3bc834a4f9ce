import { describeFindings } from '../../evidence/describe.ts';
import { EXIT, type ExitCode } from '../../system/errors.ts';
import { isWithin } from '../../system/paths.ts';
import { displayName, oneLine, plural } from '../../system/text.ts';
import type { DecisionOptions } from '../../tasks/decide.ts';
import type { TaskDetail, TaskSummary } from '../../tasks/describe.ts';
import type { Collected } from '../../tasks/gc.ts';
import type { RecheckOptions } from '../../tasks/recheck.ts';
import type { ShownTask } from '../../tasks/show.ts';
import type { Undone, UndoOptions } from '../../tasks/undo/undo.ts';
import type { CommonInput, RunInput } from '../define.ts';
import { present, tell, warn } from '../output.ts';
import { describeKind, describeStatus } from '../views/runs.ts';
import { firstFew, labelled, style, table, wrapped } from '../views/style.ts';

/* The commands of groups/tasks.ts. Each imports its operation when it runs, so that it does not load the others' code. */

type TaskInput = CommonInput & { task: string };
type GcInput = CommonInput & { olderThan: number; dryRun?: boolean };

const MOST_LISTED = 40;

export async function report({ run, json }: RunInput): Promise<void> {
  const { reportRun } = await import('../../tasks/accept.ts');
  present(json, await reportRun(run), ({ report }) => report);
}

export async function recheck({ run, json, ...options }: RunInput & RecheckOptions): Promise<ExitCode> {
  const { recheck } = await import('../../tasks/recheck.ts');
  const { awaitAndPresent } = await import('../waiting.ts');
  const { refuseNamedRunFromCopy } = await import('../../runs/find.ts');
  await refuseNamedRunFromCopy(run);
  return awaitAndPresent((await recheck(run, options)).runId, json);
}

export async function undo({ run, json, ...options }: RunInput & UndoOptions): Promise<ExitCode> {
  const { undo } = await import('../../tasks/undo/undo.ts');
  const undone = await undo(run, options);

  present(json, undone, undoView);
  warn(undone.warnings);
  if (!json && undone.undoId !== null) tell(`To take this back: agentctl undo ${undone.undoId}`);
  return undone.lost.length === 0 ? EXIT.ok : EXIT.failed;
}

function undoView({ undoId, workspace, dryRun, restored, removed, indexEntries, gitState }: Undone): string {
  const list = (files: string[]) => firstFew(files, MOST_LISTED, (file) => displayName(file));
  const details = labelled([
    [dryRun ? 'To restore' : 'Restored', list(restored)],
    [dryRun ? 'To remove' : 'Removed', list(removed)],
    ['In the index', list(indexEntries)],
    ['In git', list(gitState)],
  ]);

  if (details === '') return 'There is nothing to put back.';
  const where = isWithin(workspace, process.cwd()) ? '' : ` in ${displayName(workspace)}`;
  return `${dryRun ? `Dry run: nothing was changed${where}.` : `Undo ${undoId}${where}`}\n${details}`;
}

export async function path({ task, json }: TaskInput): Promise<void> {
  const { folderOfTask } = await import('../../tasks/worktree.ts');
  const found = await folderOfTask(process.cwd(), task).catch(async (error) => {
    const { worktreeOfFlow } = await import('../../flows/overview/folders.ts');
    const folder = worktreeOfFlow(task);
    if (folder === undefined) throw error;
    return folder;
  });
  present(json, found, (folder) => folder.path);
}

export async function taskList({ json }: CommonInput): Promise<void> {
  const { listTasks } = await import('../../tasks/describe.ts');
  const tasks = await listTasks(process.cwd());
  if (json || tasks.length > 0) present(json, { tasks }, () => taskListView(tasks));
  else tell('No tasks in this project yet. A task begins when its first contract is dispatched.');
}

export async function taskShow({ task, json }: TaskInput): Promise<void> {
  const { showTask } = await import('../../tasks/show.ts');
  present(json, await showTask(process.cwd(), task), taskView);
}

export async function taskReopen({ task, json, ...options }: TaskInput & DecisionOptions): Promise<void> {
  const { reopenTask } = await import('../../tasks/decide.ts');
  present(json, await reopenTask(process.cwd(), task, options), taskView);
}

export async function taskClose({ task, json, ...options }: TaskInput & DecisionOptions): Promise<void> {
  const { closeTask } = await import('../../tasks/decide.ts');
  const closed = await closeTask(process.cwd(), task, options);
  present(json, closed, taskView);
  warn(closed.warnings);
}

function taskListView(tasks: TaskSummary[]): string {
  return table([
    ['TASK', 'STATE', 'ATTEMPTS', 'LAST RUN'],
    ...tasks.map((task) => [
      oneLine(`${task.phaseId}/${task.taskId} (${task.title})`, 80),
      task.state,
      describeCounts(task),
      task.lastRun === null ? '' : `${task.lastRun.runId} ${describeStatus(task.lastRun)}`,
    ]),
  ]);
}

function taskView(task: TaskDetail & Partial<ShownTask>): string {
  const runs = task.history.flatMap((run) => [
    `${run.runId}  ${describeKind(run)}  ${describeStatus(run)}`,
    ...[run.reason ?? run.proofSummary ?? []].flat().map((text) => style.dim(`  ${oneLine(text, 140)}`)),
  ]);
  const decisions = task.decisions.flatMap(({ kind, by, at, note }) =>
    wrapped(`${at.slice(0, 10)} ${kind} by ${by}${note === null ? '' : `: ${note}`}`),
  );
  const notes = task.notes.flatMap(({ kind, by, at, text }) =>
    wrapped(`${at.slice(0, 10)} ${kind} by ${by}: ${text}`, Number.POSITIVE_INFINITY),
  );

  const details = labelled([
    ['Task', oneLine(`${task.phaseId}/${task.taskId}, cycle ${task.cycle}`)],
    ['Attempts', describeCounts(task)],
    ['Blockers', task.blockers.flatMap((blocker) => wrapped(blocker))],
    ['Question', task.question?.split('\n').flatMap((line) => wrapped(line, line.length)) ?? []],
    ['Obstacle', task.obstacle ? [...wrapped(task.obstacle.message), oneLine(task.obstacle.next, 1000)] : []],
    ['Runs', runs],
    ['Notes', notes],
    ['Findings', task.openFindings.flatMap((finding) => wrapped(describeFindings([finding])))],
    ['Decisions', decisions],
  ]);
  return `${style.bold(task.state.toUpperCase())}  ${oneLine(task.title)}\n${details}`;
}

function describeCounts({ counts, maxAttempts, takeoverBudget }: TaskSummary): string {
  const capOf = (budget: string) => (budget === 'takeover' || budget === 'lead' ? takeoverBudget : maxAttempts);
  const used = Object.entries(counts).filter(([, count]) => count > 0);
  return used.map(([budget, count]) => `${budget} ${count} of ${capOf(budget)}`).join(', ') || 'none used';
}

export async function gc({ olderThan, dryRun, json }: GcInput): Promise<void> {
  const { collectGarbage } = await import('../../tasks/gc.ts');
  const collected = await collectGarbage({ olderThanDays: olderThan, dryRun });
  const kept = collected.keptForOpenTasks;

  present(json, collected, collectedView);
  warn(collected.warnings);
  if (!json && kept > 0)
    tell(`Kept ${plural(kept, 'old run')} of tasks that are still open or were only just finished.`);
}

function collectedView({ dryRun, snapshots, objects, logs, bytes }: Collected): string {
  const parts = [plural(snapshots, 'snapshot'), plural(objects, 'stored file'), plural(logs, 'log')];
  return `${dryRun ? 'Would free' : 'Freed'} ${(bytes / 1024 / 1024).toFixed(1)} MiB: ${parts.join(', ')}.`;
}
