import { expect, test } from 'vitest';
import { parsePlannerReport } from '../../../src/flows/pipeline/ideation/answers.ts';
import { proposalProblems, proposalsFrom } from '../../../src/flows/pipeline/ideation/proposals.ts';

const PROJECTS = [{ id: 'home', name: 'api' }];
const TASK = { id: 'a', title: 'A', criteria: ['Works'], checks: ['grep "]}" x'], dependencies: ['b'] };
const json = (value) => JSON.stringify(value, null, 2);
const proposalsIn = (tasks) => proposalsFrom(parsePlannerReport(json(tasks)), 'home', PROJECTS);

test.each([
  json({ tasks: [TASK] }),
  json([TASK]),
  json({ plan: { tasks: [TASK] } }),
  `See [1] and {this}.\n\`\`\`json\n${json({ proposals: [TASK] })}\n\`\`\`\nThe config is {"a": 1}.`,
  json([
    { task_id: 'a', title: 'A', acceptance_criteria: 'Works', verify: TASK.checks[0], depends_on: 'b', project: null },
  ]),
  json([
    { taskId: 'a', title: 'A', acceptanceCriteria: ['Works'], checks: [{ command: TASK.checks[0] }], dependsOn: ['b'] },
  ]),
])('a plan is read however it is spelt: %#', (report) => {
  expect(parsePlannerReport(report).tasks).toEqual([{ ...TASK, description: '', scope: [], steps: [] }]);
});

test.each([
  ['I would do two things.', 'no JSON'],
  [json({ tasks: [TASK, TASK] }).slice(0, -30), 'not valid'],
  [json({ tasks: [] }), 'at least one task'],
  [json([{ id: 'a' }]), 'tasks[0].title'],
  [json([{ ...TASK, checks: [{ command: 'make', cwd: 'web' }] }]), 'tasks[0].checks[0]'],
])('what cannot be read whole is a fault: %#', (report, fault) => {
  expect(parsePlannerReport(report).faults).toEqual([expect.stringContaining(fault)]);
});

test('ids are made fit for a task, and dependencies follow them', () => {
  const proposals = proposalsIn([
    { id: 1, title: 'One' },
    { id: 'db.setup', title: 'Two', dependencies: [1] },
    { title: 'The third', dependencies: ['db.setup', 'One'] },
  ]);
  expect(proposals.map(({ taskId, dependsOn }) => [taskId, dependsOn])).toEqual([
    ['1', []],
    ['db-setup', ['1']],
    ['the-third', ['db-setup', '1']],
  ]);
});

test('a repeated id and an unknown project are faults', () => {
  const task = { title: 'A', checks: 'make' };
  expect(proposalProblems(proposalsIn([task, { ...task, project: 'web' }]), PROJECTS)).toEqual([
    expect.stringContaining('another task has this id'),
    expect.stringContaining('home (api)'),
  ]);
});
