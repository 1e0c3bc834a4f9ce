import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { query } from './ledger.js';
import { isFork, kill, processesOf, variableOf } from './processes.js';
import { WORKER } from './world.js';

/** Each target's share of the kills. */
const SHARES = { cli: 17, runner: 26, worker: 17, guardian: 5, undo: 7, solve: 7, phase: 7, longrun: 7, pipeline: 7 };
const KILLS_A_RUN = 1.5;
const HEAD_START = 10;

/** Deals `total` kills, and records them in the world as they land. */
export async function storm(world, total, random) {
  const quotas = quotasFor(total);
  const linger = `${world.box.signals}/linger`;
  const dealtTo = (target) => world.kills.filter((victim) => victim.target === target).length;

  while (world.kills.length < total && !world.isAbandoned) {
    await sleep(50 + random.below(300));
    const runs = stagesIn(world.box);

    // Paced by progress: by the clock, a slow machine would have every process die while it starts.
    const progress = (HEAD_START + runs.filter(({ stage }) => stage === 'sealed').length * KILLS_A_RUN) / total;
    const due = Object.keys(quotas).filter((target) => dealtTo(target) < quotas[target] * Math.min(1, progress));
    if (due.includes('worker')) world.box.signal('linger');
    else fs.rmSync(linger, { force: true });
    if (due.length === 0) continue;

    const victims = victimsIn(world, runs, random);
    for (const target of due) {
      const victim = random.pick(victims[target] ?? []);
      if (victim === undefined || !kill(world.box, victim.pid)) continue;

      world.kills.push({ ...victim, target, killedAt: new Date().toISOString() });
    }
  }
  fs.rmSync(linger, { force: true });
}

function quotasFor(total) {
  const quotas = Object.fromEntries(Object.keys(SHARES).map((target) => [target, 0]));
  const filled = (target) => quotas[target] / SHARES[target];
  for (let given = 0; given < total; given++) {
    quotas[Object.keys(quotas).reduce((one, other) => (filled(other) < filled(one) ? other : one))] += 1;
  }
  return quotas;
}

function stagesIn(box) {
  try {
    return query(box, 'SELECT stage, runnerPid FROM runs');
  } catch {
    // The first dispatch is still creating the tables.
    return [];
  }
}

function victimsIn(world, runs, random) {
  const processes = processesOf(world.box);
  const running = (script) =>
    processes.filter((found) => found.words.some((word) => word.endsWith(script)) && !isFork(found));
  const stageOf = (pid) => runs.findLast(({ runnerPid }) => runnerPid === pid)?.stage ?? 'starting';

  // Most runners are queued at any moment, so the stage is drawn first. Likewise, most guardians only wait.
  const runners = running('/runner.js').map(({ pid, words }) => ({ pid, runId: words[2], stage: stageOf(pid) }));
  const stage = random.pick([...new Set(runners.map((runner) => runner.stage))]);
  const guardians = running('/guardian.js');
  const recovering = guardians.filter(({ words }) => words[0] === process.execPath);

  const victims = {
    runner: runners.filter((runner) => runner.stage === stage),
    worker: running(WORKER).map(({ pid }) => ({ pid, runId: variableOf(pid, 'AGENTCTL_RUN_ID') })),
    guardian: recovering.length > 0 ? recovering : guardians,
  };
  for (const [pid, command] of world.commands) {
    victims[command.target] = [...(victims[command.target] ?? []), { pid, ...command }];
  }
  return { ...victims, undo: ripeUndos(world, victims.undo ?? []) };
}

/** Killed at first sight, an undo would never have begun. So for two kills in three, it must be in the ledger. */
function ripeUndos({ box, kills }, undos) {
  const mayBeEarly = kills.filter(({ target }) => target === 'undo').length % 3 === 2;
  const hasBegun = ({ args, startedAt }) =>
    query(box, 'SELECT 1 FROM undos WHERE runId = ? AND createdAt >= ?', args[1], startedAt).length > 0;

  return undos
    .map((undo) => ({ ...undo, stage: hasBegun(undo) ? 'restoring' : 'preparing' }))
    .filter(({ stage }) => stage === 'restoring' || mayBeEarly);
}
