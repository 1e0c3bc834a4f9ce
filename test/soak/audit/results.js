import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { query } from '../ledger.js';

/** All that kills and the soak's own bad work can explain. A worker killed amid a write leaves the notebook invalid. */
const EXPLICABLE = [undefined, 'INTERRUPTED', 'WORKER_CRASHED', 'CHECK_FAILED', 'STATE_INVALID'];

const homeCopyOf = (box, run, file) => path.join(box.home, 'runs', run.id, 'sealed', path.basename(file));
const readIfPresent = (file) => (fs.existsSync(file) ? fs.readFileSync(file) : undefined);

export function sealedResultOf(box, run) {
  const bytes = readIfPresent(homeCopyOf(box, run, run.contractPath.replace('.pending.md', '.result.json')));
  return bytes && JSON.parse(bytes);
}

/** Hashes both copies of every sealed file, and then asks `verify-hash` too. */
export async function auditSeals(world, runs) {
  const { box } = world;
  const artifacts = query(box, 'SELECT * FROM artifacts');
  const problems = runs.filter((run) => run.result === undefined).map(({ id }) => `Run ${id} has no sealed result`);

  for (const { runId, path: file, hash } of artifacts) {
    const run = runs.find(({ id }) => id === runId);
    for (const copy of [homeCopyOf(box, run, file), ...(run.sealedIn === 'home' ? [] : [file])]) {
      const bytes = readIfPresent(copy);
      if (!bytes || createHash('sha256').update(bytes).digest('hex') !== hash) problems.push(`Wrong hash: ${copy}`);
    }
  }

  for (const project of world.projects) {
    const { code, stderr } = await box.start(['verify-hash'], { cwd: project.root }).ended;
    if (code !== 0) problems.push(`verify-hash fails in ${project.name}: ${stderr}`);
  }
  return problems;
}

/** Holds each verdict against what its worker noted of itself, outside the workspace. */
export function auditVerdicts(box, runs) {
  return runs.flatMap(({ id, worker, status, result }) => {
    const notes = String(readIfPresent(path.join(box.signals, id)) ?? '').split('\n');
    const { code, message } = result.workerError ?? {};

    return [
      status !== result.status && `Run ${id} is ${status} in the ledger and ${result.status} in its result`,
      notes.filter((note) => note === 'started').length > 1 && `Run ${id} started its worker twice`,
      result.deliverable && worker !== 'none' && !notes.includes('good') && `Run ${id} calls bad work good`,
      code === 'CHECK_FAILED' && notes.includes('good') && `Run ${id} calls good work bad: ${message}`,
      !EXPLICABLE.includes(code) && `Run ${id} ended as no kill explains: ${code}, ${message}`,
    ].filter(Boolean);
  });
}
