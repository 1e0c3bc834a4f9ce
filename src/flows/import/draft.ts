import path from 'node:path';
import type { ProjectChecks } from '../../checks/discover.ts';
import { canWritePath, slugify } from '../../contract/draft.ts';
import { contractFileName } from '../../contract/names.ts';
import { refuseLargeContract } from '../../contract/parse.ts';
import { usageError, type Warning, warningsFrom } from '../../system/errors.ts';
import { displayPath, isWithin, realPath, relativePath } from '../../system/paths.ts';
import { listSome, plural } from '../../system/text.ts';
import { type FormatName, findList, readList, type TaskList } from '../../task-lists/index.ts';
import { pathsFrom } from '../goal/draft.ts';
import { checksFor, type GoalPlace, noChecks, placeOf } from '../goal/setup.ts';
import { describeCycle, wavesOf } from '../pipeline/plans/graph.ts';
import { agentNamed } from '../runtime/workers.ts';
import { renderListedTask, type SharedFields } from './contract.ts';
import { findKnownTasks } from './known.ts';
import { isToRun, type ListPlan, labelOf, type PlannedTask, planList } from './plan.ts';

/** The flags that `import` and `pipeline add` share. */
export interface ListOptions {
  verify?: string[] | undefined;
  scope?: string[] | undefined;
  worker?: string | undefined;
  format?: FormatName | undefined;
  tag?: string | undefined;
  /** Whether optional tasks get contracts too. */
  optional?: boolean | undefined;
  /** The folder for the contracts. By default, the list gets one of its own in `contractsDir`. */
  out?: string | undefined;
}

/** A list as it was understood. Nothing has been written yet. */
export interface ImportDraft extends ListPlan {
  list: TaskList;
  path: string;
  place: GoalPlace;
  folder: string;
  checks: ProjectChecks;
  /** Why no contract can be written, if so. A dry run only warns of it. */
  obstacle: ReturnType<typeof usageError> | undefined;
  warnings: Warning[];
  /** A task's contract, and where in `folder` it goes. */
  contractOf(task: PlannedTask): { file: string; text: string };
}

/** `given` and the paths in `options` start at `typedIn`. `taken` are the task ids of other lists of the same command. */
export async function draftImport(
  typedIn: string,
  given: string,
  options: ListOptions,
  taken: string[] = [],
): Promise<ImportDraft> {
  const place = placeOf(typedIn);
  const { workspace, config } = place;
  const found = findList(path.resolve(typedIn, given), options.format);
  if (options.tag !== undefined && found.format !== 'task-master')
    throw usageError(
      'USAGE',
      `Only Task Master's lists have tags, and this one is ${found.format}.`,
      'Leave out --tag.',
    );

  const list = readList({ ...found, ...(options.tag !== undefined && { tag: options.tag }) });
  const checks = checksFor(place, options.verify);
  const hint = 'Name an agent with --worker.';
  const worker = options.worker && agentNamed(config, options.worker, 'The worker none does no work.', hint).name;

  const fromRoot = (file: string) => (isWithin(workspace, file) ? relativePath(workspace, file) || '.' : file);
  const entry = { path: fromRoot(realPath(found.path)), format: list.format, ...(list.tag && { tag: list.tag }) };
  const phaseId = slugify(list.name);
  const contracts = path.resolve(workspace, config.contractsDir);
  const folder = realPath(
    options.out === undefined ? path.join(contracts, phaseId) : path.resolve(typedIn, options.out),
  );

  const known = await findKnownTasks(workspace, [contracts, folder], phaseId);
  for (const id of taken) known.takenIds.add(id);
  // Task Master gives this tag to a list from before it had any.
  const ofList = known.tasks.filter(
    ({ path: file, tag = 'master' }) => file === entry.path && tag === (entry.tag ?? 'master'),
  );
  const plan = planList(list.tasks, phaseId, { ...known, tasks: ofList }, options.optional ?? false);

  const shared: SharedFields = {
    list: entry,
    context: list.context
      .map((file) => fromRoot(realPath(file)))
      .filter((file) => path.isAbsolute(file) || canWritePath(file)),
    scope: pathsFrom(place, options.scope) ?? ['**'],
    checks: checks.checks,
    worker: worker ?? null,
    workspace: isWithin(workspace, folder) ? null : workspace,
  };
  const contractOf = (task: PlannedTask) => {
    const file = path.join(folder, contractFileName({ ...task, dispatchId: 'd1' }));
    const text = renderListedTask(task, shared);
    refuseLargeContract(Buffer.byteLength(text), file);
    return { file, text };
  };

  const lacksChecks = checks.checks.length === 0 && plan.tasks.some(({ outcome }) => outcome === 'new');
  const obstacle = cycleIn(plan, found.path) ?? (lacksChecks ? noChecks(place) : undefined);
  const warnings = [...place.warnings, ...warningsAbout(plan)];
  return { ...plan, list, path: found.path, place, folder, checks, obstacle, warnings, contractOf };
}

function cycleIn({ tasks }: ListPlan, list: string) {
  const nodes = tasks
    .filter(isToRun)
    .map(({ taskId, after }) => ({ taskId, dependsOn: after.map((other) => other.taskId) }));
  const { cycle } = wavesOf(nodes);
  const hint = `Correct their dependencies in ${displayPath(list)}.`;
  return cycle === null ? undefined : usageError('DEPENDENCY_CYCLE', describeCycle(cycle), hint);
}

function warningsAbout({ tasks }: ListPlan): Warning[] {
  const waiting = tasks.filter(({ outcome, forPerson }) => outcome === 'new' && forPerson.length > 0);
  const pairs = waiting.map(({ key, forPerson }) => {
    const others = forPerson.map((other) => `${labelOf(other.key)} (${other.listed.state})`);
    return `${labelOf(key)} after ${listSome(others, 3)}`;
  });
  return warningsFrom({
    WAITS_FOR_PERSON:
      pairs.length > 0 &&
      `The list puts ${plural(pairs.length, 'task')} after work that is left to a person, and a run will not wait for that: ${listSome(pairs, 5)}.`,
  });
}
