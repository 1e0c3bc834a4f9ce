import type { Marked } from '../../../flows/overview/seals.ts';
import { escapeHidden } from '../../../system/escapes.ts';
import type { Attempt } from '../../../tasks/describe.ts';
import { counted, dotted, durationOf, formatMoment } from '../format.ts';
import { LatestActivity } from './activity.tsx';
import { RunBadge, toneOf } from './badge.tsx';
import { Fold } from './basics.tsx';
import { DiffOf } from './diff.tsx';

/** Something that a person or a flow did between the attempts. */
export interface Deed {
  at: string;
  action: string;
  by: string;
  note: string | null;
}

export function Timeline({ attempts, deeds }: { attempts: Marked<Attempt>[]; deeds: Deed[] }) {
  const entries = [
    ...deeds.map((deed) => ({ at: deed.at, item: <DeedEntry key={deed.at + deed.action} {...deed} /> })),
    ...attempts.map((run) => ({ at: run.createdAt, item: <AttemptEntry key={run.runId} run={run} /> })),
  ].sort((one, other) => one.at.localeCompare(other.at));

  if (entries.length === 0) return <p class="muted">Nothing has run yet.</p>;
  return <ol class="timeline">{entries.map(({ item }) => item)}</ol>;
}

function AttemptEntry({ run }: { run: Marked<Attempt> }) {
  const { runId, taskType, purpose, attempt, cycle, modifiedFiles } = run;
  const hasEnded = run.finishedAt !== null;

  return (
    <li class={run.isAltered ? 'bad' : toneOf(run.status)}>
      <div class="titled">
        <a href={`#/runs/${runId}`}>
          <strong>{`${purpose === 'work' ? taskType : purpose}, attempt ${attempt}`}</strong>
        </a>
        <RunBadge run={run} />
      </div>
      <p class="muted">
        {dotted(
          formatMoment(run.createdAt),
          run.workerType,
          durationOf(run),
          cycle > 1 && `cycle ${cycle}`,
          run.inTakeover && 'in the takeover',
          hasEnded && !run.attemptCounted && 'used no attempt',
        )}
      </p>
      <LatestActivity run={run} />
      {run.reason && <p class="prose">{run.reason}</p>}
      {run.summary && <blockquote title="What the worker said">{run.summary}</blockquote>}
      {hasEnded && modifiedFiles.length > 0 && (
        <Fold
          summary={
            modifiedFiles.length > 3
              ? `Changed ${escapeHidden(modifiedFiles[0] ?? '')} and others`
              : `Changed ${counted(modifiedFiles.length, 'file')}: ${modifiedFiles.map(escapeHidden).join(', ')}`
          }
        >
          <DiffOf path={`/runs/${runId}/diff`} />
        </Fold>
      )}
    </li>
  );
}

function DeedEntry({ at, action, by, note }: Deed) {
  return (
    <li class="deed">
      <p>
        <strong>{action}</strong> <span class="muted">{dotted(`by ${by}`, formatMoment(at))}</span>
      </p>
      {note && <p class="prose">{note}</p>}
    </li>
  );
}
