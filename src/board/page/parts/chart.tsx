import type { DailyUsage } from '../../../tasks/usage.ts';
import { formatDay } from '../format.ts';

interface Props {
  usage: DailyUsage;
  /** In the order of their colours. */
  workers: string[];
  measure: 'total' | 'costUsd';
  format(value: number): string;
}

const COLOURS = 7;

export const seriesOf = (index: number) => `series-${index % COLOURS}`;

/** A bar for each day, stacked by worker. The tables below it have the same figures. */
export function Chart({ usage: { days, byDayAndWorker }, workers, measure, format }: Props) {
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
  const marks = [days[0], days[Math.floor(days.length / 2)], days.at(-1)].flatMap((day) => day ?? []);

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
        {[...new Set(marks)].map((day) => (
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
