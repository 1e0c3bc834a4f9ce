import { runsIn } from '../ledger.js';
import { peaksOf } from '../peaks.js';
import { auditCounts } from './counts.js';
import { auditDeliveries } from './deliveries.js';
import { auditLeftovers } from './leftovers.js';
import { auditSeals, sealedResultOf } from './seals.js';
import { auditUserWork } from './user-work.js';
import { auditVerdicts } from './verdicts.js';

/** Everything that is wrong once all commands have ended, as sentences. */
export async function audit(world, leastLive = 0) {
  const { box, projects } = world;
  const runs = runsIn(box).map((row) => ({ ...row, result: sealedResultOf(box, row) }));
  const sealed = runs.filter(({ result }) => result !== undefined);
  const { dispatches } = peaksOf(runs);

  // Those that run no command come first, since a command recovers what it finds dead.
  return [
    ...(dispatches < leastLive ? [`The peak of live dispatches is ${dispatches}, short of ${leastLive}`] : []),
    ...runs
      .filter(({ status, finishedAt }) => finishedAt === null || ['QUEUED', 'RUNNING'].includes(status))
      .map(({ id, status }) => `Run ${id} still reads as ${status}`),
    ...auditLeftovers(world),
    ...projects.flatMap(auditUserWork),
    ...auditDeliveries(world, sealed),
    ...auditVerdicts(world, sealed),
    ...(await auditSeals(world, runs)),
    ...(await auditCounts(world, sealed)),
  ];
}
