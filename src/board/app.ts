import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { streamSSE } from 'hono/streaming';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { readInbox } from '../flows/overview/inbox.ts';
import { plansOfEveryProject } from '../flows/overview/plans.ts';
import { readLog } from '../runs/log-and-diff.ts';
import { type AgentctlError, EXIT, toAgentctlError, usageError } from '../system/errors.ts';
import { dailyUsage } from '../tasks/usage.ts';
import { type BoardAccess, requireAccess, securityHeaders } from './access.ts';
import { onlyOnce, performAction } from './actions.ts';
import type { Assets } from './assets.ts';
import { streamEvents } from './events.ts';
import { planTaskWithId, runWithId, taskWithRef } from './find.ts';
import { goalProjects, goalSetup, startGoalFromBoard } from './goals.ts';
import { actionRequest, costQuery, goalRequest, parse, parseJson, projectQuery, runsQuery } from './input.ts';
import { raceView, taskView } from './task-view.ts';
import { planTaskDiff, planTaskView, runDiff, runsView, runView, taskDiff, testDiff } from './views.ts';

const LARGEST_BODY_BYTES = 64 * 1024;
const LOG_LINES = 400;

export function createApp(access: BoardAccess, assets: Assets): Hono {
  const app = new Hono();
  app.use(securityHeaders, requireAccess(access));

  for (const [path, { type, text }] of Object.entries(assets)) {
    app.get(path, (context) => context.body(text, 200, { 'Content-Type': `${type}; charset=utf-8` }));
  }

  const read = (path: string, view: (id: string, query: Record<string, string>) => object | Promise<object>) =>
    app.get(`/api${path}`, async (context) =>
      context.json(await view(context.req.param('id') ?? '', context.req.query())),
    );

  read('/needs', readInbox);
  read('/runs', (_, query) => runsView(parse(runsQuery, query)));
  read('/runs/:id', (id) => runView(runWithId(id)));
  read('/runs/:id/diff', (id) => runDiff(runWithId(id)));
  read('/runs/:id/task-diff', (id) => taskDiff(runWithId(id)));
  read('/runs/:id/test-diff', (id) => testDiff(runWithId(id)));
  read('/runs/:id/log', (id) => readLog(runWithId(id).id, { tail: LOG_LINES, force: true }));
  read('/tasks/:id', (id) => taskView(taskWithRef(id)));
  read('/tasks/:id/race', (id) => raceView(taskWithRef(id)));
  read('/projects', goalProjects);
  read('/goal-setup', (_, query) => goalSetup(parse(projectQuery, query).projectKey));
  read('/plans', plansOfEveryProject);
  read('/plan-tasks/:id', (id) => planTaskView(planTaskWithId(id)));
  read('/plan-tasks/:id/diff', (id) => planTaskDiff(planTaskWithId(id)));
  read('/cost', (_, query) => dailyUsage(parse(costQuery, query).days));
  app.get('/api/events', (context) => streamSSE(context, streamEvents));

  const write = (path: string, perform: (body: unknown) => Promise<object>) =>
    app.post(`/api${path}`, bodyLimit({ maxSize: LARGEST_BODY_BYTES, onError: refuseLargeBody }), async (context) =>
      context.json(await perform(parseJson(await context.req.text()))),
    );

  write('/actions', (body) => performAction(parse(actionRequest, body)));
  write('/goals', (body) => {
    const request = parse(goalRequest, body);
    return onlyOnce(request, () => startGoalFromBoard(request));
  });

  app.notFound((context) => {
    const hint = 'Open the URL that `agentctl ui` printed.';
    return context.json({ error: usageError('NOT_FOUND', 'The board has nothing at this address.', hint) }, 404);
  });
  app.onError((cause, context) => {
    if (process.env.AGENTCTL_DEBUG) console.error(cause);
    const error = toAgentctlError(cause);
    return context.json({ error }, statusOf(error));
  });
  return app;
}

function refuseLargeBody(): never {
  const hint = 'Shorten the text, or put it in a file of the project and name that.';
  throw usageError('BODY_TOO_LARGE', `A request may hold at most ${LARGEST_BODY_BYTES / 1024} KiB.`, hint);
}

function statusOf({ code, exitCode }: AgentctlError): ContentfulStatusCode {
  if (code === 'BODY_TOO_LARGE') return 413;
  if (exitCode === EXIT.usage) return code.endsWith('NOT_FOUND') ? 404 : 400;
  return exitCode === EXIT.machine ? 500 : 409;
}
