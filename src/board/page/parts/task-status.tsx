import type { TaskView } from '../../task-view.ts';
import { ErrorNotice, NextCommand, Notices, Section } from './basics.tsx';
import { Findings } from './evidence.tsx';
import { ObstacleNotice, Question } from './obstacle.tsx';
import { ProofOf, WarningsOf } from './proof.tsx';

/** All that a person must know before deciding on a task, but for its diff. */
export function TaskStatus({ task }: { task: TaskView }) {
  const { obstacle, problem, concerns, offers, openFindings } = task;
  // The last proof says nothing of the files that a worker is changing now.
  const isChanging = task.history.some(
    ({ finishedAt, taskType }) => finishedAt === null && taskType === 'implementation',
  );
  const judged = isChanging ? null : task.judged;
  const needsTerminal = offers.every(({ action }) => action === 'close') && !task.isBeingSolved;

  return (
    <>
      {task.committed && <Committed {...task.committed} />}
      <Notices title="What blocks it" tone="bad" items={task.blockers} />
      <ObstacleNotice obstacle={obstacle} />
      {problem && obstacle?.kind !== 'unverified' && <ErrorNotice problem={problem} />}
      {needsTerminal && <NextCommand command={task.next} />}
      <Question text={task.question} />
      {openFindings.length > 0 && (
        <Section title="Findings that no review has cleared">
          <Findings report="" findings={openFindings} limitations={[]} />
        </Section>
      )}
      {judged && <WarningsOf result={judged} more={concerns} />}
      {judged && <ProofOf result={judged} mayRelease={concerns.length > 0} />}
    </>
  );
}

function Committed({ commit, branch, pullRequest }: NonNullable<TaskView['committed']>) {
  if (commit === null) return null;
  const url = pullRequest?.url;

  return (
    <p class="notice good">
      Committed as <code>{commit.slice(0, 7)}</code>
      {branch && ` on ${branch}`}. {url?.startsWith('https://') ? <a href={url}>{url}</a> : url}
    </p>
  );
}
