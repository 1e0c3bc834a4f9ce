import { createFile } from '../../project/edits.ts';
import { refuseIfNested } from '../../runs/nesting.ts';
import type { Warning } from '../../system/errors.ts';
import type { FormatName, ListedTask, NotTaken } from '../../task-lists/index.ts';
import { draftImport, type ImportDraft, type ListOptions } from './draft.ts';
import type { PlannedTask } from './plan.ts';

export interface ImportedTask
  extends Pick<ListedTask, 'id' | 'title' | 'state' | 'file' | 'line'>,
    Pick<PlannedTask, 'outcome'> {
  taskId: string | null;
  contract: string | null;
  /** The `taskId` of each. */
  dependsOn: string[];
  /** The manual tasks and those on hold that it comes after, each by its id or else its words. */
  waitsForPerson: string[];
}

export interface ImportReport {
  format: FormatName;
  /** The contracts that were written, or that a dry run would write. */
  contracts: string[];
  /** How many finished tasks were left out. */
  done: number;
  list: string;
  name: string;
  tag: string | null;
  folder: string;
  dryRun: boolean;
  checks: { source: string; commands: string[] };
  context: string[];
  tasks: ImportedTask[];
  notTaken: NotTaken[];
  /** What has happened to tasks that were imported before. Their contracts are left alone. */
  changes: string[];
  warnings: Warning[];
}

/** Writes a contract for each open task of a list that has none yet. It never replaces a file. */
export async function importList(
  typedIn: string,
  given: string,
  { dryRun = false, ...options }: ListOptions & { dryRun?: boolean | undefined },
): Promise<ImportReport> {
  if (!dryRun) refuseIfNested('import tasks');
  const draft = await draftImport(typedIn, given, options);
  if (draft.obstacle !== undefined && !dryRun) throw draft.obstacle;

  const fresh = new Map(
    draft.tasks.filter(({ outcome }) => outcome === 'new').map((task) => [task, draft.contractOf(task)]),
  );
  const written = [...fresh.values()].filter(({ file, text }) => dryRun || createFile(file, text));
  return reportOf(
    draft,
    written.map(({ file }) => file),
    (task) => fresh.get(task)?.file,
    dryRun,
  );
}

function reportOf(
  { list, path, folder, checks, tasks, changes, warnings, obstacle }: ImportDraft,
  contracts: string[],
  newFileOf: (task: PlannedTask) => string | undefined,
  dryRun: boolean,
): ImportReport {
  return {
    format: list.format,
    contracts,
    done: list.tasks.filter(({ state }) => state === 'done').length,
    list: path,
    name: list.name,
    tag: list.tag ?? null,
    folder,
    dryRun,
    checks: { source: checks.source, commands: checks.checks.map(({ command }) => command) },
    context: list.context,
    tasks: tasks.map((task) => {
      const { id, title, state, file, line } = task.listed;
      return {
        ...{ id, title, state, file, line },
        outcome: task.outcome,
        taskId: task.taskId || null,
        contract: task.file ?? newFileOf(task) ?? null,
        dependsOn: task.after.map(({ taskId }) => taskId),
        waitsForPerson: task.forPerson.map(({ key }) => key.id ?? key.text),
      };
    }),
    notTaken: list.notTaken,
    changes,
    warnings: [
      ...warnings,
      ...(obstacle ? [{ code: obstacle.code, message: `${obstacle.message} ${obstacle.hint}` }] : []),
    ],
  };
}
