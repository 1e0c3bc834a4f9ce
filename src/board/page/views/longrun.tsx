import type { Plans } from '../../../flows/overview/plans.ts';
import { counted, dotted, spendingText } from '../format.ts';
import { Badge } from '../parts/badge.tsx';
import { Bullets, Fold, NextCommand } from '../parts/basics.tsx';
import { Offers } from '../parts/decide.tsx';

export function Longrun({ project, report, offers }: Plans['longruns'][number]) {
  const { objective, status, iterations, history, notebook, liveRun } = report;
  const limit = report.guards?.maxIterations ?? 0;
  const verdicts = [...report.checks.map(({ command, status }) => ({ text: command, status })), ...report.criteria];

  return (
    <article class="card">
      <div class="titled">
        <h3>{objective}</h3>
        <Badge word={status} tone={status === 'blocked' ? 'warn' : undefined} />
        {status === 'done' && !report.verified && <Badge word="not verified" tone="warn" />}
        <Offers offers={offers} title={objective} />
      </div>
      <p class="muted">
        {dotted(
          project,
          counted(iterations, 'iteration'),
          limit > 0 && `at most ${limit} at a stretch`,
          `${counted(report.changedFiles.length, 'file')} changed`,
          spendingText(report.spending),
        )}
      </p>
      {report.message && <p class="prose">{report.message}</p>}
      <ol class="iterations" aria-label="Iterations">
        {history.map(({ runId, summary, madeProgress, checksPassed }, index) => {
          const words = dotted(
            `Iteration ${index + 1}`,
            madeProgress ? 'progress' : 'no progress',
            checksPassed !== null && `checks ${checksPassed ? 'passed' : 'failed'}`,
            summary,
          );
          return (
            <li key={runId}>
              <a
                href={`#/runs/${runId}`}
                class={`badge ${checksPassed ? 'good' : madeProgress ? 'busy' : 'plain'}`}
                title={words}
                aria-label={words}
              >
                {index + 1}: {checksPassed ? 'passed' : madeProgress ? 'progress' : 'no progress'}
              </a>
            </li>
          );
        })}
        {liveRun && (
          <li>
            <a href={`#/runs/${liveRun}`}>Follow the live run</a>
          </li>
        )}
      </ol>
      <ul class="steps">
        {verdicts.map(({ text, status: verdict }) => (
          <li key={text}>
            <Badge word={verdict} /> <span>{text}</span>
          </li>
        ))}
      </ul>
      {notebook && (
        <Fold summary="What its workers say">
          <Bullets
            items={[
              `Phase: ${notebook.currentPhase} (${notebook.phaseStatus})`,
              ...notebook.completedPhases.map((text) => `Completed: ${text}`),
              ...notebook.nextActions.map((text) => `Next: ${text}`),
              ...notebook.knownBugs.map((text) => `Known bug: ${text}`),
              ...notebook.blockers.map((text) => `Blocker: ${text}`),
            ]}
          />
        </Fold>
      )}
      {offers.length === 0 && <NextCommand command={report.next} />}
    </article>
  );
}
