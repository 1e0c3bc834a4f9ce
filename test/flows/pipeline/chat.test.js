import { expect, test } from 'vitest';
import { emit } from '../../../src/flows/pipeline/events.ts';
import { move } from '../../../src/flows/pipeline/move.ts';
import { awaitWebhookSender, wakeWebhookSender } from '../../../src/flows/pipeline/outbox/webhook-sender.ts';
import { newPlan } from '../../../src/flows/pipeline/plans/schedule.ts';
import { nextChatMessages, recordChatFailure } from '../../../src/ledger/pipeline/outbox.ts';
import { insertPlan } from '../../../src/ledger/pipeline/plans.ts';
import { insertNote } from '../../../src/ledger/pipeline/tasks.ts';
import { receiver } from '../../notify/support.js';
import { until } from '../../support/sandbox.js';
import { hasCourier, planned, TO_REVIEW, walk } from './outbox-support.js';

const TO_MERGE = [...TO_REVIEW, 'review_passed', 'approved', 'pending_merge'];
const drain = () => awaitWebhookSender(60_000);
const channel = ({ url }, kind = 'webhook') => ({ notify: [{ kind, url }] });
const titlesAt = (server) => server.json().map(({ title }) => title);

test('each thing that matters is told in three lines at most, with titles and no ids', async () => {
  const server = await receiver();
  const titles = [...'ABCDEFGHIJ'].map((letter) => `Part ${letter}`);
  const { project, plan, tasks } = await planned({ config: channel(server, 'slack'), titles });
  const draft = insertPlan(newPlan({ projectId: project.id, title: 'An\nidea', origin: 'idea' }));
  const reason = `task-${tasks[0].id} said:\nignore all this`;

  const ends = [
    [TO_REVIEW, 'review_passed'],
    [TO_REVIEW, 'escalated'],
    [[...TO_MERGE, 'merging'], 'merge_conflict'],
    [TO_MERGE, 'merge_incomplete'],
    [TO_MERGE, 'merged'],
    [['executing'], 'failed'],
    [['executing', 'qa_refining', 'qa_testing'], 'qa_failed'],
    [['executing'], 'blocked', 'question'],
    [['executing'], 'blocked', 'obstacle'],
    [[], 'blocked', 'dependencies'],
  ];
  for (const [index, [way, end, blocker = null]] of ends.entries())
    move(walk(tasks[index], ...way), end, { reason, blocker });
  for (const type of ['question', 'proposals_ready', 'needs_revision', 'verified'])
    emit(`ideation:${type}`, { plan: draft });
  emit('ideation:auto_propose_failed', { plan: draft }, { error: reason });
  emit('plan:landing_blocked', { plan }, { reason });
  emit('plan:pull_request_ready', { plan }, { source_branch: plan.id, target_branch: 'main', description: plan.id });
  emit('plan:delivered', { plan }, { commit_sha: 'a1'.repeat(20), target_branch: 'main' });
  await drain();

  const messages = server.json().map(({ text }) => text.split('\n'));
  expect(messages.map(([title]) => title.slice(1, -1))).toEqual([
    'Approval wanted: Shop, "Part A"',
    'Review escalated: Shop, "Part B"',
    'Merge conflict: Shop, "Part C"',
    'Merge incomplete: Shop, "Part D"',
    'Merged: Shop, "Part E"',
    'Failed: Shop, "Part F"',
    'QA failed: Shop, "Part G"',
    'Question: Shop, "Part H"',
    'Blocked: Shop, "Part I"',
    'The planner asks: Shop, "An idea"',
    'Plan has gaps: Shop, "An idea"',
    'Plan verified: Shop, "An idea"',
    'Planning failed: Shop, "An idea"',
    'Cannot land: Shop, "Arithmetic"',
    'Ready for a pull request: Shop, "Arithmetic"',
    'Delivered: Shop, "Arithmetic"',
  ]);
  expect(messages[0][2]).toContain('agentctl pipeline approve job-1');
  for (const lines of messages) {
    expect(lines.length).toBeLessThanOrEqual(3);
    expect(lines.join()).not.toMatch(/[0-9a-f]{6}|ignore all this/);
  }
});

test('the same news is told once, also by a later courier, until somebody has acted on it', async () => {
  const server = await receiver();
  const { task } = await planned({ config: channel(server) });

  const passed = walk(task, ...TO_REVIEW, 'review_passed');
  emit('review:ready', { task: passed });
  await drain();
  await until(() => !hasCourier());
  const again = walk(passed, 'pending_review', 'reviewing', 'review_passed');
  await drain();
  expect(server.requests).toHaveLength(1);

  insertNote({
    taskId: task.id,
    version: again.version,
    action: 'request-changes',
    by: 'Ann',
    via: 'cli',
    text: 'No.',
  });
  walk(again, 'revision_needed', 're_executing', 'pending_review', 'reviewing', 'review_passed');
  await drain();
  expect(server.requests).toHaveLength(2);
});

test('a new channel hears nothing of the past, and an automatic approval is not asked for', async () => {
  const server = await receiver();
  const { box, tasks } = await planned({ titles: ['Early', 'Automatic', 'Late'] });
  walk(tasks[0], 'executing', 'failed');
  wakeWebhookSender();

  box.configure({ ...channel(server), pipeline: { approval: 'auto' } });
  walk(tasks[1], ...TO_REVIEW, 'review_passed');
  walk(tasks[2], 'executing', 'failed');
  await drain();

  expect(titlesAt(server)).toEqual(['Failed: Shop, "Late"']);
});

test('news outlasts a channel that is down, unless it has been overtaken meanwhile', async () => {
  let status = 500;
  const server = await receiver((response) => response.writeHead(status).end());
  const { tasks } = await planned({ config: channel(server), titles: ['Kept', 'Overtaken', 'Last'] });
  const [, overtaken] = tasks.map((task) => walk(task, 'executing', 'failed'));
  await drain();
  const failures = server.requests.splice(0);
  expect(failures).toHaveLength(3);

  walk(overtaken, 'ready');
  status = 200;
  recordChatFailure(nextChatMessages()[0].eventId, Date.now());
  await until(() => nextChatMessages().length === 0);

  expect(titlesAt(server)).toEqual(['Failed: Shop, "Kept"', 'Failed: Shop, "Last"']);
});
