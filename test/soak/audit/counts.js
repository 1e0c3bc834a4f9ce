import path from 'node:path';
import { isByLead } from '../ledger.js';

/** The rule for attempts, written out again for the endings that a soak has, so that the product is not its own judge. */
const usesAttempt = ({ workerError, workerType }) => workerType !== 'none' && workerError?.code !== 'INTERRUPTED';
const clearsCount = ({ deliverable, taskType }) => deliverable && ['research', 'review'].includes(taskType);

const nameOf = ({ root, phaseId, taskId }) => `${path.basename(root)}/${phaseId}/${taskId}`;

/** Recounts every task's attempts from its sealed results, and compares each result, the ledger and `task list`. */
export async function auditCounts(world, runs) {
  const problems = [];
  const lastByTask = new Map();
  const countsByCycle = new Map();

  for (const run of runs) {
    const { id, taskRef, attemptCounted, result } = run;
    const cycle = `${taskRef}/${result.cycle}`;
    const counts = countsByCycle.get(cycle) ?? { implementation: 0, research: 0, review: 0 };
    const uses = usesAttempt(result);
    const number = counts[result.taskType] + 1;

    if (isByLead(run) && result.cycle !== 1) {
      problems.push(`Run ${id} is in cycle ${result.cycle}, though nobody reopened its task`);
    }
    if (result.attemptCounted !== uses || Boolean(attemptCounted) !== uses) {
      problems.push(`Run ${id} is miscounted: it should use ${uses ? 'an' : 'no'} attempt`);
    }
    if (uses && result.attempt !== number) problems.push(`Run ${id} is attempt ${number}, not ${result.attempt}`);

    if (clearsCount(result)) counts[result.taskType] = 0;
    else if (uses) counts[result.taskType] = number;
    countsByCycle.set(cycle, counts);
    lastByTask.set(nameOf(run), { run, counts });
  }

  const listed = await listTasks(world);
  return [...problems, ...[...lastByTask].flatMap(([name, last]) => auditListing(name, listed.get(name), last))];
}

async function listTasks(world) {
  const listed = new Map();
  for (const project of world.projects) {
    const { tasks = [] } = await world.command(project, ['task', 'list']);
    for (const task of tasks) listed.set(nameOf({ root: project.root, ...task }), task);
  }
  return listed;
}

function auditListing(name, shown, { run, counts }) {
  if (shown === undefined) return [`${name} is missing from \`task list\``];

  const lastRunId = shown.lastRun?.runId;
  // A flow may have opened a cycle in which nothing has run yet.
  const expected = (type) => (shown.cycle > run.result.cycle ? 0 : counts[type]);
  return [
    lastRunId !== run.id && `${name} shows ${lastRunId ?? 'none'} as its last run, not ${run.id}`,
    isByLead(run) && shown.cycle !== 1 && `${name} shows cycle ${shown.cycle}, though nobody reopened it`,
    ...Object.keys(counts)
      .filter((type) => shown.counts[type] !== expected(type))
      .map((type) => `${name} shows ${shown.counts[type]} ${type} attempts, not ${expected(type)}`),
  ].filter(Boolean);
}
