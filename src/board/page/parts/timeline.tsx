import type { WithAlteredFlag } from '../../../flows/overview/seals.ts';
import { escapeHidden } from '../../../system/escapes.ts';
import { plural } from '../../../system/text.ts';
import type { Attempt } from '../../../tasks/describe.ts';
import { dotted, durationOf, formatMoment } from '../format.ts';
import { LatestActivity } from './activity.tsx';
import { Collapsible, RunBadge, toneOf } from './basics.tsx';
import { DiffOf } from './diff.tsx';

/** Something that a person or a flow did between the attempts. */
export interface RecordedAction {
  at: string;
  action: string;
  by: string;
  note: string | null;
}

export function Timeline({ attempts, actions }: { attempts: WithAlteredFlag<Attempt>[]; actions: RecordedAction[] }) {
  const entries = [
    ...actions.map((action) => ({ at: action.at, item: <ActionEntry key={action.at + action.action} {...action} /> })),
    ...attempts.map((run) => ({ at: run.createdAt, item: <AttemptEntry key={run.runId} run={run} /> })),
  ].sort((one, other) => one.at.localeCompare(other.at));

  if (entries.length === 0) return <p class="muted">Nothing has run yet.</p>;
  return <ol class="timeline">{entries.map(({ item }) => item)}</ol>;
}

function AttemptEntry({ run }: { run: WithAlteredFlag<Attempt> }) {
  const { runId, taskType, purpose, attempt, cycle, modifiedFiles } = run;
  const hasEnded = run.finishedAt !== null;
  const names = modifiedFiles.map(escapeHidden);
  const changed = names.length > 3 ? `${names[0]} and others` : `${plural(names.length, 'file')}: ${names.join(', ')}`;

  return (
    <li
      class={
        run.isAltered || run.findingsToFix > 0 ? 'bad' : run.held || run.mayBeDoneAlready ? 'warn' : toneOf(run.status)
      }
    >
      <div class="titled">
        <a href={`#/runs/${runId}`}>
          <strong>
            {run.editedBy
              ? `check of edits by ${run.editedBy}`
              : `${purpose === 'work' ? taskType : purpose}, attempt ${attempt}`}
          </strong>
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
      {run.proofSummary && <p class="prose">{run.proofSummary}.</p>}
      {run.summary && <blockquote title="What the worker said">{run.summary}</blockquote>}
      {hasEnded && modifiedFiles.length > 0 && (
        <Collapsible summary={`Changed ${changed}`}>
          <DiffOf path={`/runs/${runId}/diff`} />
        </Collapsible>
      )}
    </li>
  );
}

function ActionEntry({ at, action, by, note }: RecordedAction) {
  return (
    <li class="action">
      <p>
        <strong>{action}</strong> <span class="muted">{dotted(`by ${by}`, formatMoment(at))}</span>
      </p>
      {note && <p class="prose">{note}</p>}
    </li>
  );
}
