import { render } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Inbox } from '../../flows/overview/inbox.ts';
import { connection, type Fetched, stayConnected, useData } from './live.ts';
import { ActionDialog, Toast } from './parts/actions.tsx';
import { Empty, Live } from './parts/basics.tsx';
import { type Route, route } from './route.ts';
import { useStore } from './store.ts';
import { CostPage } from './views/cost.tsx';
import { NeedsPage } from './views/needs.tsx';
import { NewTaskPage } from './views/new-task.tsx';
import { PlanTaskPage } from './views/plan-task.tsx';
import { PlansPage } from './views/plans.tsx';
import { RacePage } from './views/race.tsx';
import { RunPage } from './views/run.tsx';
import { RunsPage } from './views/runs.tsx';
import { TaskPage } from './views/task.tsx';

const TABS = [
  { label: 'Needs you', sections: [''] },
  { label: 'Runs', sections: ['runs', 'tasks', 'races'] },
  { label: 'Plans', sections: ['plans', 'plan-tasks'] },
  { label: 'Cost', sections: ['cost'] },
  { label: 'New task', sections: ['new'] },
];

function App() {
  const current = useStore(route);
  const needs = useData<Inbox>('/needs');
  const count = needs.data?.needs.length ?? 0;
  const tab = TABS.find(({ sections }) => sections.includes(current.section));
  const place = `${current.section}/${current.id}`;
  const main = useRef<HTMLElement>(null);
  const lastPlace = useRef(place);

  useEffect(() => {
    document.title = `${count > 0 ? `(${count}) ` : ''}${tab?.label ?? 'Not found'} · agentctl`;
  }, [count, tab]);

  // Focus moves to the top of a new view, as it would after a real page load.
  useEffect(() => {
    if (lastPlace.current === place) return;
    lastPlace.current = place;
    main.current?.focus({ preventScroll: true });
    window.scrollTo(0, 0);
  }, [place]);

  return (
    <>
      <header class="top">
        <div class="bar">
          <span class="brand">agentctl</span>
          <nav aria-label="Views">
            {TABS.map((each) => (
              <a key={each.label} href={`#/${each.sections[0]}`} aria-current={each === tab ? 'page' : undefined}>
                {each.label}
                {each === TABS[0] && count > 0 && <span class="count">{count}</span>}
              </a>
            ))}
          </nav>
          <Connection />
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        <View key={place} current={current} needs={needs} />
      </main>
      <ActionDialog />
      <Toast />
    </>
  );
}

function View({ current: { section, id, query }, needs }: { current: Route; needs: Fetched<Inbox> }) {
  if (section === '') return <NeedsPage loading={needs} />;
  if (section === 'runs') return id === '' ? <RunsPage query={query} /> : <Live path={`/runs/${id}`} view={RunPage} />;
  if (section === 'tasks') return <Live path={`/tasks/${id}`} view={TaskPage} />;
  if (section === 'races') return <Live path={`/tasks/${id}/race`} view={RacePage} />;
  if (section === 'new') return <NewTaskPage />;
  if (section === 'plans') return <PlansPage />;
  if (section === 'plan-tasks') return <Live path={`/plan-tasks/${id}`} view={PlanTaskPage} />;
  if (section === 'cost') return <CostPage query={query} />;
  return <Empty title="There is no such view">Choose one above.</Empty>;
}

function Connection() {
  const state = useStore(connection);
  const messages = {
    connecting: 'Connecting…',
    live: 'Live',
    lost: 'Reconnecting… What you see may be out of date.',
    refused: 'The board was started anew. Open the URL that it printed.',
  };
  return (
    <span class={`connection ${state}`} role="status">
      {messages[state]}
    </span>
  );
}

stayConnected();
render(<App />, document.body);
