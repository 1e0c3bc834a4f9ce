// Measures whole processes, and prints a Markdown table. Name cases to run only those. Linux only: it reads /proc.
import os from 'node:os';
import * as checks from './cases/checks.mjs';
import * as resources from './cases/resources.mjs';
import * as scale from './cases/scale.mjs';
import * as startUp from './cases/start-up.mjs';
import * as worktrees from './cases/worktrees.mjs';
import { installPeers } from './support/peers.mjs';

const CASES = { version: startUp.version, ...startUp, ...scale, ...resources, ...worktrees, ...checks };

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CASES);
const unknown = names.find((name) => !Object.hasOwn(CASES, name));
if (unknown !== undefined) {
  console.error(`There is no case "${unknown}". They are: ${Object.keys(CASES).join(', ')}.`);
  process.exit(2);
}
installPeers();

const load = os.loadavg()[0].toFixed(1);
console.log(`Node ${process.version}, ${os.availableParallelism()} cores of ${os.cpus()[0].model}, load ${load}\n`);
console.log('| Work | Figure | Target | Holds |\n|---|---|---|---|');

for (const name of names) {
  for (const { work, figure, target = '', holds } of await CASES[name]())
    console.log(`| ${work} | ${figure} | ${target} | ${holds === undefined ? '' : holds ? 'Yes' : '**No**'} |`);
}
