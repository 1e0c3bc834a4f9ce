import { execFileSync } from 'node:child_process';
import { createHmac } from 'node:crypto';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { emit } from '../../../src/flows/pipeline/events.ts';
import { decideRetry } from '../../../src/flows/pipeline/outbox/retries.ts';
import { awaitWebhookSender, wakeWebhookSender } from '../../../src/flows/pipeline/outbox/webhook-sender.ts';
import { registerWebhook, webhookHealth } from '../../../src/flows/pipeline/outbox/webhooks.ts';
import { eventsAfter, lastEventId } from '../../../src/ledger/pipeline/events.ts';
import { findWebhook, saveWebhook } from '../../../src/ledger/pipeline/outbox.ts';
import { EVENT_TOOLS } from '../../../src/mcp/pipeline/events.ts';
import { receiver, replying } from '../../notify/support.js';
import { BIN, isAlive, until } from '../../support/sandbox.js';
import { hasCourier, planned, secondProject, walk } from './outbox-support.js';

const LIMIT_MS = 60_000;
const add = (box, url, ...flags) => box.json(['pipeline', 'webhook', 'add', url, ...flags]);
const idsAt = (server) => server.json().map(({ payload }) => payload.id);
const idsAfter = (after) => eventsAfter({ after }).map(({ id }) => id);
const health = () => webhookHealth().webhooks[0];
const hanging = () => {};

