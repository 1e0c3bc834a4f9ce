import { query } from '../ledger.js';
import { auditCounts } from './counts.js';
import { auditLeftovers } from './leftovers.js';
import { auditSeals, auditVerdicts, sealedResultOf } from './results.js';
import { auditUserWork } from './user-work.js';

/** Everything that is wrong once all commands have ended, as sentences. */
export async function audit(world) {
  const { box, projects } = world;
  const rows = query(box, 'SELECT * FROM runs ORDER BY sequence');
  const runs = rows.map((row) => ({ ...row, result: sealedResultOf(box, row) }));
  const sealed = runs.filter(({ result }) => result !== undefined);

  // Those that run no command come first, since a command recovers what it finds dead.
  return [
    ...runs
      .filter(({ status, finishedAt }) => finishedAt === null || ['QUEUED', 'RUNNING'].includes(status))
      .map(({ id, status }) => `Run ${id} still reads as ${status}`),
    ...auditLeftovers(world),
    ...projects.flatMap(auditUserWork),
    ...auditVerdicts(box, sealed),
    ...(await auditSeals(world, runs)),
    ...(await auditCounts(world, sealed)),
  ];
}
