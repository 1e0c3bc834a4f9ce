import { isByLead } from './ledger.js';

/** The most runs at one time. A run is live from its admission to its seal, and works from its turn to its seal. */
export function peaksOf(runs) {
  return {
    live: peak(runs, 'createdAt'),
    dispatches: peak(runs.filter(isByLead), 'createdAt'),
    working: peak(runs, 'startedAt'),
  };
}

function peak(runs, start) {
  const spans = runs.filter((run) => run[start] !== null).map((run) => ({ from: run[start], to: run.finishedAt }));
  const countAt = (time) => spans.filter(({ from, to }) => from <= time && (to === null || time < to)).length;
  return Math.max(0, ...spans.map(({ from }) => countAt(from)));
}
