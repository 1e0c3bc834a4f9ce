import { unique } from '../../system/collections.ts';
import type { ListedTask } from '../../task-lists/index.ts';

export interface Waits {
  /** Positions of tasks that are to be run. */
  after: number[];
  /** Positions of manual tasks and tasks on hold, which nothing here will do. */
  forPerson: number[];
}

/**
 * What each task waits for, once some are left out. A dependency on one of those becomes that task's own dependencies,
 * so the order among the rest stays as it was.
 */
export function waitsAmong(tasks: ListedTask[], isRun: (position: number) => boolean): Waits[] {
  const passedOn = new Map<number, number[]>();
  const needsPerson = (position: number) =>
    !isRun(position) && (tasks[position]?.state === 'manual' || tasks[position]?.state === 'on hold');

  const dependenciesOf = (position: number): number[] => {
    const known = passedOn.get(position);
    if (known !== undefined) return known;

    // This ends a cycle among tasks that are left out.
    passedOn.set(position, []);
    const all = (tasks[position]?.dependsOn ?? []).flatMap((other) =>
      isRun(other) ? other : [...(needsPerson(other) ? [other] : []), ...dependenciesOf(other)],
    );
    passedOn.set(position, unique(all));
    return unique(all);
  };

  return tasks.map((_, position) => {
    const all = dependenciesOf(position).filter((other) => other !== position);
    return { after: all.filter(isRun), forPerson: all.filter(needsPerson) };
  });
}
