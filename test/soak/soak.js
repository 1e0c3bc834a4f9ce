// Kills agentctl's processes at random among many dispatches and flows, and then audits what is left.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Sandbox } from '../support/sandbox.js';
import { audit } from './audit/audit.js';
import { dispatchLane } from './dispatches.js';
import { printFigures } from './figures.js';
import { FLOWS, flowLane } from './flows.js';
import { storm } from './killer.js';
import { readOptions } from './options.js';
import { kill, processesOf } from './processes.js';
import { randomStream } from './random.js';
import { undoLane } from './undos.js';
import { World } from './world.js';

const REPOSITORIES = 6;
const DISPATCHES = 30;
const UNDOERS = 4;
const EXIT_ALLOWANCE_MS = 15_000;

const { kills, seed, minutes, lanesAFlow, leastLive } = readOptions();
const box = new Sandbox();
const world = new World(box);
const flowsEnded = {};
console.log(`Soak: ${kills} kills, seed ${seed}, at most ${minutes} minutes`);

for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => abandon(`Stopped by ${signal}`));
setTimeout(() => abandon(`Not finished after ${minutes} minutes`), minutes * 60_000).unref();

try {
  await play();
  await letProcessesExit();
  if (!world.isAbandoned) world.problems.push(...(await audit(world, leastLive)));
} finally {
  await killAll();
}
report();

async function play() {
  const projects = Array.from({ length: REPOSITORIES }, () => world.addProject('lead'));
  const dispatches = Array.from({ length: DISPATCHES }, (_, lane) =>
    dispatchLane(world, projects[lane % REPOSITORIES], lane, randomStream(seed, `dispatch ${lane}`)),
  );
  const undos = Array.from({ length: UNDOERS }, (_, lane) => undoLane(world, randomStream(seed, `undo ${lane}`)));
  const flows = Object.keys(FLOWS).flatMap((name) =>
    Array.from({ length: lanesAFlow }, async (_, lane) => {
      const ended = await flowLane(world, name, randomStream(seed, `${name} ${lane}`));
      flowsEnded[name] = (flowsEnded[name] ?? 0) + ended;
    }),
  );
  const killer = storm(world, kills, randomStream(seed, 'killer')).finally(() => {
    world.isStormy = false;
  });

  const lanes = [killer, ...dispatches, ...undos, ...flows];
  await Promise.all(lanes.map((lane) => lane.catch((error) => abandon(error.message))));
}

/** A runner is still tidying up when its result is read. */
async function letProcessesExit() {
  const deadline = Date.now() + EXIT_ALLOWANCE_MS;
  while (processesOf(box).length > 0 && Date.now() < deadline) await sleep(100);
}

async function abandon(reason) {
  if (world.isAbandoned) return;

  world.isAbandoned = true;
  const running = [...world.commands].map(([pid, { target }]) => `${target} ${pid}`);
  world.problems.push(`${reason}. Still running: ${running.join(', ')}`);
  await killAll();
}

/** A runner that is killed sets its guardian off, so once is not enough. */
async function killAll() {
  while (processesOf(box).filter(({ pid }) => kill(box, pid)).length > 0) await sleep(50);
}

function report() {
  printFigures(world, flowsEnded);
  for (const problem of world.problems) console.log(`PROBLEM: ${problem}`);
  console.log(
    `${world.problems.length === 0 ? 'Passed' : 'Failed'} in ${Math.round(process.uptime())} s, seed ${seed}`,
  );

  if (world.problems.length === 0) return fs.rmSync(box.root, { recursive: true, force: true });
  console.log(`The home and the projects are kept in ${box.root}`);
  process.exitCode = 1;
}
