/* A row is {work, figure, target, holds}. One without a target is there for comparison. */

export const time = (ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(2)} s`);

export function ratioRow(work, ms, [baseline, baselineMs], most) {
  const ratio = ms / baselineMs;
  const figure = `${time(ms)}, ${ratio.toFixed(ratio < 1 ? 2 : 1)} × ${baseline} (${time(baselineMs)})`;
  return most === undefined ? { work, figure } : { work, figure, target: `${most} ×`, holds: ratio <= most };
}

export function limitRow(work, value, unit, limit) {
  return {
    work,
    figure: `${value.toFixed(value < 10 ? 1 : 0)} ${unit}`,
    target: `under ${limit} ${unit}`,
    holds: value < limit,
  };
}

export function raceRow(work, ms, [peer, peerMs]) {
  return { work, figure: `${time(ms)} against ${time(peerMs)}`, target: `faster than ${peer}`, holds: ms < peerMs };
}
