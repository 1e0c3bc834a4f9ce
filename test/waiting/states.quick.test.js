import { expect, test } from 'vitest';
import { LONGRUN_WAYS, PHASE_WAYS, PLAN_WAYS } from '../../src/flows/overview/ways-on.ts';
import { allowedActions } from '../../src/flows/pipeline/actions/rules.ts';
import { kindOf } from '../../src/flows/pipeline/states.ts';
import { attentionKindOf } from '../../src/flows/pipeline/views/attention.ts';
import { raisedBudget } from '../../src/flows/runtime/budget.ts';
import { BLOCKERS, NO_PROGRESS, STATUSES } from '../../src/ledger/pipeline/tasks.ts';
import { forAnyFolder } from '../../src/system/any-folder.ts';
import { BUTTONS } from './states.js';

/** The states of a task that ask nobody for anything, and what shows it if the plan stands still in one. */
const SHOWN_AS = {
  backlog: 'scheduler',
  ready: 'capacity',
  'blocked-dependencies': 'stranded',
  cancelled: 'partial',
  merged: 'landing-refused',
};

test.each([
  ['plan', PLAN_WAYS, { ...BUTTONS.plan, ...BUTTONS.draft }],
  ['phase', PHASE_WAYS, BUTTONS.phase],
  ['long run', LONGRUN_WAYS, BUTTONS.longrun],
])('every state in which a %s waits is walked, and can be given up', (_, ways, walked) => {
  expect(Object.keys(walked).sort()).toEqual(Object.keys(ways).sort());
  for (const actions of Object.values(ways)) expect(actions.at(-1)).toMatch(/^(close|dismiss)$/);
});

test("every state of a task is left by the scheduler, or is walked, or is shown as its plan's", () => {
  const tasks = STATUSES.flatMap((status) =>
    (status === 'blocked' ? BLOCKERS : [null]).map((blocker) => ({ status, progress: { ...NO_PROGRESS, blocker } })),
  );

  for (const task of tasks.filter((one) => !['active', 'transient'].includes(kindOf(one)))) {
    const state = [task.status, task.progress.blocker].filter(Boolean).join('-');
    if (attentionKindOf(task) === undefined)
      expect({ ...BUTTONS.task, ...BUTTONS.plan }, state).toHaveProperty([SHOWN_AS[state]]);
    else expect(allowedActions(task), state).toContain(BUTTONS.task[state]);
  }
});

test.each([
  ['next', 'agentctl pipeline run', "agentctl -C '/my repo' pipeline run"],
  [
    'next',
    'git push origin a, or agentctl pipeline land b',
    "git -C /tree push origin a, or agentctl -C '/my repo' pipeline land b",
  ],
  [
    'next',
    'agentctl phase skip a && agentctl phase run a',
    "agentctl -C '/my repo' phase skip a && agentctl -C '/my repo' phase run a",
  ],
  [
    'next',
    'git -C /w pull, commit, then agentctl pipeline resolve a',
    "git -C /w pull, commit, then agentctl -C '/my repo' pipeline resolve a",
  ],
  [
    'reason',
    'Finish it with `git commit`. Then: agentctl phase run a',
    "Finish it with `git -C /tree commit`. Then: agentctl -C '/my repo' phase run a",
  ],
  ['next', 'agentctl longrun run --project /x'],
  ['next', 'agentctl recheck 0123456789ab'],
  ['next', 'agentctl -C /x notify'],
  ['reason', 'GIT_FAILED: git commit failed, and agentctl cannot go on.'],
  ['reason', 'Nothing has changed: `git merge` exited with 1.'],
  ['title', 'agentctl pipeline run'],
])('a command in a %s is made to work in any folder: %s', (field, text, expected = text) => {
  expect(forAnyFolder({ [field]: text }, { root: '/my repo', workTree: '/tree' })).toEqual({ [field]: expected });
});

test('a budget is raised only where it has been reached, by as much again', () => {
  const spending = { tokenUsage: { costUsd: 1.234, total: 500 } };
  expect(raisedBudget(spending, { maxCost: 1, maxTokens: 600 })).toEqual({ maxCost: 2.24, maxTokens: 600 });
  expect(raisedBudget(spending, { maxTokens: 100 })).toEqual({ maxTokens: 600 });
});
