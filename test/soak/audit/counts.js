/** The rule for attempts, written out again for the endings that a soak has, so that the product is not its own judge. */
const usesAttempt = ({ workerError, workerType }) => workerType !== 'none' && workerError?.code !== 'INTERRUPTED';
const clearsCount = ({ deliverable, taskType }) => deliverable && ['research', 'review'].includes(taskType);

/** Recounts every task's attempts from its sealed results, and compares each result, the ledger and `task list`. */
export async function auditCounts(world, runs) {
  const problems = [];
  const countsByRun = new Map();
  const countsByCycle = new Map();

  for (const { id, taskRef, attemptCounted, result } of runs) {
    const cycle = `${taskRef}/${result.cycle}`;
    const counts = countsByCycle.get(cycle) ?? { implementation: 0, research: 0, review: 0 };
    const uses = usesAttempt(result);
    const number = counts[result.taskType] + 1;

    if (result.attemptCounted !== uses || Boolean(attemptCounted) !== uses) {
      problems.push(`Run ${id} is miscounted: it should use ${uses ? 'an' : 'no'} attempt`);
    }
    if (uses && result.attempt !== number) problems.push(`Run ${id} is attempt ${number}, not ${result.attempt}`);

    if (clearsCount(result)) counts[result.taskType] = 0;
    else if (uses) counts[result.taskType] = number;
    countsByCycle.set(cycle, counts);
    countsByRun.set(id, { counts, cycle: result.cycle });
  }

  for (const project of world.projects) {
    const { tasks } = await world.command(project, ['task', 'list']);
    for (const { taskId, cycle, counts: shown, lastRun } of tasks) {
      const last = countsByRun.get(lastRun?.runId);
      for (const [type, count] of Object.entries(last?.counts ?? {})) {
        const expected = cycle === last.cycle ? count : 0;
        if (shown[type] !== expected) {
          problems.push(`${project.name}/${taskId} shows ${shown[type]} ${type} attempts, not ${expected}`);
        }
      }
    }
  }
  return problems;
}
