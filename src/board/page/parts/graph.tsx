import type { PipelinePlan } from '../../../flows/overview/plans.ts';
import { toneOf } from './badge.tsx';

type Task = PipelinePlan['tasks'][number];

const BOX = { width: 176, height: 46 };
const GAP = { x: 56, y: 16 };
const MARGIN = 4;
const LONGEST_LABEL = 21;

export function DependencyGraph({ tasks }: { tasks: Task[] }) {
  const places = placesOf(tasks);
  const corners = [...places.values()];
  const width = Math.max(...corners.map(({ x }) => x)) + BOX.width + MARGIN;
  const height = Math.max(...corners.map(({ y }) => y)) + BOX.height + MARGIN;
  const placeOf = (id: string) => places.get(id) ?? { x: 0, y: 0 };
  const namesOf = (ids: string[]) => tasks.filter(({ id }) => ids.includes(id)).map(({ taskId }) => taskId);

  return (
    <div class="graph">
      <svg width={width} height={height} aria-label="Each task is to the right of those it depends on">
        {tasks.flatMap(({ id, dependsOn }) =>
          dependsOn.map((other) => <path key={id + other} class="edge" d={edgeBetween(placeOf(other), placeOf(id))} />),
        )}
        {tasks.map(({ id, taskId, title, status, dependsOn, isHeld }) => (
          <a key={id} href={`#/plan-tasks/${id}`} class={isHeld ? 'warn' : toneOf(status)}>
            <title>{`${title}: ${status}${dependsOn.length > 0 ? `, after ${namesOf(dependsOn).join(', ')}` : ''}`}</title>
            <g transform={`translate(${placeOf(id).x} ${placeOf(id).y})`}>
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

interface Point {
  x: number;
  y: number;
}

/** One column further than its furthest dependency. A plan lists each task after those. */
function placesOf(tasks: Task[]): Map<string, Point> {
  const depths = new Map<string, number>();
  const filled: number[] = [];
  const places = new Map<string, Point>();

  for (const { id, dependsOn } of tasks) {
    const depth = Math.max(-1, ...dependsOn.map((other) => depths.get(other) ?? 0)) + 1;
    const row = filled[depth] ?? 0;
    depths.set(id, depth);
    filled[depth] = row + 1;
    places.set(id, { x: MARGIN + depth * (BOX.width + GAP.x), y: MARGIN + row * (BOX.height + GAP.y) });
  }
  return places;
}

/** An edge that skips columns runs in the gap between two rows, so that it is not taken for another box's. */
function edgeBetween(from: Point, to: Point): string {
  const start = { x: from.x + BOX.width, y: from.y + BOX.height / 2 };
  const end = { x: to.x, y: to.y + BOX.height / 2 };
  const bend = (one: Point, other: Point) =>
    `C${one.x + GAP.x / 2} ${one.y} ${other.x - GAP.x / 2} ${other.y} ${other.x} ${other.y}`;
  const lane = Math.max(1, from.y - GAP.y / 2);
  const [enter, leave] = [
    { x: start.x + GAP.x, y: lane },
    { x: end.x - GAP.x, y: lane },
  ];

  const way = end.x - start.x > GAP.x ? `${bend(start, enter)}H${leave.x}${bend(leave, end)}` : bend(start, end);
  return `M${start.x} ${start.y}${way}m-6 -4l6 4l-6 4`;
}
