import type { PipelinePlan } from '../../../flows/overview/plans.ts';
import type { Status } from '../../../ledger/pipeline/tasks.ts';
import { dotted } from '../format.ts';
import { Stop } from '../parts/actions.tsx';
import { Badge, Collapsible, toneOf } from '../parts/basics.tsx';

type Task = PipelinePlan['tasks'][number];

const COLUMNS = ['Waiting', 'Working', 'QA and review', 'Needs you', 'Merging', 'Ended'] as const;

const COLUMN_OF: Record<Status, (typeof COLUMNS)[number]> = {
  backlog: 'Waiting',
  ready: 'Waiting',
  blocked: 'Waiting',
  executing: 'Working',
  re_executing: 'Working',
  revision_needed: 'Working',
  qa_refining: 'QA and review',
  qa_testing: 'QA and review',
  qa_passed: 'QA and review',
  pending_review: 'QA and review',
  reviewing: 'QA and review',
  review_passed: 'Needs you',
  escalated: 'Needs you',
  qa_failed: 'Needs you',
  merge_conflict: 'Needs you',
  merge_incomplete: 'Needs you',
  paused: 'Needs you',
  failed: 'Needs you',
  stopped: 'Needs you',
  approved: 'Merging',
  pending_merge: 'Merging',
  merging: 'Merging',
  merged: 'Ended',
  cancelled: 'Ended',
};

export function Pipeline({ plan }: { plan: PipelinePlan }) {
  const { title, project, state, deliveryStatus, tasks, branches, stops, leftOut } = plan;
  const progress = `${tasks.filter(({ status }) => status === 'merged').length} of ${tasks.length} merged`;
  const landing = `lands on ${[...new Set(branches.map(({ base }) => base))].join(', ')}`;
  const isUnderWay = state === 'open' || state === 'landing';
  const columnOf = ({ taskId, isHeld, status }: Task) => {
    if (leftOut.includes(taskId)) return 'Ended';
    return isHeld ? 'Needs you' : COLUMN_OF[status];
  };

  return (
    <article class="card">
      <div class="titled">
        <h3>{title}</h3>
        <Badge word={state === 'closed' ? state : deliveryStatus} />
      </div>
      <p class="muted">{dotted(project, progress, landing)}</p>
      {leftOut.length > 0 && <p class="prose">Left out, and not done: {leftOut.join(', ')}.</p>}
      {stops.map((stop) => (
        <Stop key={stop.reason} title={title} {...stop} />
      ))}
      <Collapsible summary="Tasks" startsOpen={isUnderWay}>
        <div class="columns">
          {COLUMNS.map((name) => (
            <Column key={name} name={name} tasks={tasks.filter((task) => columnOf(task) === name)} />
          ))}
        </div>
      </Collapsible>
      {tasks.some(({ dependsOn }) => dependsOn.length > 0) && (
        <Collapsible summary="Dependencies" startsOpen={isUnderWay}>
          <DependencyGraph tasks={tasks} />
        </Collapsible>
      )}
    </article>
  );
}

function Column({ name, tasks }: { name: string; tasks: Task[] }) {
  return (
    <section class={tasks.length === 0 ? 'column vacant' : 'column'} aria-label={name}>
      <h4>
        {name} <span>{tasks.length}</span>
      </h4>
      {tasks.map(({ id, title, status, isHeld }) => (
        <a key={id} class="tile" href={`#/plan-tasks/${id}`}>
          <span>{title}</span>
          <Badge word={status} tone={isHeld ? 'warn' : undefined} />
        </a>
      ))}
    </section>
  );
}

const BOX = { width: 176, height: 46 };
const GAP = { x: 56, y: 16 };
const MARGIN = 4;
const LONGEST_LABEL = 21;

function DependencyGraph({ tasks }: { tasks: Task[] }) {
  const positions = positionsOf(tasks);
  const corners = [...positions.values()];
  const width = Math.max(...corners.map(({ x }) => x)) + BOX.width + MARGIN;
  const height = Math.max(...corners.map(({ y }) => y)) + BOX.height + MARGIN;
  const positionOf = (id: string) => positions.get(id) ?? { x: 0, y: 0 };
  const namesOf = (ids: string[]) => tasks.filter(({ id }) => ids.includes(id)).map(({ taskId }) => taskId);

  return (
    <div class="graph">
      <svg width={width} height={height} aria-label="Each task is to the right of those it depends on">
        {tasks.flatMap(({ id, dependsOn }) =>
          dependsOn.map((other) => (
            <path key={id + other} class="edge" d={edgeBetween(positionOf(other), positionOf(id))} />
          )),
        )}
        {tasks.map(({ id, taskId, title, status, dependsOn, isHeld }) => (
          <a key={id} href={`#/plan-tasks/${id}`} class={isHeld ? 'warn' : toneOf(status)}>
            <title>{`${title}: ${status}${dependsOn.length > 0 ? `, after ${namesOf(dependsOn).join(', ')}` : ''}`}</title>
            <g transform={`translate(${positionOf(id).x} ${positionOf(id).y})`}>
              <rect {...BOX} rx={7} />
              <text x={12} y={19}>
                {taskId.length > LONGEST_LABEL ? `${taskId.slice(0, LONGEST_LABEL - 1)}…` : taskId}
              </text>
              <text x={12} y={36} class="state">
                {status}
              </text>
            </g>
          </a>
        ))}
      </svg>
    </div>
  );
}

type Point = { x: number; y: number };

/** Puts each task one column to the right of its rightmost dependency. A plan lists a task after its dependencies. */
function positionsOf(tasks: Task[]): Map<string, Point> {
  const depths = new Map<string, number>();
  const filled: number[] = [];
  const positions = new Map<string, Point>();

  for (const { id, dependsOn } of tasks) {
    const depth = Math.max(-1, ...dependsOn.map((other) => depths.get(other) ?? 0)) + 1;
    const row = filled[depth] ?? 0;
    depths.set(id, depth);
    filled[depth] = row + 1;
    positions.set(id, { x: MARGIN + depth * (BOX.width + GAP.x), y: MARGIN + row * (BOX.height + GAP.y) });
  }
  return positions;
}

/** An edge that skips columns runs in the gap between two rows, so that it is not taken for another box's. */
function edgeBetween(from: Point, to: Point): string {
  const start = { x: from.x + BOX.width, y: from.y + BOX.height / 2 };
  const end = { x: to.x, y: to.y + BOX.height / 2 };
  const bend = (one: Point, other: Point) =>
    `C${one.x + GAP.x / 2} ${one.y} ${other.x - GAP.x / 2} ${other.y} ${other.x} ${other.y}`;
  const lane = Math.max(1, from.y - GAP.y / 2);
  const enter = { x: start.x + GAP.x, y: lane };
  const leave = { x: end.x - GAP.x, y: lane };

  const way = end.x - start.x > GAP.x ? `${bend(start, enter)}H${leave.x}${bend(leave, end)}` : bend(start, end);
  return `M${start.x} ${start.y}${way}m-6 -4l6 4l-6 4`;
}
