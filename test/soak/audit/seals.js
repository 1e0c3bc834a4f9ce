import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { query } from '../ledger.js';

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
