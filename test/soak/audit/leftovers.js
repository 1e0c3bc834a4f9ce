import fs from 'node:fs';
import path from 'node:path';
import { query } from '../ledger.js';
import { processesOf } from '../processes.js';

const STRAY = /\.(tmp|lock)$/;

export function auditLeftovers({ box, projects }) {
  const workspaces = [...projects.map(({ root }) => root), path.join(box.home, 'worktrees')];
  const strays = workspaces.flatMap((root) => namesIn(root, { recursive: true })).filter((file) => STRAY.test(file));

  return [
    ...processesOf(box).map(({ pid, words }) => `A process is left: ${pid} ${words.join(' ')}`),
    ...namesIn(path.join(box.home, 'mirrors')).map((mirror) => `A mirror is left: ${mirror}`),
    ...query(box, 'SELECT tree FROM turns').map(({ tree }) => `A turn is left in the queue for ${tree}`),
    ...strays.map((file) => `A temporary file is left: ${file}`),
  ];
}

function namesIn(folder, options) {
  return fs.existsSync(folder) ? fs.readdirSync(folder, options).map((name) => path.join(folder, name)) : [];
}
