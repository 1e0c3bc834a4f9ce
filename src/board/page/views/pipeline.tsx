import type { PipelinePlan } from '../../../flows/overview/plans.ts';
import type { Status } from '../../../ledger/pipeline/task.ts';
import { dotted } from '../format.ts';
import { Badge } from '../parts/badge.tsx';
import { Fold } from '../parts/basics.tsx';
import { DependencyGraph } from '../parts/graph.tsx';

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
  const { title, project, state, deliveryStatus, tasks, branches, hasScheduler } = plan;
  const merged = tasks.filter(({ status }) => status === 'merged').length;
  const isUnderWay = state === 'open' || state === 'landing';
  const columnOf = (task: Task) => (task.isHeld ? 'Needs you' : COLUMN_OF[task.status]);

  return (
    <article class="card">
      <div class="titled">
        <h3>{title}</h3>
        <Badge word={state === 'closed' ? state : deliveryStatus} />
      </div>
      <p class="muted">
        {dotted(
          project,
          `${merged} of ${tasks.length} merged`,
          `lands on ${[...new Set(branches.map(({ base }) => base))].join(', ')}`,
          deliveryStatus === 'in_progress' &&
            !hasScheduler &&
            'no scheduler is at work: `agentctl pipeline run` starts one',
        )}
      </p>
      {branches.map(
        ({ project: name, problem }) =>
          problem && (
            <p key={name} class="notice bad prose">
              {problem}
            </p>
          ),
      )}
      <Fold summary="Tasks" startsOpen={isUnderWay}>
        <div class="columns">
          {COLUMNS.map((name) => (
            <Column key={name} name={name} tasks={tasks.filter((task) => columnOf(task) === name)} />
          ))}
        </div>
      </Fold>
      {tasks.some(({ dependsOn }) => dependsOn.length > 0) && (
        <Fold summary="Dependencies" startsOpen={isUnderWay}>
          <DependencyGraph tasks={tasks} />
        </Fold>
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
