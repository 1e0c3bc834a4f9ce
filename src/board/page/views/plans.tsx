import type { PlansOverview } from '../../../flows/overview/plans.ts';
import type { StepStatus } from '../../../flows/phases/status.ts';
import { plural } from '../../../system/text.ts';
import { dotted, spendingText } from '../format.ts';
import { Stop } from '../parts/actions.tsx';
import { Badge, Bullets, Collapsible, Empty, Heading, Live, Section } from '../parts/basics.tsx';
import { withButtonNames } from '../wording.ts';
import { Pipeline } from './pipeline.tsx';

export function PlansPage() {
  return (
    <>
      <Heading title="Plans" />
      <Live path="/plans" view={AllPlans} />
    </>
  );
}

function AllPlans({ pipeline, phases, longruns, unread }: PlansOverview) {
  if (pipeline.length + phases.length + longruns.length + unread.length === 0) {
    return (
      <Empty title="No plans yet" command="agentctl pipeline add <contracts or task list>">
        The pipeline's plans, phases and long runs appear here once they have begun.
      </Empty>
    );
  }

  const planCards = pipeline.map((plan) => <Pipeline key={plan.id} plan={plan} />);
  const phaseCards = phases.map((entry) => <Phase key={entry.projectKey + entry.phase.dir} {...entry} />);
  const longrunCards = longruns.map((entry) => <Longrun key={entry.report.project} {...entry} />);

  return (
    <>
      {unread.map(({ source, reason }) => (
        <p key={source} class="notice bad prose">{`Cannot read ${source}. ${reason}`}</p>
      ))}
      {planCards.length > 0 && <Section title="Pipeline">{planCards}</Section>}
      {phaseCards.length > 0 && <Section title="Phases">{phaseCards}</Section>}
      {longrunCards.length > 0 && <Section title="Long runs">{longrunCards}</Section>}
    </>
  );
}

function Phase({ project, phase, stop, offers }: PlansOverview['phases'][number]) {
  const title = 'phase' in phase ? phase.phase : phase.dir;

  return (
    <article class="card">
      <div class="titled">
        <h3>{title}</h3>
        <Badge word={phase.status} tone={phase.status === 'blocked' ? 'warn' : undefined} />
      </div>
      <p class="muted">
        {'problem' in phase
          ? dotted(project, phase.problem)
          : dotted(project, phase.branch, spendingText(phase.spending))}
      </p>
      <Stop reason={stop} offers={offers} title={title} />
      {'steps' in phase && (
        <Collapsible
          summary={`${phase.steps.filter(({ status }) => status === 'completed').length} of ${plural(phase.steps.length, 'step')} completed`}
          startsOpen={phase.status !== 'completed'}
        >
          <ol class="steps">
            {phase.steps.map((step) => (
              <Step key={step.step} {...step} detail={step.detail && withButtonNames(step.detail, offers)} />
            ))}
          </ol>
        </Collapsible>
      )}
    </article>
  );
}

function Step({ step, name, status, detail, attempts, runId, isRunning }: StepStatus) {
  const label = `${step}. ${name}`;

  return (
    <li>
      <Badge word={isRunning ? 'running' : String(status)} tone={status === 'blocked' ? 'warn' : undefined} />
      <span>
        {runId === null ? label : <a href={`#/runs/${runId}`}>{label}</a>}{' '}
        <span class="muted detail">{dotted(attempts > 1 && plural(attempts, 'attempt'), detail)}</span>
      </span>
    </li>
  );
}

function Longrun({ project, report, offers }: PlansOverview['longruns'][number]) {
  const { objective, status, iterations, history, notebook, liveRun } = report;
  const limit = report.guards?.maxIterations ?? 0;
  const cap = limit > 0 && `at most ${limit} at a stretch`;
  const changed = `${plural(report.changedFiles.length, 'file')} changed`;
  const verdicts = [...report.checks.map(({ command, status }) => ({ text: command, status })), ...report.criteria];

  return (
    <article class="card">
      <div class="titled">
        <h3>{objective}</h3>
        <Badge word={status} tone={status === 'blocked' ? 'warn' : undefined} />
        {status === 'done' && !report.verified && <Badge word="not verified" tone="warn" />}
      </div>
      <p class="muted">
        {dotted(project, plural(iterations, 'iteration'), cap, changed, spendingText(report.spending))}
      </p>
      {offers.length === 0 && report.message && <p class="prose">{report.message}</p>}
      {offers.length > 0 && <Stop reason={report.message} offers={offers} title={objective} />}
      <ol class="iterations" aria-label="Iterations">
        {history.map((iteration, index) => (
          <Iteration key={iteration.runId} {...iteration} number={index + 1} />
        ))}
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
        <Collapsible summary="What its workers say">
          <Bullets
            items={[
              `Phase: ${notebook.currentPhase} (${notebook.phaseStatus})`,
              ...notebook.completedPhases.map((text) => `Completed: ${text}`),
              ...notebook.nextActions.map((text) => `Next: ${text}`),
              ...notebook.knownBugs.map((text) => `Known bug: ${text}`),
              ...notebook.blockers.map((text) => `Blocker: ${text}`),
            ]}
          />
        </Collapsible>
      )}
    </article>
  );
}

type IterationProps = PlansOverview['longruns'][number]['report']['history'][number] & { number: number };

function Iteration({ number, runId, summary, madeProgress, checksPassed }: IterationProps) {
  const [tone, progress] = madeProgress ? ['busy', 'progress'] : ['plain', 'no progress'];
  const checks = checksPassed !== null && `checks ${checksPassed ? 'passed' : 'failed'}`;
  const label = dotted(`Iteration ${number}`, progress, checks, summary);

  return (
    <li>
      <a href={`#/runs/${runId}`} class={`badge ${checksPassed ? 'good' : tone}`} title={label} aria-label={label}>
        {number}: {checksPassed ? 'passed' : progress}
      </a>
    </li>
  );
}
