import fs from 'node:fs';
import path from 'node:path';
import { findContracts } from '../../../contract/find.ts';
import { isContractPath } from '../../../contract/names.ts';
import { getPlan, type Plan } from '../../../ledger/pipeline/plans.ts';
import { createFile } from '../../../project/edits.ts';
import { groupBy, unique } from '../../../system/collections.ts';
import { normalizeText } from '../../../system/decode.ts';
import { usageError, type Warning, warningsFrom } from '../../../system/errors.ts';
import { readTextOrEmpty } from '../../../system/files.ts';
import { displayPath, isFolder } from '../../../system/paths.ts';
import { listSome, plural, shellWord } from '../../../system/text.ts';
import { findLists } from '../../../task-lists/index.ts';
import { isReworded } from '../../../task-lists/match.ts';
import { noChecks } from '../../goal/setup.ts';
import { draftImport, type ImportDraft, type ListOptions } from '../../import/draft.ts';
import { isToRun, labelOf, type PlannedTask } from '../../import/plan.ts';
import { hasEndedUnmerged } from '../states.ts';

/** A contract to schedule. One from a list takes its order from the list as it is now. */
export interface ContractToAdd {
  path: string;
  reorder?(dependsOn: string[]): string[];
}

export interface ListsToAdd {
  contracts: ContractToAdd[];
  /** The plan under way that has tasks of these lists already. */
  plan: Plan | undefined;
  /** Why there may be no contract at all. */
  nothingToAdd: ReturnType<typeof usageError>;
  warnings: Warning[];
}

const CONTRACT_START = /^---\n(?:(?!---).*\n){0,100}(?:task_id|task_type|verify|scope):/;

/** Whether `pipeline add` is to read a path as a task list. A folder that holds contracts stands for those. */
export async function isTaskList(name: string, folder: string, { format }: ListOptions): Promise<boolean> {
  const given = path.resolve(folder, name);
  if (name === '' || isContractPath(name) || !fs.existsSync(given)) return false;
  if (format !== undefined) return true;
  // A contract with the wrong name may have boxes for its criteria.
  if (!isFolder(given) && CONTRACT_START.test(normalizeText(readTextOrEmpty(given)))) return false;

  const hasContracts = isFolder(given) && (await findContracts([name], folder).then(Boolean, () => false));
  return !hasContracts && findLists(given).length > 0;
}

export function refuseListOptions(options: ListOptions): void {
  const flag = (['verify', 'scope', 'worker', 'format', 'tag', 'optional', 'out'] as const).find(
    (name) => options[name],
  );
  if (flag !== undefined)
    throw usageError(
      'USAGE',
      `--${flag} is for a task list, and these are contracts.`,
      'Leave it out, and edit the contracts.',
    );
}

/** The contracts of the lists' tasks that are not scheduled yet. Unless `out` asks for them, new ones go into `scratch`. */
export async function contractsOfLists(
  folder: string,
  names: string[],
  options: ListOptions,
  scratch: string,
): Promise<ListsToAdd> {
  const drafts: ImportDraft[] = [];
  for (const name of names) {
    const taken = drafts.flatMap(({ tasks }) => tasks.map(({ taskId }) => taskId));
    const draft = await draftImport(folder, name, options, taken);
    if (draft.obstacle !== undefined) throw draft.obstacle;
    if (!drafts.some((other) => other.path === draft.path)) drafts.push(draft);
  }

  const contracts = drafts.flatMap((draft) => {
    const ofList = new Set([...draft.tasks.map(({ taskId }) => taskId), ...draft.removedIds]);
    const write = (task: PlannedTask) => {
      if (draft.checks.checks.length === 0) throw noChecks(draft.place);
      const { file, text } = draft.contractOf(task);
      const place = options.out === undefined ? path.join(scratch, path.basename(file)) : file;
      createFile(place, text);
      return place;
    };
    return draft.tasks.filter(isToAdd).map((task) => ({
      path: task.file ?? write(task),
      reorder: (own: string[]) =>
        unique([...task.after.map(({ taskId }) => taskId), ...own.filter((id) => !ofList.has(id))]),
    }));
  });

  const scheduled = drafts.flatMap(({ tasks }) => tasks).findLast(({ known }) => known?.scheduled)?.known?.scheduled;
  const lists = listSome(drafts.map((draft) => displayPath(draft.path)));
  const hint = `See what is in it: agentctl import ${shellWord(names[0] ?? '')} --dry-run`;
  return {
    contracts,
    plan: scheduled && getPlan(scheduled.planId),
    nothingToAdd: usageError('NOTHING_TO_ADD', `${lists} has no open task that is still to be done.`, hint),
    warnings: drafts.flatMap((draft) => warningsAbout(draft, options)),
  };
}

/** A task that has ended unmerged is tried again only once its contract, or its words in the list, are corrected. */
function isToAdd(task: PlannedTask): boolean {
  const { known, listed } = task;
  if (!isToRun(task) || known?.scheduled === undefined) return isToRun(task);
  if (!hasEndedUnmerged(known.scheduled)) return false;
  return known.contract === undefined ? isReworded(known, listed) : known.contract.hash !== known.scheduled.spec.source;
}

/** What `import` prints in its report. */
function warningsAbout(draft: ImportDraft, { verify, scope, worker }: ListOptions): Warning[] {
  const { tasks, list, changes, warnings } = draft;
  const leftOut = tasks.filter(({ outcome, listed }) => outcome === 'left out' && listed.state !== 'done');
  const kinds = [...groupBy(leftOut, ({ listed }) => listed.state)].map(
    ([state, some]) =>
      `${state}: ${listSome(
        some.map(({ key }) => labelOf(key)),
        5,
      )}`,
  );
  const kept = tasks.filter((task) => isToAdd(task) && task.file !== undefined).length;
  const dryRun = `agentctl import ${shellWord(displayPath(draft.path))} --dry-run`;

  return [
    ...warnings,
    ...warningsFrom({
      TASKS_LEFT_OUT: kinds.length > 0 && `Some tasks were left out (${kinds.join('; ')}).`,
      LINES_NOT_TAKEN:
        list.notTaken.length > 0 &&
        `${plural(list.notTaken.length, 'line')} looked like a task and ${list.notTaken.length === 1 ? 'was' : 'were'} not taken. To see why: ${dryRun}`,
      LIST_CHANGED:
        changes.length > 0 &&
        [...changes.slice(0, 10), ...(changes.length > 10 ? [`For the rest: ${dryRun}`] : [])].join('\n  '),
      CONTRACTS_KEPT:
        kept > 0 &&
        (verify ?? scope ?? worker) !== undefined &&
        `--verify, --scope and --worker do not change the ${plural(kept, 'contract')} that the list has already.`,
    }),
  ];
}
