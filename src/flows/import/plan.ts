import { slugify } from '../../contract/draft.ts';
import { firstBytes, oneLine } from '../../system/text.ts';
import type { ListedTask } from '../../task-lists/index.ts';
import { isReworded, keysOf, pairWithTasks, type TaskKey } from '../../task-lists/match.ts';
import { hasEnded, hasEndedUnmerged } from '../pipeline/states.ts';
import { type KnownTask, type KnownTasks, nameOf } from './known.ts';
import { waitsAmong } from './order.ts';

/** A task of the list, with what an import does about it. */
export interface PlannedTask {
  listed: ListedTask;
  key: TaskKey;
  /** `new` gets a contract. `imported` has had one. `landed` is finished, though the list does not say so. */
  outcome: 'new' | 'imported' | 'landed' | 'left out';
  phaseId: string;
  /** Empty for one that is left out and was never imported. */
  taskId: string;
  known: KnownTask | undefined;
  /** The file of its contract, if it has one already. */
  file: string | undefined;
  after: PlannedTask[];
  forPerson: PlannedTask[];
}

export interface ListPlan {
  tasks: PlannedTask[];
  /** What has happened to tasks that were imported before, in a sentence each. */
  changes: string[];
  /** Of those that the list no longer has. */
  removedIds: string[];
}

/** `known.tasks` are those of this list. The ids that are given out are added to `known.takenIds`. */
export function planList(listed: ListedTask[], phaseId: string, known: KnownTasks, withOptional: boolean): ListPlan {
  const pairs = pairWithTasks(known.tasks, listed);
  const keys = keysOf(listed);

  const tasks = listed.map((task, position): PlannedTask => {
    const earlier = pairs.get(position);
    const isWanted = task.state === 'open' || (task.state === 'optional' && (withOptional || earlier !== undefined));
    const taskId = earlier?.taskId ?? (isWanted ? takeId(task, known.takenIds) : '');
    const name = { phaseId: earlier?.phaseId ?? phaseId, taskId };
    const file = earlier?.contract?.path ?? known.otherContracts.get(nameOf(name));

    const isImported = file !== undefined || earlier?.hasRun || earlier?.scheduled !== undefined;
    const outcome = !isWanted ? 'left out' : earlier?.hasLanded ? 'landed' : isImported ? 'imported' : 'new';
    const key = keys[position] ?? { text: task.title };
    return { listed: task, key, outcome, ...name, known: earlier, file, after: [], forPerson: [] };
  });

  const at = (positions: number[]) => positions.flatMap((position) => tasks[position] ?? []);
  const waits = waitsAmong(listed, (position) => at([position]).some(isToRun));
  for (const [position, task] of tasks.entries()) {
    if (!isToRun(task)) continue;
    task.after = at(waits[position]?.after ?? []);
    task.forPerson = at(waits[position]?.forPerson ?? []);
  }

  const paired = new Set(pairs.values());
  const removed = known.tasks.filter((task) => !paired.has(task));
  const pending = removed.filter((task) => !task.hasLanded && (task.contract || task.scheduled));
  const changes = [
    ...tasks.flatMap(changesTo),
    ...pending.map((task) => `${labelOf(task)} is no longer in the list.${howToDrop(task)}`),
  ];
  return { tasks, changes, removedIds: removed.map(({ taskId }) => taskId) };
}

export const isToRun = ({ outcome }: PlannedTask): boolean => outcome === 'new' || outcome === 'imported';

export const labelOf = ({ id, text }: TaskKey): string => `"${oneLine([id, text].join(' '), 60)}"`;

function changesTo({ listed, key, outcome, known, after }: PlannedTask): string[] {
  if (known === undefined || outcome === 'new') return [];

  const label = labelOf(known);
  if (outcome === 'landed')
    return [
      `${label} has landed, but the list has it open as ${labelOf(key)}. To have it done again, give it ${key.id ? 'another id and ' : ''}other words.`,
    ];
  if (outcome === 'left out') {
    const isPending = !known.hasLanded && howToDrop(known) !== '';
    return isPending ? [`${label} is now ${listed.state} in the list.${howToDrop(known)}`] : [];
  }

  const inserted = after.filter((other) => other.outcome === 'new').map((other) => labelOf(other.key));
  const { contract, scheduled } = known;
  const isEdited =
    contract !== undefined &&
    scheduled !== undefined &&
    !hasEnded(scheduled) &&
    contract.hash !== scheduled.spec.source;
  return [
    isEdited && `${label} runs as it was scheduled, without the later edit to its contract.`,
    isReworded(known, listed)
      ? `${label} now reads ${labelOf(key)}. ${howToReword(known)}`
      : known.id !== key.id && `${label} is now ${key.id ?? 'without a number'}.`,
    inserted.length > 0 && `${label} now comes after ${inserted.join(', ')}, which its contract does not name.`,
  ].filter((change) => change !== false);
}

function howToReword({ scheduled, contract, hasRun }: KnownTask): string {
  const kept = 'It keeps its old words, and so will not be ticked.';
  if (scheduled === undefined)
    return hasRun ? kept : `${kept} To take the new ones, delete its contract and repeat this.`;
  return hasEndedUnmerged(scheduled) && contract === undefined ? '`pipeline add` tries it again with these.' : kept;
}

function howToDrop({ scheduled, contract, hasRun }: KnownTask): string {
  if (scheduled === undefined) return contract && !hasRun ? ' Its contract is still there.' : '';
  return hasEnded(scheduled) ? '' : ` To drop it: agentctl pipeline cancel ${scheduled.id}`;
}

const MOST_ID_BYTES = 40;

/** The list's id and the first words, such as `t007-add-the-loan-record`. It stays when the task is renumbered. */
function takeId({ id, title }: ListedTask, taken: Set<string>): string {
  const whole = slugify([id, ...slugify(title).split('-').slice(0, 4)].join(' '));
  const start = firstBytes(whole, MOST_ID_BYTES).replace(/-$/, '');

  let name = start;
  for (let number = 2; taken.has(name); number++) name = `${start}-${number}`;
  taken.add(name);
  return name;
}
