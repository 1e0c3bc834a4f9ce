import { plural } from '../../../system/text.ts';
import type { DailyUsage, Spending } from '../../../tasks/usage.ts';
import { costOf, formatCost, formatDay, formatDuration, formatTokens, tokensOf } from '../format.ts';
import { Collapsible, Empty, Heading, Live, Section, Select } from '../parts/basics.tsx';
import { queryString, setQuery } from '../route.ts';

const PERIODS = ['7', '30', '90'].map((days) => [days, `Last ${days} days`]);

export function CostPage({ query: { days = '30' } }: { query: Record<string, string> }) {
  return (
    <>
      <Heading title="Cost" about="As the workers report it, in every project.">
        <Select label="Period" value={days} options={PERIODS} onChoose={(value) => setQuery({ days: value })} />
      </Heading>
      <Live path={`/cost${queryString({ days })}`} view={Usage} />
    </>
  );
}

function Usage(usage: DailyUsage) {
  const { total, byWorker, byDayAndWorker } = usage;
  if (total.runs === 0)
    return <Empty title="No run has ended in this period">Tokens and cost appear here by day and worker.</Empty>;

  const largestFirst = byWorker.toSorted((one, other) => (other.tokenUsage.total ?? 0) - (one.tokenUsage.total ?? 0));
  const byDay = byDayAndWorker.toReversed().map((row) => ({ ...row, label: `${formatDay(row.day)}, ${row.worker}` }));
  const workers = byWorker
    .filter(({ tokenUsage }) => tokenUsage.total || tokenUsage.costUsd)
    .map(({ worker }) => worker)
    .sort();
  const chart = (title: string, figure: string, measure: 'total' | 'costUsd', format: (value: number) => string) => (
    <section class="card" aria-label={title}>
      <h2>
        {title} <span class="figure">{figure}</span>
      </h2>
      <Chart usage={usage} workers={workers} measure={measure} format={format} />
      <p class="legend">
        {workers.map((worker, index) => (
          <span key={worker}>
            <span class={`swatch ${seriesOf(index)}`} /> {worker}
          </span>
        ))}
      </p>
    </section>
  );

  return (
    <>
      <div class="pair">
        {chart('Cost', costOf(total), 'costUsd', formatCost)}
        {chart('Tokens', tokensOf(total), 'total', formatTokens)}
      </div>
      {total.runsWithUnknownCost + total.runsWithUnknownTokens > 0 && (
        <p class="muted">
          Of {plural(total.runs, 'run')}, {total.runsWithUnknownCost} reported no cost and {total.runsWithUnknownTokens}{' '}
          no tokens. The charts leave those out, and ≥ marks a total that lacks some.
        </p>
      )}
      <Section title="By worker">
        <Totals heading="Worker" rows={largestFirst.map((row) => ({ ...row, label: row.worker }))} />
        <Collapsible summary="By day and worker">
          <Totals heading="Day and worker" rows={byDay} />
        </Collapsible>
      </Section>
    </>
  );
}

function Totals({ heading, rows }: { heading: string; rows: (Spending & { label: string })[] }) {
  return (
    <table class="list">
      <thead>
        <tr>
          <th>{heading}</th>
          <th class="number">Runs</th>
          <th class="number">Time</th>
          <th class="number">Tokens</th>
          <th class="number">Cost</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.label}>
            <td>{row.label}</td>
            <td class="number">{row.runs.toLocaleString('en')}</td>
            <td class="number">{formatDuration(row.durationMs)}</td>
            <td class="number">{tokensOf(row)}</td>
            <td class="number">{costOf(row)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

interface ChartProps {
  usage: DailyUsage;
  /** In the order of their colours. */
  workers: string[];
  measure: 'total' | 'costUsd';
  format(value: number): string;
}

const COLOURS = 7;

const seriesOf = (index: number) => `series-${index % COLOURS}`;

/** A bar for each day, stacked by worker. The tables below it have the same figures. */
function Chart({ usage: { days, byDayAndWorker }, workers, measure, format }: ChartProps) {
  const bars = days.map((day) => {
    const parts = byDayAndWorker
      .filter((group) => group.day === day)
      .map(({ worker, tokenUsage }) => ({ worker, value: tokenUsage[measure] ?? 0 }))
      .sort((one, other) => workers.indexOf(one.worker) - workers.indexOf(other.worker));
    return { day, parts, sum: parts.reduce((sum, { value }) => sum + value, 0) };
  });

  const highest = Math.max(...bars.map(({ sum }) => sum));
  if (highest === 0) return <p class="muted">No worker reported any in this period.</p>;

  const top = roundedUp(highest);
  const labelledDays = [days[0], days[Math.floor(days.length / 2)], days.at(-1)].flatMap((day) => day ?? []);

  return (
    <div class="chart" role="img" aria-label={`By day and worker. The highest day has ${format(highest)}.`}>
      <div class="scale">
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{format(value)}</span>
        ))}
      </div>
      <div class="bars">
        {bars.map(({ day, parts }) => (
          <div key={day} class="day">
            {parts.map(({ worker, value }) => (
              <div
                key={worker}
                class={seriesOf(workers.indexOf(worker))}
                style={{ height: `${(100 * value) / top}%` }}
                title={`${formatDay(day)}, ${worker}: ${format(value)}`}
              />
            ))}
          </div>
        ))}
      </div>
      <div class="dates">
        {[...new Set(labelledDays)].map((day) => (
          <span key={day}>{formatDay(day)}</span>
        ))}
      </div>
    </div>
  );
}

function roundedUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 2, 3, 4, 6, 8].find((factor) => factor * unit >= value) ?? 10);
}
