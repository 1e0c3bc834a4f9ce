import { plural } from '../../../system/text.ts';
import type { RunsView } from '../../views.ts';
import { dotted, durationOf, formatCost, formatMoment } from '../format.ts';
import { useData } from '../live.ts';
import { LatestActivity } from '../parts/activity.tsx';
import { Empty, Heading, Loaded, RunBadge, Select } from '../parts/basics.tsx';
import { queryString, setQuery } from '../route.ts';

type Query = Record<string, string>;

const ALL = ['', 'All'];
const STATUSES = [['live', 'Queued or running'], ['SUCCESS'], ['FAILED'], ['TIMEOUT'], ['ERROR']];
const TYPES = [['implementation'], ['testing'], ['validation'], ['research'], ['review']];

export function RunsPage({ query }: { query: Query }) {
  const loading = useData<RunsView>(`/runs${queryString(query)}`);
  const { projects = [], workers = [] } = loading.data ?? {};
  const projectOptions = projects.map(({ key, name }) => [key, name]);
  const workerOptions = workers.map((worker) => [worker]);
  const filterBy = (name: string, value: string) => setQuery({ ...query, [name]: value, page: '' });
  const select = (label: string, name: string, options: string[][]) => (
    <Select label={label} value={query[name] ?? ''} options={[ALL, ...options]} onChoose={(to) => filterBy(name, to)} />
  );

  return (
    <>
      <Heading title="Runs" />
      <search class="filters">
        <label class="field wide">
          <span>Search</span>
          <input
            type="search"
            placeholder="Title, task, run id or error code"
            value={query.text ?? ''}
            onInput={(event) => filterBy('text', event.currentTarget.value)}
          />
        </label>
        {select('Project', 'projectKey', projectOptions)}
        {select('Status', 'status', STATUSES)}
        {select('Worker', 'worker', workerOptions)}
        {select('Type', 'taskType', TYPES)}
      </search>
      <Loaded from={loading}>{(view) => <RunTable view={view} query={query} />}</Loaded>
    </>
  );
}

function NoRuns({ isFiltered }: { isFiltered: boolean }) {
  return isFiltered ? (
    <Empty title="No run matches">
      <a href="#/runs">Clear the filters</a>
    </Empty>
  ) : (
    <Empty title="No runs yet">
      <a href="#/new">Start a task</a>, here or in a terminal, and its runs appear here.
    </Empty>
  );
}

function RunTable({ view, query }: { view: RunsView; query: Query }) {
  const { runs, projects, workers, total, page, pages } = view;
  if (total === 0) return <NoRuns isFiltered={workers.length > 0} />;

  const pageButton = (label: string, to: number) => {
    const exists = to >= 1 && to <= pages;
    return (
      <button type="button" aria-disabled={!exists} onClick={() => exists && setQuery({ ...query, page: String(to) })}>
        {label}
      </button>
    );
  };

  return (
    <>
      <nav class="pager" aria-label="Pages">
        <span class="muted">{dotted(plural(total, 'run'), pages > 1 && `page ${page} of ${pages}`)}</span>
        {pages > 1 && (
          <div class="buttons">
            {pageButton('Newer', page - 1)}
            {pageButton('Older', page + 1)}
          </div>
        )}
      </nav>
      <table class="list runs">
        <thead>
          <tr>
            <th>Run</th>
            <th>Status</th>
            <th>Worker</th>
            <th>Dispatched</th>
            <th class="number">Took</th>
            <th class="number">Cost</th>
          </tr>
        </thead>
        <tbody>
          {runs.map((run) => (
            <tr key={run.runId}>
              <td>
                <a href={`#/runs/${run.runId}`}>{run.title}</a>
                <p class="muted">
                  {dotted(
                    projects.find(({ key }) => key === run.projectKey)?.name,
                    `${run.phaseId}/${run.taskId}`,
                    `${run.taskType}, attempt ${run.attempt}`,
                  )}
                </p>
                <LatestActivity run={run} />
              </td>
              <td>
                <RunBadge run={run} />
              </td>
              <td>{run.workerType}</td>
              <td>{formatMoment(run.createdAt)}</td>
              <td class="number">{durationOf(run)}</td>
              <td class="number">
                {typeof run.tokenUsage?.costUsd === 'number' && formatCost(run.tokenUsage.costUsd)}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