/** Those that this process woke, and that are still alive. */
function couriers() {
  return execFileSync('ps', ['-Aww', '-o', 'ppid=,pid=,args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.endsWith(`${BIN} pipeline courier`))
    .map((line) => line.trim().split(/\s+/).map(Number))
    .flatMap(([parent, pid]) => (parent === process.pid ? pid : []));
}

describe('webhooks', () => {
  test('get the events from their registration on, signed and in order, and then the courier exits', async () => {
    const { box, project, task } = await planned({ titles: ['Größe 😀'] });
    const server = await receiver();
    const { webhook_id, secret } = await add(box, server.url);
    const start = lastEventId();

    walk(task, 'executing', 'pending_review');
    await awaitWebhookSender(LIMIT_MS);

    const events = eventsAfter({ after: start });
    expect(events).toHaveLength(3);
    expect(server.json()).toEqual(
      events.map((payload) => ({
        webhook_id,
        event_type: payload.event_type,
        project_id: project.id,
        payload,
        timestamp: payload.timestamp,
      })),
    );
    for (const [index, { headers, body }] of server.requests.entries()) {
      expect(headers).toMatchObject({
        'x-webhook-id': webhook_id,
        'x-webhook-event': events[index].event_type,
        'x-webhook-delivery': `${webhook_id}-${events[index].id}`,
        'x-webhook-signature': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
      });
    }
    await until(() => couriers().length === 0);
  });

  test('are filtered by type and project, and a wider filter replays nothing', async () => {
    const { box, project } = await planned();
    const other = secondProject(box);
    const server = await receiver();
    const first = await add(box, server.url, '--type', 'plan:closed', '--project', 'Shop');

    emit('plan:closed', { projectId: project.id });
    emit('plan:closed', { projectId: other.id });
    emit('merge:ready', { projectId: project.id });
    await awaitWebhookSender(LIMIT_MS);

    expect(await add(box, `${server.url}/`)).toMatchObject({
      webhook_id: first.webhook_id,
      secret: first.secret,
      created: false,
      event_types: [],
    });
    emit('merge:ready', { projectId: other.id });
    await awaitWebhookSender(LIMIT_MS);

    expect(server.json().map(({ event_type, project_id }) => [event_type, project_id])).toEqual([
      ['plan:closed', project.id],
      ['merge:ready', other.id],
    ]);
  });

  test('repeat the same bytes after a 503 and move on after a 400', async () => {
    const { task } = await planned();
    const server = await receiver((response, _, count) => response.writeHead([503, 400][count - 1] ?? 204).end());
    registerWebhook({ url: server.url });
    const start = lastEventId();

    walk(task, 'executing');
    await awaitWebhookSender(LIMIT_MS);

    expect(idsAt(server)).toEqual([start + 1, start + 1, start + 2]);
    expect(server.requests[1]).toEqual(server.requests[0]);
    expect(health()).toMatchObject({ healthy: true, failure_count: 0, refused_events: 1, pending_events: 0 });
  });

  test('turn unhealthy at the tenth failed delivery, and recover by themselves with no event lost', async () => {
    const { box, task } = await planned();
    let status = 500;
    const flaky = await receiver((response) => response.writeHead(status).end());
    const watcher = await receiver();
    const { webhook_id } = registerWebhook({ url: flaky.url });
    registerWebhook({ url: watcher.url, types: ['system:webhook_unhealthy'], projects: ['Shop'] });
    const start = lastEventId();

    // As after nine deliveries and four tries, which take minutes.
    saveWebhook({ ...findWebhook(webhook_id), failureCount: 9, failedTries: 49 });
    walk(task, 'executing');
    wakeWebhookSender();
    await until(() => watcher.requests.length > 0);

    expect(watcher.json()).toMatchObject([{ project_id: null, payload: { webhook_id, failure_count: 10 } }]);
    const { stdout } = await box.cli(['pipeline', 'webhook', 'health']);
    expect(stdout).toMatch(/unhealthy\n.*3 events\n.*10 deliveries in a row\n.*HTTP 500/);

    status = 200;
    await until(() => findWebhook(webhook_id).cursor === lastEventId());
    expect([...new Set(idsAt(flaky))]).toEqual(idsAfter(start));
    expect(webhookHealth().webhooks.map(({ healthy }) => healthy)).toEqual([true, true]);
    expect(watcher.requests).toHaveLength(1);
  });

  test('show neither their secret nor the credentials that they send', async () => {
    const { box, task } = await planned();
    const server = await receiver((response, { url }) => response.writeHead(404).end(url));
    const url = `${server.url.replace('//', '//ann:hunter2@')}/in/Zk3Zk3Zk3Zk3Zk3Zk3?token=opensesame`;
    const env = { AGENTCTL_WEBHOOK_SECRET: 'my-own-secret' };
    const { webhook_id, secret } = await box.json(['pipeline', 'webhook', 'add', url], { env });
    expect(secret).toBe('my-own-secret');

    walk(task, 'blocked');
    await awaitWebhookSender(LIMIT_MS);
    expect(server.requests[0].headers.authorization).toBe(`Basic ${btoa('ann:hunter2')}`);

    for (const args of [['list'], ['list', '--json'], ['health', '--json'], ['remove', url]]) {
      const { stdout } = await box.cli(['pipeline', 'webhook', ...args]);
      expect(stdout).toContain(webhook_id);
      expect(stdout).not.toMatch(/my-own-secret|ann|hunter2|Zk3|opensesame/);
    }
    expect(findWebhook(webhook_id)).toBeUndefined();
  });

  test('are refused with the cause when the input is bad', async () => {
    const { box } = await planned();
    const { url } = await receiver();

    for (const [args, said] of [
      [['add', 'no address'], /not a web address/],
      [['add', url, '--type', 'review:redy'], /Did you mean review:ready/],
      [['add', url, '--project', 'Shed'], /PROJECT_NOT_FOUND/],
      [['add', url, '--secret', ''], /secret is empty/],
      [['remove', 'abc'], /WEBHOOK_NOT_FOUND/],
    ]) {
      expect(await box.cli(['pipeline', 'webhook', ...args])).toMatchObject({
        code: 2,
        stderr: expect.stringMatching(said),
      });
    }
    expect(health()).toBeUndefined();
  });
});

describe('the retry rules', () => {
  const fresh = { failedTries: 0, failureCount: 0 };

  test('wait 1, 2, 4 and 8 seconds in each of ten deliveries, and then probe with backoff', () => {
    const outcomes = [];
    for (let hook = fresh; outcomes.length < 70; outcomes.push(hook))
      hook = decideRetry(hook, { cause: 'down' }, () => 0.5);
    const seconds = outcomes.map(({ delayMs }) => delayMs / 1000);

    expect(seconds.slice(0, 9)).toEqual([1, 2, 4, 8, 8, 1, 2, 4, 8]);
    expect(outcomes.findIndex(({ failureCount }) => failureCount === 10)).toBe(49);
    expect(seconds.slice(49, 59)).toEqual([5, 10, 20, 40, 80, 160, 320, 640, 900, 900]);
    expect(outcomes.every(({ event }) => event === 'kept')).toBe(true);
  });

  test('vary a delay by 200 ms either way', () => {
    expect([0, 1].map((draw) => decideRetry(fresh, { cause: 'down' }, () => draw).delayMs)).toEqual([800, 1200]);
  });

  test('keep an event after 429 and 5xx alone', () => {
    const kept = (status) => decideRetry(fresh, { cause: 'status', status }).event === 'kept';
    expect([301, 400, 401, 408, 429, 500, 503].filter(kept)).toEqual([429, 500, 503]);
  });
});

describe('the courier', () => {
  test('starts once for many wakes, passes a hanging endpoint, and ends with its home', async () => {
    const { box, task } = await planned();
    const [dead, live] = [await receiver(hanging), await receiver()];
    registerWebhook({ url: dead.url });
    registerWebhook({ url: live.url });
    await until(() => couriers().length === 0);
    wakeWebhookSender();
    expect(couriers()).toEqual([]);

    const executing = walk(task, 'executing');
    for (let wakes = 0; wakes < 20; wakes++) wakeWebhookSender();
    const [pid, ...others] = couriers();
    expect(others).toEqual([]);

    await until(() => live.requests.length === 2 && dead.requests.length > 0);
    walk(executing, 'pending_review');
    await awaitWebhookSender(200);
    await until(() => live.requests.length === 3);
    expect(webhookHealth().webhooks.map(({ last_error }) => last_error)).toEqual([null, null]);

    fs.rmSync(box.home, { recursive: true });
    await until(() => !isAlive(pid));
    expect(dead.requests).toHaveLength(1);
    expect(fs.existsSync(box.home)).toBe(false);
  });

  test('killed mid-delivery, is followed by one that repeats only that event, under the same id', async () => {
    const { task } = await planned();
    const server = await receiver((response, _, count) => count !== 2 && response.end());
    registerWebhook({ url: server.url });
    const start = lastEventId();

    walk(task, 'executing', 'pending_review');
    wakeWebhookSender();
    await until(() => server.requests.length === 2);
    process.kill(couriers()[0], 'SIGKILL');
    await awaitWebhookSender(LIMIT_MS);

    expect(idsAt(server)).toEqual([1, 2, 2, 3].map((offset) => start + offset));
    expect(server.requests[2]).toEqual(server.requests[1]);
  });

  test('leaves a long backoff to a later wake, and registering again ends it', async () => {
    const { task } = await planned();
    const server = await receiver(replying(500));
    const { webhook_id } = registerWebhook({ url: server.url });
    saveWebhook({ ...findWebhook(webhook_id), failureCount: 14 });

    walk(task, 'executing');
    wakeWebhookSender();
    await until(() => findWebhook(webhook_id).failureCount === 15 && !hasCourier());
    expect(health()).toMatchObject({ healthy: false, pending_events: 2 });

    expect(registerWebhook({ url: server.url }).healthy).toBe(true);
    await until(() => server.requests.length > 1);
    expect(server.requests[1]).toEqual(server.requests[0]);
  });
});

describe('events', () => {
  test("come in pages, for this project unless all are asked for, with a title beside each task's id", async () => {
    const { box, task } = await planned();
    emit('plan:closed', { projectId: secondProject(box).id });
    const events = (...flags) => box.json(['pipeline', 'events', ...flags]);

    expect(await events('--limit', '1')).toMatchObject({
      events: [{ event_type: 'task:created' }],
      next_cursor: 1,
      has_more: true,
    });
    expect(await events('--cursor', '1', '--limit', '1')).toMatchObject({ events: [{ id: 2 }], has_more: false });
    expect(await events('--all-projects', '--type', 'plan:closed')).toMatchObject({
      events: [{ project_title: 'Other' }],
    });
    expect((await box.cli(['pipeline', 'events'])).stdout).toContain(
      `task:status_changed  task-${task.id} (Fix the sum)  backlog -> ready\n`,
    );
  });

  test('are followed one to a line until Ctrl-C', async () => {
    const { box, task } = await planned();
    const { child, output, ended } = box.start(['pipeline', 'events', '--follow', '--json']);
    await until(() => output.stdout.includes('task:created'));

    walk(task, 'executing');
    await until(() => output.stdout.includes('task:execution_started'));
    child.kill('SIGINT');

    const { code, stdout } = await ended;
    expect(code).toBe(0);
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toEqual(eventsAfter({}));
  });

  test('and webhooks are the same through the MCP tools', async () => {
    const { box, project } = await planned();
    const { url } = await receiver();
    const call = async (name, values = {}) => {
      const { input, output, call: run } = EVENT_TOOLS.find((tool) => tool.name === `v1_${name}`);
      return output.parse(await run(input.parse(values)));
    };

    const { webhook_id, secret } = await call('register_webhook', { url, project_ids: [project.id] });
    expect(secret).toMatch(/^[0-9a-f]{64}$/);
    expect(await box.json(['pipeline', 'webhook', 'list'])).toEqual({ ...(await call('list_webhooks')), exit: 0 });
    expect(await box.json(['pipeline', 'events'])).toEqual({
      ...(await call('get_recent_events', { project_id: project.id })),
      exit: 0,
    });
    expect(await call('get_webhook_health')).toMatchObject({ webhooks: [{ webhook_id, healthy: true }] });

    await call('unregister_webhook', { webhook_id });
    expect(await call('list_webhooks')).toEqual({ webhooks: [] });
  });
});
