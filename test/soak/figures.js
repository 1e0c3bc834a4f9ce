import { runsIn } from './ledger.js';
import { peaksOf } from './peaks.js';

export function printFigures({ box, kills }, flowsEnded) {
  const runs = runsIn(box);
  const { live, dispatches, working } = peaksOf(runs);
  const stagesOf = (target) => kills.filter((victim) => victim.target === target).map(({ stage }) => stage);

  console.log(`Kills: ${kills.length} (${tally(kills.map(({ target }) => target))})`);
  console.log(`Runners killed while: ${tally(stagesOf('runner'))}`);
  console.log(`Undos killed while: ${tally(stagesOf('undo'))}`);
  console.log(`Runs: ${runs.length} (${tally(runs.map(({ errorCode, status }) => errorCode ?? status))})`);
  console.log(`Most at once: ${live} live runs, ${dispatches} live dispatches of leads, ${working} working runs`);
  console.log(`Flows driven to their end: ${list(flowsEnded)}`);
}

function tally(names) {
  const counts = {};
  for (const name of names.toSorted()) counts[name] = (counts[name] ?? 0) + 1;
  return list(counts);
}

function list(counts) {
  return Object.entries(counts)
    .map(([name, count]) => `${name} ${count}`)
    .join(', ');
}
