import type { RaceView } from '../../task-view.ts';
import { costOf, dotted, formatDuration, tokensOf } from '../format.ts';
import { ActionButtons } from '../parts/actions.tsx';
import { LatestActivity } from '../parts/activity.tsx';
import { Badge, Empty, Heading, RunBadge } from '../parts/basics.tsx';
import { useDiffToReview } from '../parts/diff.tsx';
import { TaskStatus } from '../parts/task-status.tsx';

export function RacePage({ title, project, racers }: RaceView) {
  if (racers.length === 0) return <Empty title="This task is in no race" />;

  const isOpen = racers.filter(({ state }) => state !== 'closed').length > 1;
  const about = dotted(project, `a race of ${racers.length} workers`, isOpen && 'accepting one closes the others');
  return (
    <>
      <Heading title={title} about={about} />
      <div class="racers">
        {racers.map((racer) => (
          <RacerCard key={racer.ref} racer={racer} />
        ))}
      </div>
    </>
  );
}

function RacerCard({ racer }: { racer: RaceView['racers'][number] }) {
  const { ref, task, worker, state, run, spending, view } = racer;
  const { diff, awaitsDiff } = useDiffToReview(view.judgedRunId && `/runs/${view.judgedRunId}/task-diff`);
  const attempt = view.history.find(({ runId }) => runId === run?.runId);

  return (
    <article class="card racer" aria-label={task}>
      <div class="titled">
        <h2>
          <a href={`#/tasks/${ref}`}>{worker ?? task}</a>
        </h2>
        {attempt && <RunBadge run={attempt} />}
        {state !== 'open' && <Badge word={state} />}
      </div>
      <dl class="facts">
        <Fact name="Cost">{costOf(spending)}</Fact>
        <Fact name="Tokens">{tokensOf(spending)}</Fact>
        <Fact name="Time">{formatDuration(spending.durationMs)}</Fact>
        <Fact name="Runs">{view.history.length}</Fact>
      </dl>
      <ActionButtons offers={view.offers} title={`the work of ${worker ?? task}`} awaitsDiff={awaitsDiff} />
      {run && <LatestActivity run={run} />}
      {run?.reason && <p class="prose">{run.reason}</p>}
      <TaskStatus task={view} />
      {run?.summary && <blockquote>{run.summary}</blockquote>}
      {diff}
    </article>
  );
}

function Fact({ name, children }: { name: string; children: string | number }) {
  return (
    <div>
      <dt class="muted">{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}
