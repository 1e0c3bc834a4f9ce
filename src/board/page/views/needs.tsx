import type { Inbox } from '../../../flows/overview/inbox.ts';
import type { InboxItem } from '../../../flows/overview/inbox-item.ts';
import { plural } from '../../../system/text.ts';
import type { Fetched } from '../live.ts';
import { ActionButtons, needsDiff } from '../parts/actions.tsx';
import { Badge, Empty, Heading, Loaded, NextCommand } from '../parts/basics.tsx';

export function NeedsPage({ loading }: { loading: Fetched<Inbox> }) {
  return (
    <>
      <Heading title="Needs you" about="What cannot go on without a decision, in every project." />
      <Loaded from={loading}>
        {({ needs, unexamined }) => (
          <>
            {needs.length === 0 && (
              <Empty title="Nothing needs you">
                Approvals, questions, takeovers, conflicts and failed notifications appear here as they arise.
                Meanwhile, <a href="#/new">start a task</a> or see the <a href="#/runs">runs</a>.
              </Empty>
            )}
            {needs.map((need) => (
              <NeedCard key={need.key} need={need} />
            ))}
            {unexamined > 0 && (
              <p class="muted">
                {plural(unexamined, 'older task')} may be waiting too. They move up as you accept or close these, and
                all are under <a href="#/runs">Runs</a>.
              </p>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}

function NeedCard({ need: { kind, project, title, reason, next, subject, offers } }: { need: InboxItem }) {
  const href = hrefOf(subject);
  // This page does not show the diff, so it links to the one that does instead of offering Approve or Accept.
  const isForReview = kind === 'race' || offers.some(needsDiff);
  const showsCommand = offers.length === 0 || kind === 'conflict' || kind === 'stranded' || kind === 'obstacle';

  return (
    <article class="card need">
      <div>
        <div class="titled">
          <Badge word={kind} />
          <h2>
            {href === null ? (
              title
            ) : (
              <a class="need-title" href={href}>
                {title}
              </a>
            )}
          </h2>
          <span class="muted">{project}</span>
        </div>
        <p class="prose">{reason}</p>
        {showsCommand && <NextCommand command={next} />}
      </div>
      {isForReview && href !== null ? (
        <a class="button primary" href={href}>
          {kind === 'race' ? 'Compare' : 'Review the diff'}
        </a>
      ) : (
        <ActionButtons offers={offers} title={title} />
      )}
    </article>
  );
}

function hrefOf(subject: InboxItem['subject']): string | null {
  if (subject === null) return null;
  if (subject.kind === 'plan') return '#/plans';
  return subject.kind === 'plan-task' ? `#/plan-tasks/${subject.id}` : `#/${subject.kind}s/${subject.ref}`;
}
