import type { Plans } from '../../../flows/overview/plans.ts';
import type { StepStatus } from '../../../flows/phases/status.ts';
import { counted, dotted, spendingText } from '../format.ts';
import { Badge } from '../parts/badge.tsx';
import { Fold } from '../parts/basics.tsx';
import { Offers } from '../parts/decide.tsx';

export function Phase({ project, phase, offers }: Plans['phases'][number]) {
  const title = 'phase' in phase ? phase.phase : phase.dir;

  return (
    <article class="card">
      <div class="titled">
        <h3>{title}</h3>
        <Badge word={phase.status} tone={phase.status === 'blocked' ? 'warn' : undefined} />
        <Offers offers={offers} title={title} />
      </div>
      {'problem' in phase ? (
        <p class="muted">{dotted(project, phase.problem)}</p>
      ) : (
        <>
          <p class="muted">{dotted(project, phase.branch, spendingText(phase.spending))}</p>
          <Fold
            summary={`${phase.steps.filter(({ status }) => status === 'completed').length} of ${counted(phase.steps.length, 'step')} completed`}
            startsOpen={phase.status !== 'completed'}
          >
            <ol class="steps">
              {phase.steps.map((step) => (
                <Step key={step.step} {...step} />
              ))}
            </ol>
          </Fold>
        </>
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
        <span class="muted detail">{dotted(attempts > 1 && counted(attempts, 'attempt'), detail)}</span>
      </span>
    </li>
  );
}
