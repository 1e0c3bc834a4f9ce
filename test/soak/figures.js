import { runsIn } from './ledger.js';

export function printFigures({ box, kills }, flowsEnded) {
  const runs = runsIn(box);
  const stagesOf = (target) => kills.filter((victim) => victim.target === target).map(({ stage }) => stage);

  console.log(`Kills: ${kills.length} (${tally(kills.map(({ target }) => target))})`);
  console.log(`Runners killed while: ${tally(stagesOf('runner'))}`);
  console.log(`Undos killed while: ${tally(stagesOf('undo'))}`);
  console.log(`Runs: ${runs.length} (${tally(runs.map(({ errorCode, status }) => errorCode ?? status))})`);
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
