import type { Plans } from '../../../flows/overview/plans.ts';
import { Empty, Heading, Loaded, Section } from '../parts/basics.tsx';
import { useData } from '../use-data.ts';
import { Longrun } from './longrun.tsx';
import { Phase } from './phase.tsx';
import { Pipeline } from './pipeline.tsx';

export function PlansPage() {
  return (
    <>
      <Heading title="Plans" />
      <Loaded from={useData<Plans>('/plans')}>{(plans) => <AllPlans {...plans} />}</Loaded>
    </>
  );
}

function AllPlans({ pipeline, phases, longruns, unread }: Plans) {
  if (pipeline.length + phases.length + longruns.length + unread.length === 0) {
    return (
      <Empty title="No plans yet" command="agentctl pipeline add <contracts>">
        The pipeline's plans, phases and long runs appear here once they have begun.
      </Empty>
    );
  }

  return (
    <>
      {unread.map(({ source, reason }) => (
        <p key={source} class="notice bad prose">{`Cannot read ${source}. ${reason}`}</p>
      ))}
      {pipeline.length > 0 && (
        <Section title="Pipeline">
          {pipeline.map((plan) => (
            <Pipeline key={plan.id} plan={plan} />
          ))}
        </Section>
      )}
      {phases.length > 0 && (
        <Section title="Phases">
          {phases.map((entry) => (
            <Phase key={entry.projectKey + entry.phase.dir} {...entry} />
          ))}
        </Section>
      )}
      {longruns.length > 0 && (
        <Section title="Long runs">
          {longruns.map((entry) => (
            <Longrun key={entry.report.project} {...entry} />
          ))}
        </Section>
      )}
    </>
  );
}
