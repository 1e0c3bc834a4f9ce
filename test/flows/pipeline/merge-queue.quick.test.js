import fc from 'fast-check';
import { expect, test } from 'vitest';
import { countMergeable } from '../../../src/flows/pipeline/merge-queue/bisect.ts';
import { chooseBatch, isMergeDue, LONGEST_WAIT_MS, QUIET_MS } from '../../../src/flows/pipeline/merge-queue/due.ts';
import { NO_PROGRESS } from '../../../src/ledger/pipeline/tasks.ts';

function task(id, status, { dependsOn = [], scope = ['src'], check = id, projectId = 'p', ...progress } = {}) {
  return {
    id,
    projectId,
    status,
    dependsOn,
    updatedAt: new Date(0).toISOString(),
    spec: { folder: '', scope, checks: [{ command: check, cwd: '.' }] },
    progress: { ...NO_PROGRESS, changedFiles: [`src/${id}`], ...progress },
  };
}

const AUTO = { projectId: 'p', settings: { approval: 'auto', verify: [] }, hasBudget: true, now: 0 };
const merged = (keys) => ['m1', 'm2', 'm3'].map((id) => task(id, 'merged', keys));
const queued = (keys) => task('q', 'pending_merge', keys);
const running = task('r', 'executing');
const waitingFor = (...dependsOn) => task('w', 'blocked', { blocker: 'dependencies', dependsOn });
const usual = [...merged(), queued(), running];

test.each([
  ['more tasks are on their way', false, usual],
  ['the others wait for a decision', true, [...merged(), queued(), task('r', 'escalated'), task('s', 'paused')]],
  ['only another project is at work', true, [...merged(), queued(), task('r', 'executing', { projectId: 'other' })]],
  ['a person approves', true, usual, { settings: { approval: 'human', verify: [] } }],
  ['the budget is reached', true, usual, { hasBudget: false }],
  ['`verify` is set', true, usual, { settings: { approval: 'auto', verify: ['make'] } }],
  ['few tasks are merged', true, usual.slice(1)],
  ['all share one check', true, [...merged({ check: 'make' }), queued({ check: 'make' }), running]],
  ['a task waits for it', true, [...usual, waitingFor('q', 'm1')]],
  ['a task waits for it and for another', false, [...usual, waitingFor('q', 'r')]],
  ['a later scope names its file', true, [...usual, task('n', 'ready', { scope: ['src/q'] })]],
  ['a later scope is merely wide', false, [...usual, task('n', 'ready')]],
  ['tasks change the same file', true, [...merged(), queued({ changedFiles: ['src/m1'] }), task('n', 'ready')]],
  ['its files are unknown', true, [...merged(), queued({ changedFiles: null }), task('n', 'ready')]],
  ['it has left a batch', true, [...merged(), queued({ mergesAlone: true }), running]],
  ['the others are slow', true, usual, { now: QUIET_MS }],
  ['merges have cost much', false, [...merged({ mergeChecks: 3 }), queued(), running], { now: QUIET_MS }],
  ['it has waited long', true, [...merged({ mergeChecks: 3 }), queued(), running], { now: LONGEST_WAIT_MS }],
])('when %s, that a merge is due is %s', (_, isDue, tasks, situation = {}) => {
  expect(isMergeDue({ ...AUTO, tasks, ...situation })).toBe(isDue);
});

test('a batch is the rest of the same queue, without those that must merge alone', () => {
  const tasks = [
    queued(),
    running,
    task('alone', 'pending_merge', { mergesAlone: true }),
    task('conflict', 'pending_merge', { conflict: {} }),
    task('elsewhere', 'pending_merge', { projectId: 'other' }),
  ];
  expect(chooseBatch(task('first', 'merging'), tasks)).toEqual([queued()]);
  expect(chooseBatch(task('first', 'merging', { mergesAlone: true }), tasks)).toEqual([]);
});

test('however 20 independent tasks arrive, all are merged, with at most 60 checks', () => {
  const gaps = fc.array(fc.constantFrom(0, 1000, QUIET_MS, 2 * QUIET_MS), { minLength: 20, maxLength: 20 });
  const property = fc.property(gaps, (gapsAfter) => {
    const tasks = gapsAfter.map((_, index) => task(`t${index}`, 'ready'));
    let [now, checks] = [0, 0];

    for (const [index, gap] of gapsAfter.entries()) {
      Object.assign(tasks[index], { status: 'pending_merge', updatedAt: new Date(now).toISOString() });
      now += gap;
      if (!isMergeDue({ ...AUTO, tasks, now })) continue;

      for (const one of tasks.slice(0, index + 1)) one.status = 'merged';
      tasks[index].progress.mergeChecks = index + 1;
      checks += index + 1;
    }
    expect(tasks.filter(({ status }) => status !== 'merged')).toEqual([]);
    expect(checks).toBeLessThanOrEqual(60);
  });
  fc.assert(property, { seed: 19, numRuns: 100 });
});

test('bisection ends at a count that passed, before one that failed, and checks no count twice', async () => {
  const property = fc.asyncProperty(fc.array(fc.boolean(), { minLength: 1, maxLength: 64 }), async (outcomes) => {
    const asked = [];
    const count = await countMergeable(outcomes.length, async (size) => {
      asked.push(size);
      return outcomes[size - 1];
    });

    if (count > 0) expect([asked.includes(count), outcomes[count - 1]]).toEqual([true, true]);
    if (outcomes.at(-1)) expect(asked).toEqual([count]);
    else expect([asked.includes(count + 1), outcomes[count]]).toEqual([true, false]);
    expect(new Set(asked).size).toBe(asked.length);
    expect(asked.length).toBeLessThanOrEqual(1 + Math.ceil(Math.log2(outcomes.length)));
  });
  await fc.assert(property, { seed: 19, numRuns: 300 });
});
