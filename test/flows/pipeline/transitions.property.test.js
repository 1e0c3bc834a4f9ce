import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { recordAction } from '../../../src/flows/pipeline/actions/intervene.ts';
import { ACTION_NAMES, allowedActions } from '../../../src/flows/pipeline/actions/rules.ts';
import { advanceTasks, capacityOf } from '../../../src/flows/pipeline/advance.ts';
import { move } from '../../../src/flows/pipeline/move.ts';
import { newPlan, schedule } from '../../../src/flows/pipeline/plans/schedule.ts';
import { specFrom } from '../../../src/flows/pipeline/plans/spec.ts';
import { configOf, registerProject } from '../../../src/flows/pipeline/projects.ts';
import { kindOf, STATES } from '../../../src/flows/pipeline/states.ts';
import { transaction } from '../../../src/ledger/database.ts';
import { eventsAfter, lastEventId } from '../../../src/ledger/pipeline/events.ts';
import { updatePlan } from '../../../src/ledger/pipeline/plans.ts';
import { getPlanTask, STATUSES, tasksOfPlan } from '../../../src/ledger/pipeline/tasks.ts';
import { AgentctlError } from '../../../src/system/errors.ts';
import { journeysIn } from '../../support/pipeline.js';
import { sandbox } from '../../support/sandbox.js';

const step = fc.record({
  kind: fc.constantFrom('act', 'act sensibly', 'schedule', 'schedule', 'finish', 'finish', 'finish', 'jump'),
  task: fc.nat(2),
  choice: fc.nat(999),
  via: fc.constantFrom('cli', 'mcp'),
  isStale: fc.boolean(),
});

test('no sequence of operations makes an illegal transition, or one without its event', async () => {
  const box = sandbox({ config: { pipeline: { concurrency: 2, approval: 'human' } } });
  for (const name of ['AGENTCTL_HOME', 'HOME']) vi.stubEnv(name, box.env[name]);
  vi.stubEnv('XDG_CONFIG_HOME', '');
  const project = registerProject(box.repo);
  const config = configOf(project);
  const visited = new Set();

  function perform({ kind, choice, via, isStale }, task, earlier) {
    const pick = (items) => items[choice % items.length];
    const actor = { by: 'test', via, reason: 'Because.' };

    if (kind === 'schedule') return advanceTasks(project.id, config);
    if (kind === 'finish' && kindOf(task) === 'active') {
      const to = pick(STATES[task.status].to);
      return move(task, to, { blocker: to === 'blocked' ? 'question' : null });
    }
    if (kind === 'jump' && kindOf(task) === 'active') {
      const to = pick(STATUSES);
      const isLegal = [...STATES[task.status].to, 'paused', 'stopped', 'cancelled'].includes(to);
      if (!isLegal) expect(() => move(task, to)).toThrow('cannot go');
    }
    if (!kind.startsWith('act')) return;

    const sensible = allowedActions(task).filter((action) => action !== 'cancel');
    const action = pick(kind === 'act' || sensible.length === 0 ? ACTION_NAMES : sensible);
    try {
      recordAction(isStale && kind === 'act' ? earlier : task, { action }, actor);
      expect(allowedActions(task)).toContain(action);
      expect(via === 'mcp' && ['approve', 'skip-qa'].includes(action)).toBe(false);
    } catch (error) {
      if (!(error instanceof AgentctlError)) throw error;
      expect(getPlanTask(task.id)).toEqual(task);
    }
  }

  const property = fc.asyncProperty(fc.array(step, { minLength: 60, maxLength: 150, size: 'max' }), async (steps) => {
    const after = lastEventId();
    const plan = newPlan({ projectId: project.id, title: 'Plan', origin: 'contracts' });
    const wanted = ['a', 'b', 'c'].map((title) => ({
      projectId: project.id,
      taskId: title,
      title,
      dependsOn: title === 'c' ? ['a'] : [],
      spec: specFrom(plan, { title, steps: [], criteria: [], scope: [], checks: [] }),
    }));
    let { tasks: earlier } = await schedule(plan, wanted);

    for (const next of steps) {
      const tasks = tasksOfPlan(plan.id);
      const { used } = capacityOf(project.id, config);
      perform(next, tasks[next.task], earlier[next.task]);
      earlier = tasks;

      if (next.kind === 'schedule') expect(capacityOf(project.id, config).used).toBeLessThanOrEqual(Math.max(used, 2));
      const [a, , c] = tasksOfPlan(plan.id);
      if (kindOf(c) === 'active') expect(a.status).toBe('merged');
    }

    const journeys = journeysIn(eventsAfter({ after }));
    for (const { title, status } of tasksOfPlan(plan.id)) expect(journeys[title].at(-1)).toBe(status);
    for (const status of Object.values(journeys).flat()) visited.add(status);
    transaction(() => updatePlan(plan.id, { state: 'closed' }));
  });

  await fc.assert(property, { seed: 20_240_607, numRuns: 60 });
  expect(STATUSES.filter((status) => !visited.has(status))).toEqual([]);
});
