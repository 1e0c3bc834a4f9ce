import type { Inbox } from '../../../flows/overview/inbox.ts';
import type { InboxItem } from '../../../flows/overview/inbox-item.ts';
import { escapeHidden } from '../../../system/escapes.ts';
import { plural } from '../../../system/text.ts';
import type { Fetched } from '../live.ts';
import { ActionButtons, needsDiff } from '../parts/actions.tsx';
import { Badge, Collapsible, Empty, Heading, Loaded, NextCommand } from '../parts/basics.tsx';
import { withButtonNames } from '../wording.ts';

const MOST_OPEN_DETAILS = 3;

export function NeedsPage({ loading }: { loading: Fetched<Inbox> }) {
  return (
    <>
      <Heading title="Needs you" about="What cannot go on without a decision, in every project." />
      <Loaded from={loading}>
        {({ needs, unexamined }) => (
          <>
            {needs.length === 0 && (
              <Empty title="Nothing needs you">
                Approvals, questions, conflicts, stopped plans and failed notifications appear here as they arise.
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

function NeedCard({ need }: { need: InboxItem }) {
  const { kind, state, project, title, reason, next, subject, details = [], url, offers } = need;
  const href = hrefOf(subject);
  // This page does not show the diff, so it links to the one that does instead of offering Approve or Accept.
  const isForReview = kind === 'race' || offers.some(needsDiff);
  // No button does what these commands do.
  const showsCommand =
    state === undefined
      ? offers.length === 0 || kind === 'obstacle' || kind === 'notification'
      : state === 'merge_conflict';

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
        <p class="prose">{withButtonNames(reason, offers)}</p>
        {url?.startsWith('https://') && <a href={url}>Open the pull request</a>}
        {details.map((detail) => (
          <Collapsible key={detail.title} summary={detail.title} startsOpen={details.length <= MOST_OPEN_DETAILS}>
            <p class="prose">{detail.text.split('\n').map(escapeHidden).join('\n')}</p>
          </Collapsible>
        ))}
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
