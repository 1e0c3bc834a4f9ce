import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decideAdmission } from '../../src/attempts/admission.ts';
import { taskStatusOf } from '../../src/attempts/task-state.ts';
import { TASK_TYPES } from '../../src/contract/contract.ts';
import { AgentctlError } from '../../src/system/errors.ts';

const step = fc.oneof(
  {
    weight: 10,
    arbitrary: fc.record({
      kind: fc.constant('dispatch'),
      taskType: fc.constantFrom('implementation', 'implementation', 'validation', ...TASK_TYPES),
      purpose: fc.constantFrom('work', 'work', 'work', 'work', 'lead', 'recheck'),
      hasWorker: fc.constantFrom(true, true, true, false),
      maxAttempts: fc.integer({ min: 1, max: 4 }),
    }),
  },
  {
    weight: 10,
    arbitrary: fc.record({
      kind: fc.constant('end'),
      outcome: fc.constantFrom('failed', 'failed', 'failed', 'free', 'deliverable'),
    }),
  },
  { weight: 1, arbitrary: fc.record({ kind: fc.constantFrom('reopened', 'closed') }) },
);

/** Plays the steps as the ledger would: runs end in the order of their dispatch, and many may be live at once. */
function play(steps, afterEach) {
  const history = { name: 'p/t', runs: [], decisions: [] };

  for (const { kind, outcome, ...request } of steps) {
    const live = history.runs.find((run) => run.finishedAt === null);
    if (kind === 'dispatch')
      dispatch(history, request.purpose === 'lead' ? { ...request, taskType: 'implementation' } : request);
    else if (kind === 'end' && live)
      Object.assign(live, {
        finishedAt: 'now',
        deliverable: outcome === 'deliverable',
        attemptCounted: live.attemptCounted && outcome !== 'free',
      });
    else if (kind !== 'end' && !live) history.decisions.push({ kind });
    afterEach(history);
  }
}

function dispatch(history, request) {
  const stateBefore = taskStatusOf(history).state;
  try {
    const terms = decideAdmission(history, request);
    history.runs.push({
      ...request,
      ...terms,
      stateBefore,
      id: history.runs.length,
      attemptCounted: terms.mayUseAttempt,
      checkCount: 1,
      deliverable: false,
      finishedAt: null,
    });
  } catch (error) {
    expect(error).toBeInstanceOf(AgentctlError);
    expect(error.exitCode).toBe(3);
  }
}

test('no sequence of dispatches beats a cap', () => {
  const reached = new Set();

  const check = (history) => {
    const { runs, state } = taskStatusOf(history);
    const counted = runs.filter((run) => run.attemptCounted);
    // Whichever run set the cap, no configuration in this cycle allowed more than this.
    const highestCap = Math.max(0, ...runs.map((run) => run.maxAttempts));
    const cap = runs.every((run) => run.attemptCounted || run.purpose === 'recheck')
      ? (counted[0]?.maxAttempts ?? 0)
      : highestCap;
    reached.add(state);

    for (const type of TASK_TYPES) {
      const own = runs.filter((run) => run.taskType === type && run.purpose !== 'lead' && !run.inTakeover);
      const cleared =
        type === 'implementation' || type === 'testing' ? -1 : own.findLastIndex((run) => run.deliverable);
      expect(own.slice(cleared + 1).filter((run) => run.attemptCounted).length).toBeLessThanOrEqual(cap);
    }

    const afterTakeover = runs.filter((run) => run.stateBefore === 'takeover');
    expect(afterTakeover.filter((run) => run.purpose === 'work' && run.taskType === 'implementation')).toEqual([]);
    const tries = afterTakeover.filter(
      (run) => run.purpose === 'work' && ['testing', 'validation'].includes(run.taskType),
    );
    expect(tries.every((run) => run.inTakeover)).toBe(true);
    expect(tries.filter((run) => run.attemptCounted).length).toBeLessThanOrEqual(3);
    expect(counted.filter((run) => run.purpose === 'lead').length).toBeLessThanOrEqual(3);
    expect(runs.every((run) => ['open', 'takeover'].includes(run.stateBefore))).toBe(true);
  };

  fc.assert(
    fc.property(fc.array(step, { minLength: 20, maxLength: 70, size: 'max' }), (steps) => play(steps, check)),
    { seed: 3, numRuns: 300 },
  );
  expect([...reached].sort()).toEqual(['closed', 'halted', 'open', 'takeover']);
});
