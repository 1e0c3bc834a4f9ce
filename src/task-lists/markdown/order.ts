import path from 'node:path';
import { groupBy, unique } from '../../system/collections.ts';
import type { ListedTask } from '../task-list.ts';

export interface Step {
  task: ListedTask;
  /** Neighbours with the same group may run together. Null runs alone. */
  group: string | null;
  /** What its own text says it waits for. */
  after: Step[];
  /** Steps that the list ties to it in prose. Of two that would run together, the later waits. */
  related: Step[];
}

/** Past this many dependencies between two groups, the second one's first task waits for all, and the rest for it. */
const MOST_LINKS = 100;

/** Fills in `dependsOn`. A task only ever waits for earlier ones, so there is no circle. */
export function orderTasks(given: Step[]): ListedTask[] {
  const steps = afterTheirDependencies(given);
  const positions = new Map(steps.map((step, position) => [step, position]));
  const position = (step: Step) => positions.get(step) ?? 0;
  let previous: Step[] = [];

  const link = (stage: Step[]) => {
    const members = new Set(stage);
    const sharingFiles = earlierWithSameFile(stage);
    const awaited = new Set<Step>();

    for (const step of stage) {
      const named = [
        ...step.after,
        ...step.related.filter((other) => members.has(other)),
        ...(sharingFiles.get(step) ?? []),
      ];
      const earlier = named.filter((other) => position(other) < position(step) && isLeft(other));
      const inStage = earlier.filter((other) => members.has(other) && isOpen(other));
      const all = inStage.length > 0 ? earlier : [...previous, ...earlier];
      step.task.dependsOn = unique(all.map(position)).sort((a, b) => a - b);
      if (isOpen(step)) for (const other of inStage) awaited.add(other);
    }
    previous = stillToWaitFor(
      previous,
      stage.filter((step) => !awaited.has(step)),
    );
  };

  for (const stage of stagesOf(steps)) {
    const cut =
      stage.length * previous.length > MOST_LINKS && previous.length > 2 ? stage.findIndex(isOpen) + 1 || 1 : 0;
    link(stage.slice(0, cut));
    link(stage.slice(cut));
  }
  return steps.map((step) => step.task);
}

const isOpen = (step: Step) => step.task.state === 'open';
const isLeft = (step: Step) => step.task.state !== 'done' && step.task.state !== 'dropped';

/** An optional or manual task may be left out, so it stands in only for earlier tasks of its own state. */
function stillToWaitFor(earlier: Step[], next: Step[]): Step[] {
  if (next.some(isOpen)) return next;
  const states = new Set(next.map((step) => step.task.state));
  return [...earlier.filter((step) => !states.has(step.task.state)), ...next];
}

/** Moves a task that names a later one to just after it. */
function afterTheirDependencies(steps: Step[]): Step[] {
  const written = new Map(steps.map((step, position) => [step, position]));
  const ranks = new Map<Step, number>();

  const rank = (step: Step): number => {
    const known = ranks.get(step);
    if (known !== undefined) return known;
    // Met again on the way, it is part of a circle. From the end backwards, that leaves the written order as it is.
    ranks.set(step, Number.NaN);
    const waits = isLeft(step) ? step.after.filter(isLeft).map((other) => rank(other) + 1e-6) : [];
    const own = written.get(step) ?? 0;
    ranks.set(step, waits.some(Number.isNaN) ? own : Math.max(own, ...waits));
    return ranks.get(step) ?? own;
  };
  for (const step of steps.toReversed()) rank(step);
  return steps.toSorted((a, b) => rank(a) - rank(b));
}

/** A finished task still parts the groups before and after it. */
function stagesOf(steps: Step[]): Step[][] {
  const stages: Step[][] = [];
  for (const [index, step] of steps.entries()) {
    if (step.group === null || step.group !== steps[index - 1]?.group) stages.push([]);
    if (isLeft(step)) stages.at(-1)?.push(step);
  }
  return stages;
}

/** `loan.py` and `src/loan.py` count as one file. */
function earlierWithSameFile(stage: Step[]): Map<Step, Step[]> {
  const filesOf = (step: Step) => step.task.paths.filter((file) => !file.endsWith('/'));
  const byName = groupBy(unique(stage.flatMap(filesOf)), (file) => path.posix.basename(file));
  const latest = new Map<string, Step[]>();
  const earlier = new Map<Step, Step[]>();

  for (const step of stage) {
    const files = filesOf(step).flatMap((file) =>
      (byName.get(path.posix.basename(file)) ?? []).filter((other) =>
        `/${other}`.endsWith(`/${file.replace(/^\//, '')}`),
      ),
    );
    earlier.set(
      step,
      files.flatMap((file) => latest.get(file) ?? []),
    );
    for (const file of unique(files)) latest.set(file, stillToWaitFor(latest.get(file) ?? [], [step]));
  }
  return earlier;
}
